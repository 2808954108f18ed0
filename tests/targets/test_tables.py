"""Targets that only a table's other rows or columns can explain."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from infolens import analyze
from infolens.analysis.tables import effort
from infolens.analysis.tables.effort import effort_named
from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.sample import model_rows
from infolens.analysis.tables.usable import table_models
from infolens.api.loading import ReadingOptions, load
from infolens.api.new_examples import read_test
from infolens.core.progress import silent
from infolens.kinds.image.arrays import array_dataset
from infolens.kinds.image.sets import image_set
from infolens.targets.placeholders import placeholders

RNG = np.random.default_rng(0)
X, AGES = RNG.normal(size=600), np.arange(18, 90)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*X, -999, -9999], [-9999, -999]),
        ([*X, np.float32(-999.9)], [np.float32(-999.9)]),
        ([*AGES, 999], [999]),
        ([*AGES, -1], [-1]),
        ([0, 1, -999], [-999]),
        ([*AGES, 99], []),
        ([*(X * 300), -999], []),
        ([*np.arange(-1, 50)], []),
        ([*np.arange(30) + 0.99, 999], []),
        ([1, 2, 3, 99], []),
        ([-1, 1], []),
    ],
)
def test_a_placeholder_is_spelt_like_one_and_lies_apart(values, expected):
    assert placeholders(np.array(values, float)) == expected


def test_rows_with_a_placeholder_are_named_and_left_out():
    gaps = np.arange(600) % 20 == 0
    data = load(pd.DataFrame({"x": X, "y": np.where(gaps, -999, X + 1)}), target="y")
    np.testing.assert_array_equal(data.rows, np.flatnonzero(~gaps))
    assert any("30 rows in which it is -999" in note.message for note in data.notes)
    new = read_test(data.table.frame, data, ReadingOptions(), silent)
    np.testing.assert_array_equal(new.labels.values, data.labels.values)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.clip(20 + 9 * X + 3 * RNG.normal(size=600), 1, 40).round(), "regression"),
        (np.argsort(np.argsort(X + RNG.normal(size=600))) // 20, "regression"),
        (RNG.poisson(np.exp(X / 2)), "regression"),
        (np.clip(3 + X, 1, 5).round(), "classification"),
        (np.argsort(np.argsort(X)) // 60, "classification"),
        (RNG.permutation(30)[np.argsort(np.argsort(X)) // 20], "classification"),
        (np.arange(600) // 20, "classification"),
    ],
)
def test_whole_numbers_that_follow_the_inputs_in_order_are_quantities(y, task):
    table = pd.DataFrame({"id": np.arange(600), "x": X, "y": y})
    data = load(table, target="y")
    assert data.labels.task == task
    assert [note.kind for note in data.notes] == ["inferred-task"]
    assert load(table, target="y", task="classification").labels.discrete


@pytest.mark.parametrize("column", ["parent", "batch"])
def test_codes_stay_classes_beside_a_column_that_was_numbered_with_them(column):
    y = np.arange(600) // 8
    table = pd.DataFrame({"x": {"parent": y // 10, "batch": np.arange(600) // 5}[column], "y": y})
    table = table.sample(frac=1, random_state=0) if column == "parent" else table
    assert load(table, target="y").labels.discrete


def test_codes_in_order_of_frequency_stay_classes():
    pixels, digits = load_digits(return_X_y=True)
    kept = np.random.default_rng(0).random(len(digits)) < 0.75**digits
    assert load(pd.DataFrame(pixels).assign(y=digits)[kept], target="y").labels.discrete


def test_the_kept_model_is_calibrated_for_its_own_rows(monkeypatch):
    """The folds' sample is so small that its models need twice the confidence they have."""
    monkeypatch.setitem(effort._EFFORTS, "quick", effort_named("quick")._replace(rows=300))
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30_000, 2)), columns=["x", "z"])
    chance = 1 / (1 + np.exp(7 - 1.5 * frame["x"]))
    frame["label"] = rng.random(len(frame)) < chance
    model = analyze(frame, effort="quick", progress=False).model
    assert model.predict_proba(frame)[:, 1].mean() == pytest.approx(chance.mean(), rel=0.35)


@pytest.mark.parametrize("every_row", [False, True])
def test_a_sample_keeps_a_rare_class_and_its_share(every_row):
    table = pd.DataFrame({"x": np.tile(X, 50) + np.arange(30_000) / 1e6})
    data = label_table(load(table.assign(y=np.arange(30_000) % 1000 == 0), target="y"))
    rows = model_rows(data, "table", None, every_row, 0, effort_named("quick"))
    models = table_models(rows.judged, rows.trained_on, 0, effort_named("quick"))
    known, judged = models.known.take(rows.trained_on), rows.judged.target
    assert len(known) < len(data)
    assert known.values.sum() == 30
    assert known.mean(known.values) == pytest.approx(0.001)
    assert judged.mean(judged.values) == pytest.approx(0.001)


def test_so_does_a_sample_of_images_unless_it_is_for_a_study():
    images = np.random.default_rng(0).integers(256, size=(1000, 4, 4, 1), dtype=np.uint8)
    data = array_dataset(images, np.arange(1000) % 100 == 0)
    kept = image_set(data, max_samples=200, keep_rare=True).target
    assert (kept.values.sum(), kept.mean(kept.values)) == (10, pytest.approx(0.01))
    assert image_set(data, max_samples=200).target.weights is None
