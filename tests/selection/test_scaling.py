import numpy as np
import pandas as pd
import pytest

import infolens as il
from tests.projection.reference import noisy_xor


def scaling(count="auto", **options):
    return il.FeatureSelector("scaling", count, **options)


@pytest.mark.parametrize("count", [2, "auto"])
def test_a_noisy_xor_is_found_among_20_noise_columns(count):
    selector = scaling(count).fit(*noisy_xor(500, 20))
    factors = selector.scaling_factors_
    assert sorted(selector.selected_) == [3, 7] == list(np.flatnonzero(factors))
    assert factors[[3, 7]] == pytest.approx([0.5**0.5] * 2, abs=0.1)
    assert factors @ factors == pytest.approx(1)
    # Neither column tells anything alone; flipping a tenth of the labels leaves 1 − H(0.1) bits.
    assert selector.gains_[0] < 0.03
    assert 0.3 < selector.gains_[1] < 1 + 0.1 * np.log2(0.1) + 0.9 * np.log2(0.9)


def test_noise_alone_is_not_selected():
    X, y = noisy_xor(150, 8)
    with pytest.warns(il.InfolensWarning, match="nothing selected"):
        selector = scaling(beta=10).fit(X, y[::-1])
    assert len(selector.selected_) == selector.relevance_ == 0


def test_a_larger_beta_keeps_more_columns_and_more_relevance():
    *columns, noise = np.random.default_rng(0).normal(size=(4, 250))
    X = np.column_stack(columns)
    y = 3 * X[:, 1] + X[:, 0] + noise
    fits = [scaling(beta=beta).fit(X, y) for beta in (1, 2, 50)]
    assert [list(fit.selected_) for fit in fits] == [[], [1], [1, 0]]
    assert 0 == fits[0].relevance_ < fits[1].relevance_ < fits[2].relevance_
    assert "not worth its bits" in str(fits[1].notes_)
    plane = fits[2].information_plane_
    assert plane["relevance"].is_monotonic_increasing
    assert (plane["relevance"] <= plane["compression"]).all()


def test_a_strong_category_outlasts_a_weak_number_with_an_outlier_and_kept_columns_lead():
    rng = np.random.default_rng(0)
    kind, size = rng.integers(3, size=200), rng.normal(size=200)
    y = 2 * (kind == 1) + 0.7 * size + 0.3 * rng.normal(size=200) > 0.5
    size[0] = 1e9
    frame = pd.DataFrame({"noise": rng.normal(size=200), "size": size, "kind": kind.astype(str)})
    assert list(scaling(2).fit(frame, y).selected_) == [2, 1]
    assert list(scaling(2, keep=["noise"]).fit(frame, y).selected_) == [0, 2]


def test_beta_belongs_to_scaling():
    with pytest.raises(il.InputError, match='method="scaling"'):
        il.FeatureSelector(beta=2).fit(*noisy_xor(50, 8))
