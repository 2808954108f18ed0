import numpy as np
import pytest
from scipy.special import expit, log_softmax
from sklearn import metrics as reference

from infolens.data.splits import fold_rows
from infolens.evaluation.metrics import with_interval
from infolens.targets.reading import make_target


def sample(task, rows, seed):
    """Labels, and rounded predictions, so that some of them tie."""
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=(2, rows, 3)).round(1)
    return {
        "pair": (x[:, 0] + noise[:, 0] > 1, np.column_stack([np.zeros(rows), x[:, 0] - 1])),
        "classes": ((2 * x + noise + [0, 0, 1]).argmax(axis=1), x),
        "labels": (x + noise > [0, 0.5, 1], x - 0.55),
        "numbers": (x[:, :2] + noise[:, :2] * [0.5, 2], x[:, :2]),
    }[task]


def by_scikit_learn(task, y, predictions):
    if task == "numbers":
        scorers = reference.mean_absolute_error, reference.root_mean_squared_error
        found = [score(y, predictions) for score in (*scorers, reference.r2_score)]
        return dict(zip(["mae", "rmse", "r2"], found, strict=True))
    if task == "classes":
        probabilities = np.exp(log_softmax(predictions, axis=1))
        return {
            "accuracy": reference.accuracy_score(y, predictions.argmax(axis=1)),
            "balanced_accuracy": reference.balanced_accuracy_score(y, predictions.argmax(axis=1)),
            "auc": reference.roc_auc_score(y, probabilities, multi_class="ovr"),
            "f1": reference.f1_score(y, predictions.argmax(axis=1), average="macro"),
            "log_loss": reference.log_loss(y, probabilities),
        }
    y, scores = (y[:, None], predictions[:, 1:]) if task == "pair" else (y, predictions)
    return {
        "auc": reference.roc_auc_score(y, scores),
        "average_precision": reference.average_precision_score(y, scores),
        "accuracy": ((scores > 0) == y).mean(),
        "balanced_accuracy": np.mean([*map(reference.balanced_accuracy_score, y.T, scores.T > 0)]),
        "f1": np.mean([*map(reference.f1_score, y.T, scores.T > 0)]),
        "log_loss": np.mean([*map(reference.log_loss, y.T, expit(scores.T))]),
    }


TASKS = ["pair", "classes", "labels", "numbers"]


@pytest.mark.parametrize("task", TASKS)
def test_values_and_the_leading_metric(task):
    y, predictions = sample(task, 300, 0)
    found, expected = make_target(y).metrics(predictions), by_scikit_learn(task, y, predictions)
    assert list(found) == list(expected)
    assert {name: m.value for name, m in found.items()} == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("task", TASKS)
def test_intervals_hold_the_true_value_nineteen_times_in_twenty(task):
    y, predictions = sample(task, 50_000, 999)
    truth, covered = make_target(y).metrics(predictions), []
    for seed in range(60):
        y, predictions = sample(task, 300, seed)
        for name, measured in make_target(y).metrics(predictions).items():
            low, high = with_interval(name, measured, None).interval
            covered.append(low <= truth[name].value <= high)
    assert 0.9 <= np.mean(covered) < 0.995


def test_a_perfect_score_on_few_rows_is_still_in_doubt():
    y = np.arange(20) % 2
    measured = make_target(y).metrics(np.eye(2)[y])["accuracy"]
    metric = with_interval("accuracy", measured, None)
    assert (metric.value, metric.blind) == (1, 0.5)
    assert metric.interval == pytest.approx((0.83, 1), abs=0.02)


def test_the_confusion_matrix_has_a_row_for_each_label():
    y, predictions = sample("classes", 100, 0)
    expected = reference.confusion_matrix(y, predictions.argmax(axis=1))
    np.testing.assert_array_equal(make_target(y).confusion(predictions), expected)


def test_forward_folds_never_train_on_the_future_or_on_a_held_out_group():
    rng = np.random.default_rng(0)
    time, groups = rng.integers(40, size=600), rng.integers(9, size=600)
    target = make_target(rng.normal(size=600))
    plain = fold_rows(target, 5, time=time)
    assert sum(len(fold.held_out) for fold in plain) + len(plain[0].train) == 600
    grouped = fold_rows(target, 5, time=time, groups=groups)
    assert len(plain) == len(grouped) == 5
    assert all(time[train].max() < time[held_out].min() for train, held_out in plain + grouped)
    assert not any(set(groups[train]) & set(groups[held_out]) for train, held_out in grouped)
