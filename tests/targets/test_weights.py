import numpy as np
import pytest

from infolens.data.weights import weighted_sample
from infolens.evaluation.engine import judge
from infolens.targets.reading import make_target


@pytest.mark.parametrize("task", ["classification", "multilabel", "regression"])
def test_whole_weights_give_the_figures_of_repeated_rows(task):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(2001, 2))
    noisy = signal + rng.normal(size=signal.shape)
    labels = {"classification": noisy.argmax(axis=1), "multilabel": noisy > 0, "regression": noisy}
    target, weights = make_target(labels[task], task), np.where(signal[:, 0] > 0.5, 5, 1)
    rows, repeated = np.arange(2001), np.repeat(np.arange(2001), weights)
    weighted = target.weighted(weights)
    ours = judge(signal, rows, weighted.blind_guess(), weighted)
    theirs = judge(signal[repeated], repeated, target.take(repeated).blind_guess(), target)
    assert ours.information.value == pytest.approx(theirs.information.value, abs=1e-3)
    for name, metric in theirs.metrics.items():
        assert ours.metrics[name].value == pytest.approx(
            metric.value, abs=5e-3
        )  # The folds differ.
        assert ours.metrics[name].blind == pytest.approx(metric.blind, abs=1e-3)
    # Copies are no new evidence, so the weighted rows leave more doubt.
    assert ours.information.low < theirs.information.low


def test_rows_are_drawn_in_proportion_to_their_weights():
    classes = np.arange(1000) % 2
    rows = weighted_sample(make_target(classes).weighted(np.where(classes, 4.0, 1.0)), 0)
    assert np.bincount(classes[rows]).tolist() == [125, 500]
