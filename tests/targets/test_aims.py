"""What the user's metric changes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score

import infolens as il
from infolens.evaluation.engine import judge
from infolens.evaluation.selection_bias import beats
from infolens.targets.metrics import best_f1_threshold
from infolens.targets.reading import aimed_at, make_target


def judged(y, predictions, metric):
    target = aimed_at(make_target(y), metric)
    return judge(predictions, np.arange(len(y)), target.blind_guess(), target)


def test_the_threshold_is_the_best_of_all():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=80).round(1)
    positive = rng.random(80) < expit(2 * scores - 1)
    best = max(f1_score(positive, scores >= each) for each in np.unique(scores))
    assert f1_score(positive, scores > best_f1_threshold(scores, positive)) == best


@pytest.mark.parametrize("metric", ["f1", "balanced_accuracy"])
@pytest.mark.parametrize("task", ["pair", "classes", "labels"])
def test_decisions_gain_in_their_metric_and_leave_the_probabilities(task, metric):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(3000, 3)) + np.array([0, -3, -3])
    logits = logits[:, :2] if task == "pair" else logits
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    if task == "labels":
        y = rng.random(logits.shape) < expit(logits)
    plain, aimed = (judged(y, logits, each).metrics for each in (None, metric))
    assert next(iter(aimed)) == metric
    assert aimed[metric].value > plain[metric].value + 0.02
    assert (aimed["log_loss"], aimed["auc"]) == (plain["log_loss"], plain["auc"])


def test_no_row_is_decided_by_a_threshold_that_saw_its_label():
    y, logits = np.arange(100) < 20, np.outer(-np.arange(100.0), [0, 1])
    # Without the last positive row or the first negative one, the threshold lands on that row.
    logits[19, 1] = -19.9
    assert judged(y, logits, "f1").metrics["f1"].value < 1


def test_models_are_compared_in_the_metric():
    y = np.random.default_rng(0).normal(size=1000)
    steady = (y + 0.2 * (-1) ** np.arange(1000))[:, np.newaxis]
    erratic = (y + 2 * (np.arange(1000) % 50 == 0))[:, np.newaxis]
    assert beats(judged(y, steady, "rmse"), judged(y, erratic, "rmse"))
    assert beats(judged(y, erratic, "mae"), judged(y, steady, "mae"))


@pytest.mark.parametrize(
    ("y", "metric", "cause"),
    [
        (["a", "b", "c"] * 3, "rmse", "does not suit 'target'.*accuracy"),
        (["a", "b", "c"] * 3, "average_precision", "does not suit"),
        ([0.5, 1.5, 4], "f1", "mae, rmse, r2"),
        ([-0.5, 1.5, 4], "deviance", "from 0 up"),
    ],
)
def test_a_metric_that_does_not_suit_is_refused(y, metric, cause):
    with pytest.raises(il.InputError, match=cause):
        aimed_at(make_target(y), metric)


def test_the_saved_model_keeps_its_threshold(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=600)})
    table["y"] = rng.random(600) < expit(1.5 * table["x"] - 3)
    analysis = il.analyze(table, "y", metric="f1", effort="quick", progress=False)
    assert "A model reaches an F1 of" in repr(analysis)
    analysis.model.save(tmp_path / "model")
    model = il.load_model(tmp_path / "model")
    chances, said = model.predict_proba(table)[:, 1], model.predict(table)
    assert chances.mean() == pytest.approx(table["y"].mean(), abs=0.02)
    assert chances[~said].max() < chances[said].min() < 0.4
