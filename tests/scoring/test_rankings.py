import numpy as np
import pytest

from infolens.report.images.verdict import _advice
from infolens.scoring.rankings import rank_by_training
from infolens.scoring.standings import Standings


def ranking(means, noise, head_start=0.0, ceiling=np.inf, seed=0):
    """The ranking when two seeds find these `means`, with `noise` on each of 400 rows."""
    rng = np.random.default_rng(seed)
    runs = {
        name: mean + rng.normal(0, noise, 400) + rng.normal(0, noise / 50, (2, 1))
        for name, mean in means.items()
    }
    standings = Standings(runs, ceiling=ceiling)
    return rank_by_training(standings, dict.fromkeys(means), "rgb", head_start, "nats")


@pytest.mark.parametrize("rivals", [1, 11])
def test_rivals_that_equal_rgb_unseat_it_at_most_one_time_in_twenty(rivals):
    equals = dict.fromkeys(["rgb", *range(rivals)], 1.0)
    assert sum(ranking(equals, 1.0, seed=seed).recommended != "rgb" for seed in range(200)) <= 10


@pytest.mark.parametrize(
    ("rival", "head_start", "ceiling", "expected"),
    [
        (1.1, 0.0, np.inf, "zca"),
        (1.1, 0.15, np.inf, "rgb"),
        (1.2, 0.15, np.inf, "zca"),
        (1.1, 0.15, 1.2, "zca"),
    ],
)
def test_a_lead_must_exceed_the_probes_head_start(rival, head_start, ceiling, expected):
    assert ranking({"rgb": 1.0, "zca": rival}, 0.01, head_start, ceiling).recommended == expected


@pytest.mark.parametrize(("noise", "reason"), [(0.01, "too small"), (2, "does not clearly beat")])
def test_the_advice_tells_a_small_lead_from_a_tie(noise, reason):
    assert reason in _advice("resnet", ranking({"rgb": 1.0, "zca": 1.1}, noise, head_start=0.15))
