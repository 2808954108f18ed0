"""The search and the choice, against losses that are known."""

import numpy as np
import pytest

from infolens.analysis.budget.findings import is_enough
from infolens.analysis.budget.frontier import is_alone, search_frontier
from infolens.analysis.budget.settings import Setting, grid
from infolens.evaluation.intervals import Estimate

TOP = Setting(256, True, None)
COSTS = {
    s: 200 + s.size**2 * (1.2 if s.colour else 1) * (0.05 + (s.quality or 300) / 200)
    for s in grid(TOP)
}


def losses(rng):
    """A random loss that grows along every axis, and is 0 for the top setting."""
    blur, blocks, grey = rng.uniform(0.3, 4), rng.uniform(5, 100), rng.choice([0, 0.02, 0.2])
    return {
        s: blur * (1 / s.size - 1 / TOP.size)
        + (blocks / s.size / s.quality if s.quality else 0)
        + grey * (not s.colour)
        for s in COSTS
    }


def asked(judge):
    settings = []
    search_frontier(COSTS, COSTS[TOP], lambda s: settings.append(s) or judge(s))
    return settings


@pytest.mark.parametrize("seed", range(12))
def test_an_eighth_of_the_grid_finds_nearly_the_cheapest_setting(seed):
    loss = losses(np.random.default_rng(seed))
    tried = asked(lambda setting: loss[setting] <= 0.05)
    assert len(set(tried)) == len(tried) <= len(COSTS) / 8
    found, cheapest = (min(COSTS[s] for s in some if loss[s] <= 0.05) for some in (tried, COSTS))
    assert found <= 1.3 * cheapest
    assert min(map(COSTS.get, tried)) <= max(found / 2, 300)
    for axis in ("size", "colour", "quality"):
        assert any(is_alone(setting, axis, TOP) for setting in tried)


def test_the_search_ends_early_where_every_axis_alone_falls_short():
    tried = asked(lambda setting: False)
    assert all(s.size == TOP.size or s.quality in (None, 50) for s in tried)
    assert len(tried) <= 10


def test_the_allowance_for_luck_keeps_noisy_choices_honest():
    def share_of_wrong_choices(accepts):
        rng, chosen = np.random.default_rng(0), []
        for _ in range(40):
            loss = losses(rng)
            measured = {s: 1 - loss[s] + rng.normal(0, 0.025) for s in COSTS}
            good = {s: accepts(Estimate(k, k - 0.05, k + 0.05)) for s, k in measured.items()}
            passed = [TOP, *filter(good.get, asked(good.get))]
            chosen.append(loss[min(passed, key=COSTS.get)])
        return np.mean(np.array(chosen) > 0.05)

    trusting = share_of_wrong_choices(lambda kept: kept.value >= 0.95)
    assert share_of_wrong_choices(lambda kept: is_enough(kept, 0.95)) <= 0.2 < trusting


def test_a_share_above_one_needs_a_tight_or_a_high_interval():
    assert not is_enough(Estimate(1.2, 0.9, 1.5), 0.95)
    assert is_enough(Estimate(1.3, 1.0, 1.6), 0.95)
    assert is_enough(Estimate(1.01, 0.93, 1.09), 0.95)


def test_a_grey_set_has_no_colour_settings_and_none_is_enlarged():
    settings = grid(Setting(28, False, None))
    assert {(s.size, s.colour) for s in settings} == {(n, False) for n in (4, 8, 12, 16, 24, 28)}
