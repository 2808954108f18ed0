import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import infolens as il
from infolens.core.progress import silent
from infolens.report.diagnosis import more_data_advice
from infolens.scoring.curves import information_curve
from infolens.scoring.examples import class_difficulty, out_of_fold
from infolens.scoring.problems import Problem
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


def test_a_column_that_is_set_aside_is_named():
    x = np.random.default_rng(0).normal(size=60)
    table = pd.DataFrame({"x": x, "customer": [f"c{row}" for row in range(60)]})
    with pytest.warns(il.InfolensWarning, match="customer") as caught:
        il.rank_examples(table, x > 0, family="linear")
    assert len(caught) == 1


def test_classes_that_overlap_are_the_hard_ones():
    y = np.array(["apart", "twin", "twin too"])[np.arange(300) % 3]
    x = np.random.default_rng(0).normal(size=(300, 2)) + 10 * (y == "apart")[:, np.newaxis]
    classes = class_difficulty(il.rank_examples(x, y, family="linear")).set_index("label")
    assert classes.index[-1] == "apart"
    assert classes["information"].tolist() == pytest.approx(np.log2([1.5, 1.5, 3]), abs=0.15)


def test_no_row_is_judged_by_a_model_that_saw_its_group():
    groups = np.arange(40) % 4

    def learner(train, queries):
        return np.column_stack([queries, np.isin(groups[queries], groups[train])])

    found = out_of_fold(learner, make_target(np.arange(40) // 20), groups, 0, silent)
    assert found.tolist() == [[row, 0] for row in range(40)]


def curve_of(knows):
    """A learner that is sure and right if `knows(training rows)`, and else says nothing."""
    y = np.arange(1024) % 2
    problem = Problem(None, make_target(y), None, np.arange(512), np.arange(512, 1024))

    def learner(train, queries):
        assert not np.intersect1d(train, queries).size
        return 30.0 * np.eye(2)[y[queries]] * knows(len(train))

    return information_curve(learner, problem, 0, silent)[0]


def test_the_online_code_pays_in_full_until_the_model_has_learnt():
    curve = curve_of(lambda rows: rows >= 128)
    assert curve.sizes == (64, 128, 256, 512)
    assert [point.value for point in curve.information] == pytest.approx([0, 1, 1, 1], abs=0.01)
    assert curve.blind_code == pytest.approx(512)
    assert curve.online_code == pytest.approx(128 + 3 / np.log(2))  # and a nat a calibration
    assert "no clear sign" in more_data_advice(curve)


def test_a_curve_that_still_climbs_asks_for_more_data():
    assert "would probably help" in more_data_advice(curve_of(lambda rows: rows >= 512))
