"""A test set has its own figure, and no part in anything else."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from infolens.analysis.new_data.estimate import estimate_metrics
from infolens.analysis.new_data.scoring import Predicted
from infolens.analysis.new_data.shift import measure_shift
from infolens.analysis.new_data.to_label import order_by_use
from infolens.api.analyze import analyze_and_write
from infolens.columns.typed import read_columns
from infolens.core.errors import InputError
from infolens.evaluation.engine import judge
from infolens.targets.reading import make_target
from tests.analysed import analysed as in_full
from tests.analysed import json_of

QUICK = {"families": "linear", "representations": ["rgb"]}
analysed = partial(in_full, effort="minimal")


def rows(count, seed, slope=6.0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, count))
    y = np.where(rng.random(count) < expit(slope * a), "yes", "no")
    return pd.DataFrame({"a": a, "b": b, "y": y})


def kinds(found):
    return [each.kind for each in found]


@pytest.fixture(scope="module")
def alone():
    return analysed(rows(200, 0), "y")


def test_the_test_figure_is_the_kept_models_and_changes_nothing_else(alone):
    test = rows(100, 2)
    analysis = analysed(rows(200, 0), "y", test=test)
    assert json_of(analysis)["task"] == json_of(alone)["task"]
    accuracy = analysis.test["metrics"]["accuracy"]
    assert accuracy["value"] == pytest.approx((alone.model.predict(test) == test["y"]).mean())
    assert accuracy["blind"] == pytest.approx((test["y"] == rows(200, 0)["y"].mode()[0]).mean())
    assert not analysis.warnings
    assert alone.test is None


def test_a_split_column_is_no_input_and_a_worse_test_part_is_not_pooled():
    parts = [rows(150, 0), rows(60, 3), rows(120, 2, 0.5)]
    table = pd.concat(parts, keys=["Train", "dev", "test"], names=["subset", None])
    analysis = analysed(table.reset_index(0), "y")
    result = json_of(analysis)
    assert result["task"]["split"]["kind"] == "given"
    assert (result["held_out"]["samples"], result["test"]["samples"]) == (60, 120)
    assert [feature["name"] for feature in result["features"]] == ["a", "b"]
    assert (
        analysis.metrics["accuracy"]["value"] > 0.8 > analysis.test["metrics"]["accuracy"]["value"]
    )
    assert kinds(analysis.warnings) == ["shift"]
    assert analysis._document.verdict.tone == "caution"
    assert (
        analysis.split["split"].tolist() == ["train"] * 150 + ["validation"] * 60 + ["test"] * 120
    )


def test_copies_new_classes_and_missing_labels_in_a_test_file(alone, tmp_path):
    fresh = rows(60, 1)
    fresh.loc[:4, "y"], fresh.loc[5:7, "y"] = "maybe", None
    pd.concat([fresh, rows(200, 0)[:10]]).to_csv(path := tmp_path / "test.csv", index=False)
    rows(200, 0).to_csv(training := tmp_path / "train.csv", index=False)
    analysis = analysed(training, "y", test=path, to_label=True)
    assert (analysis.test["samples"], analysis.test["copies"]) == (57, 10)
    right = (analysis.model.predict(fresh) == fresh["y"]).sum()
    assert analysis.test["metrics"]["accuracy"]["value"] == pytest.approx(right / 57)
    assert {"unseen-classes", "unlabelled"} <= set(kinds(analysis.notes))
    assert analysis.issues.query("kind == 'repeated-rows'")["other"].tolist() == [*range(1, 11)]
    assert sorted(analysis.to_label["example"]) == [6, 7, 8]
    outputs = dict.fromkeys(("out", "hard_examples", "issues", "save_model"))
    with pytest.raises(InputError, match="is an input"):
        analyze_and_write(training, target="y", test=path, split=path, **outputs)
    with pytest.raises(InputError, match="lacks 'b'"):
        analysed(training, "y", test=fresh.drop(columns="b"))
    with pytest.raises(InputError, match="needs examples without labels"):
        analysed(training, "y", to_label=True)


def test_a_shift_is_named_and_a_date_or_an_id_that_runs_on_is_not():
    table = rows(600, 0, 3).assign(id=range(600), day=pd.date_range("2020", periods=600))
    new = table[300:].assign(b=table["b"] + 1.5).drop(columns="y")
    analysis = analysed(table[:300], "y", test=new)
    assert analysis.test["metrics"] is None
    assert analysis.test["shift"]["columns"] == ["b"]
    assert analysis.test["shift"]["auc"] == pytest.approx(0.856, abs=0.06)  # Φ(1.5 / √2)
    assert [(w.kind, w.subjects, w.undermines) for w in analysis.warnings] == [
        ("shift", ("b",), False)
    ]
    assert "median" in analysis.to_html()


def test_the_split_file_covers_every_row_and_reads_back(tmp_path):
    table = rows(150, 0).assign(person=np.arange(150) // 5)
    table.loc[3, "y"] = None
    table.to_csv(data := tmp_path / "data.csv", index=False)
    split = analysed(data, "y", group="person", max_samples=60).split
    assert split["example"].tolist() == [*range(1, 151)]
    assert split.loc[3, ["split", "reason"]].tolist() == ["dropped", "no label"]
    by_person = split.drop(3).groupby(table["person"])
    assert (by_person[["group", "split"]].nunique() == 1).all(axis=None)
    assert split["group"].nunique() == 30

    split.loc[split["split"].eq("train").idxmax(), "split"] = "dropped"
    split.to_csv(path := tmp_path / "split.csv", index=False)
    again, sizes = analysed(data, "y", drop="person", labels=path), split["split"].value_counts()
    assert json_of(again)["task"]["samples"] == sizes["train"] + sizes["validation"]
    assert json_of(again)["held_out"]["samples"] == sizes["validation"]
    assert again.test["samples"] == sizes["test"]
    assert again.split["split"].tolist() == split["split"].tolist()
    split[:100].to_csv(path, index=False)
    with pytest.raises(InputError, match="lacks 50 examples"):
        analysed(data, "y", labels=path)


def pictures(count, seed):
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    images = rng.integers(0, 150, (count, 16, 16, 3)) + 80 * y[:, None, None, None]
    return images.astype(np.uint8), y


def test_folders_keep_their_parts_and_a_copy_in_the_test_part_does_not_count(tmp_path):
    images, y = pictures(100, 0)
    images[-1] = images[1]
    for at, (image, label) in enumerate(zip(images, y, strict=True)):
        folder = (
            tmp_path / "set" / ("train" if at < 50 else "val" if at < 70 else "test") / "ab"[label]
        )
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / f"{at}.png")
    analysis = analysed(tmp_path / "set", **QUICK)
    result = json_of(analysis)
    assert (result["task"]["split"]["kind"], result["held_out"]["samples"]) == ("given", 20)
    assert (analysis.test["samples"], analysis.test["copies"]) == (29, 1)
    split = analysis.split.set_index("example")
    assert split.loc["test/b/99.png", "reason"] == "copy of train/b/1.png"

    analysis.split.to_csv(path := tmp_path / "set" / "split.csv", index=False)
    again = analysed(tmp_path / "set", labels=path, **QUICK)
    assert (again.test["samples"], again.test["copies"]) == (29, 0)
    apart = analysed(tmp_path / "set" / "train", test=tmp_path / "set" / "test", **QUICK)
    assert (apart.test["samples"], apart.test["metrics"]["accuracy"]["value"]) == (29, 1)


def test_blurred_images_are_a_shift_with_no_estimate():
    blurred = gaussian_filter(pictures(40, 1)[0], (0, 1, 1, 0))
    analysis = analysed(*pictures(60, 0), test=blurred, to_label=True, **QUICK)
    assert analysis.test["shift"]["auc"] > 0.95
    assert analysis.test["estimated"] is None
    assert [(w.kind, w.undermines) for w in analysis.warnings] == [("shift", True)]
    assert len(set(analysis.to_label["example"])) == 40
    alike = analysed(*pictures(60, 0), test=pictures(40, 1), **QUICK)
    assert not alike.warnings
    assert alike.test["samples"] == 40


def test_one_new_entity_is_a_shift_even_if_an_old_one_resembles_it():
    rng, who = np.random.default_rng(4), np.repeat(np.arange(6), 40)
    voices = rng.normal(size=(6, 4))
    voices[5, 0] += 4
    voices[0, 0] = voices[5, 0] - 1.5
    columns = read_columns(voices[who] + 0.6 * rng.normal(size=(240, 4)))
    assert measure_shift(columns, np.ones(200), who, 0).is_large


def test_a_sample_that_keeps_a_rare_class_is_no_shift():
    table = rows(6000, 0).assign(y=lambda t: t["a"] + t["b"] / 3 > 2.1)
    analysis = analysed(table[:5000], "y", test=table[5000:], max_samples=300)
    assert analysis._findings.headline.held_out.target.weights is not None
    assert analysis.test["shift"]["columns"] == []


def test_the_estimate_follows_the_errors_of_the_examples_that_become_common():
    """Errors of 1 and 3, half and half, become a tenth and nine tenths: 2.8 on average."""
    errors, everything = np.tile([1.0, -1, 3, -3], 100), np.arange(400)
    target = make_target(100.0 * (everything // 4) + errors + 0.5, "regression")
    said = target.values - errors[:, np.newaxis]
    old = judge(said, everything, target.blind_guess(), target)
    ratios = np.log(np.where(abs(errors) == 1, 0.2, 1.8))
    mae = estimate_metrics(old, everything, ratios, Predicted(said, said), 0)["mae"]
    assert mae.value == pytest.approx(2.8, abs=0.05)
    assert mae.interval[0] < 2.8 < mae.interval[1]


def test_the_examples_to_label_first_cover_the_pool():
    """Of three equal clumps one has a label, so the first two picks go to the other two."""
    pool = np.repeat([[0.0], [10], [30]], 20, axis=0) + np.linspace(0, 0.1, 60)[:, np.newaxis]
    order = order_by_use(np.zeros((1, 1)), pool, np.linspace(1, 0, 60))
    assert (order[:2] // 20).tolist() == [2, 1]
    assert sorted(order) == [*range(60)]
