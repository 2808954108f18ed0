import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as Reference

from infolens.models.kernel_ridge import KernelRidge


@pytest.mark.parametrize("weights", [np.ones(30), np.linspace(0.1, 1.9, 30)])
@pytest.mark.parametrize("groups", [None, np.arange(30) ** 2 // 70])
def test_left_out_predictions_are_those_of_fitting_again(groups, weights):
    rng = np.random.default_rng(0)
    rows, values = rng.normal(size=(30, 4)) / 2, rng.normal(size=(30, 2))
    codes, expected = np.arange(30) if groups is None else groups, np.empty_like(values)
    for code in set(codes):
        out, reference = codes == code, Reference(alpha=0.1, kernel="rbf", gamma=1 / 4)
        expected[out] = reference.fit(rows[~out], values[~out], weights[~out]).predict(rows[out])
    found = KernelRidge(rows, groups, weights).left_out(values, 0.1)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_each_row_counts_by_its_weight():
    rows = np.tile(np.linspace(-1, 1, 50), 2)[:, np.newaxis]
    codes, weights = np.repeat([0, 1], 50), np.repeat([0.4, 1.6], 50)
    ridge = KernelRidge(rows, weights=weights)
    assert ridge.regress(codes * 1.0).predict(rows) == pytest.approx(0.8, abs=0.02)
    assert np.exp(ridge.classify(codes).predict(rows)[:, 1]) == pytest.approx(0.8, abs=0.02)


def test_probabilities_are_near_the_true_ones_for_a_rare_class():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(900, 1))
    truth = 1 / (1 + np.exp(3 - 2 * rows[:, 0]))
    codes = (rng.random(900) < truth).astype(int)
    found = np.exp(KernelRidge(rows[:600]).classify(codes[:600]).predict(rows[600:]))[:, 1]
    assert np.abs(found - truth[600:]).mean() < 0.05
