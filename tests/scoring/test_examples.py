import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import infolens as il
from infolens.analysis.tables import effort
from infolens.core.progress import silent
from infolens.data.splits import fold_rows
from infolens.evaluation.curves import learning_curve
from infolens.evaluation.engine import cross_validate
from infolens.studies.ranking.problems import Problem
from infolens.targets.reading import make_target
from tests.pictures import bars


def test_flipped_labels_of_images_come_first():
    images, labels = bars(300)
    flipped = np.arange(300) % 21 == 0
    labels[flipped] = np.where(labels[flipped] == "lying", "standing", "lying")
    examples = il.rank_examples(images, labels)
    assert sorted(examples["row"]) == list(range(300))
    assert examples["label"].tolist() == labels[examples["row"]].tolist()
    assert roc_auc_score(flipped[examples["row"]], -examples["information"]) > 0.95


def test_wrong_numbers_and_confident_mistakes_are_suspect():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 2))
    y = x @ [1, 2] + 0.1 * rng.normal(size=400)
    y[[7, 70]] += 5
    examples = il.rank_examples(x, y, family="linear")
    assert set(examples["row"][examples["suspect"]]) == {7, 70}

    side = np.where(x[:, 0] > 0, "right", "left")
    side[x[:, 0].argmax()] = "left"
    examples = il.rank_examples(x, side, family="linear")
    assert examples["row"][examples["suspect"]].tolist() == [x[:, 0].argmax()]


def test_a_class_of_one_row_is_the_only_suspect():
    x = np.random.default_rng(4).normal(size=(600, 5))
    labels = np.where(x[:, 0] > 0, "p", "q")
    labels[3] = "r"
    examples = il.rank_examples(x, labels, family="linear")
    assert set(examples["row"][examples["suspect"]]) == {3}
    assert "r" not in set(examples["predicted"][examples["information"] < -1])


def test_a_column_that_is_set_aside_is_named():
    x = np.random.default_rng(0).normal(size=60)
    table = pd.DataFrame({"x": x, "customer": [f"c{row}" for row in range(60)]})
    with pytest.warns(il.InfolensWarning, match="customer") as caught:
        il.rank_examples(table, x > 0, family="linear")
    assert len(caught) == 1


def test_classes_that_overlap_are_the_hard_ones():
    y = np.array(["apart", "twin", "twin too"])[np.arange(300) % 3]
    x = np.random.default_rng(0).normal(size=(300, 2)) + 10 * (y == "apart")[:, np.newaxis]
    analysis = il.analyze(pd.DataFrame(x).assign(target=y))
    classes = pd.DataFrame(json.loads(analysis.to_json())["class_difficulty"]).set_index("label")
    assert classes.index[-1] == "apart"
    assert classes["information"].tolist() == pytest.approx(np.log2([1.5, 1.5, 3]), abs=0.15)


def test_each_row_gets_its_own_prediction_from_a_model_that_never_saw_its_group():
    groups, target = np.arange(40) % 4, make_target(np.arange(40) / 2)

    def learner(fold):
        assert not np.isin(groups[fold.held_out], groups[fold.train]).any()
        return target.values[fold.held_out]

    held_out = cross_validate(learner, fold_rows(target, 5, groups=groups), target, groups)
    np.testing.assert_allclose(held_out.predictions, target.values)


def test_a_blend_follows_its_good_member():
    rng = np.random.default_rng(0)
    signal, useless, noise = rng.normal(size=(3, 1000, 1))
    target = make_target(signal + noise / 4)
    members, folds = np.stack([5 * useless, signal], axis=-1), fold_rows(target, 5)
    blend = cross_validate(lambda fold: members[fold.held_out], folds, target)
    alone = cross_validate(lambda fold: signal[fold.held_out], folds, target)
    assert blend.information.value == pytest.approx(alone.information.value, abs=0.01)


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
@pytest.mark.parametrize("task", ["classification", "regression", "multilabel"])
def test_a_tables_analysis_ranks_its_examples_as_rank_examples_does(task, monkeypatch):
    monkeypatch.setitem(effort._EFFORTS, "normal", effort.Effort(rows=100))
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 3)), columns=[*"abc"])
    X["kind"] = rng.choice(["p", "q", None], 150)
    noisy = X[["a", "b"]] + rng.normal(size=(150, 2)) / 2
    y = {"classification": noisy[["a"]] > 0, "regression": noisy[["a"]], "multilabel": noisy > 0}
    labels = y[task].add_prefix("y")
    analysis = il.analyze(X.join(labels), list(labels))
    assert json.loads(analysis.to_json())["task"]["type"] == task
    assert len(analysis.examples) == 150
    expected = il.rank_examples(X, labels)
    pd.testing.assert_frame_equal(analysis.examples.drop(columns="example"), expected)


def curve_of(knows):
    """A learner that is sure and right if `knows(training rows)`, and else says nothing."""
    y = np.arange(1024) % 2
    problem = Problem(None, make_target(y), None, np.arange(512), np.arange(512, 1024))

    def learner(fold):
        train, queries = fold
        assert not np.intersect1d(train, queries).size
        return 30.0 * np.eye(2)[y[queries]] * knows(len(train))

    return learning_curve(learner, [problem.fold], problem.target, None, 0, silent)


def test_the_online_code_pays_in_full_until_the_model_has_learnt():
    curve = curve_of(lambda rows: rows >= 128)
    assert curve.sizes == (64, 128, 256, 512)
    assert [point.value for point in curve.information] == pytest.approx([0, 1, 1, 1], abs=0.01)
    assert curve.blind_code == pytest.approx(512)
    assert curve.online_code == pytest.approx(128 + 3 / np.log(2))  # and a nat a calibration
    assert curve.last_gain.low <= 0


def test_a_curve_that_still_climbs_asks_for_more_data():
    curve = curve_of(lambda rows: rows >= 512)
    assert curve.last_gain.low > 0.9
    assert [metrics["accuracy"].value for metrics in curve.metrics] == [0.5, 0.5, 0.5, 1]


def test_rows_keep_their_positions_where_synthetic_ones_are_left_out():
    rng = np.random.default_rng(0)
    real, mix = rng.normal(size=(130, 5)), rng.uniform(0.1, 0.9, (70, 1))
    ends = rng.integers(30, size=70)
    near = np.argsort(((real[:30, None] - real[:30]) ** 2).sum(axis=-1))[
        ends, 1 + np.arange(70) % 5
    ]
    X = np.vstack([mix * real[ends] + (1 - mix) * real[near], real])
    y = np.arange(200) < 100
    with pytest.warns(il.InfolensWarning, match="70 rows: not ranked"):
        examples = il.rank_examples(X, y)
    assert sorted(examples["row"]) == list(range(70, 200))
    np.testing.assert_array_equal(examples["label"].astype(str), y[examples["row"]].astype(str))


@pytest.mark.filterwarnings("error::infolens.InfolensWarning")
def test_groups_that_were_given_are_no_cause_for_a_warning():
    X = np.random.default_rng(0).normal(size=(40, 2))
    assert len(il.rank_examples(X, X[:, 0] > 0, groups=np.arange(40) // 2)) == 40
