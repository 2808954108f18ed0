import numpy as np
import pytest

from infolens.evaluation.intervals import Noise, sampling_noise
from infolens.report.images.ways import family_advice
from infolens.studies.ranking.comparison import rank_by_training
from infolens.studies.ranking.race import Standings


def ranking(means, noise, head_start=0.0, ceiling=np.inf, seed=0):
    """The ranking when two seeds find these `means`, with `noise` on each of 400 rows."""
    rng = np.random.default_rng(seed)
    runs = {
        name: mean + rng.normal(0, noise, 400) + rng.normal(0, noise / 50, (2, 1))
        for name, mean in means.items()
    }
    standings = Standings(runs, ceiling=ceiling)
    return rank_by_training(standings, dict.fromkeys(means), "rgb", head_start, "nats")


@pytest.mark.parametrize(("rivals", "trials"), [(1, 200), (11, 60)])
def test_rivals_that_equal_rgb_unseat_it_at_most_one_time_in_twenty(rivals, trials):
    equals = dict.fromkeys(["rgb", *range(rivals)], 1.0)
    unseated = [ranking(equals, 1.0, seed=seed).recommended != "rgb" for seed in range(trials)]
    assert np.mean(unseated) <= 0.05


@pytest.mark.parametrize(
    ("rival", "head_start", "ceiling", "expected"),
    [
        (1.1, 0.0, np.inf, "zca"),
        (1.1, 0.15, np.inf, "rgb"),
        (1.2, 0.15, np.inf, "zca"),
        (1.1, 0.15, 1.2, "zca"),
    ],
)
def test_a_lead_must_exceed_the_familys_head_start(rival, head_start, ceiling, expected):
    assert ranking({"rgb": 1.0, "zca": rival}, 0.01, head_start, ceiling).recommended == expected


@pytest.mark.parametrize(("noise", "reason"), [(0.01, "too small"), (2, "does not clearly beat")])
def test_the_advice_tells_a_small_lead_from_a_tie(noise, reason):
    ranked = ranking({"rgb": 1.0, "zca": 1.1}, noise, head_start=0.15)
    assert reason in family_advice("resnet", ranked)


def test_copies_within_a_group_add_no_certainty():
    values = np.random.default_rng(0).normal(size=12)
    grouped = sampling_noise(values.repeat(50), np.arange(12).repeat(50))
    assert grouped == Noise(pytest.approx(values.var(ddof=1) / 12), 11)


def test_intervals_and_ties_hold_their_level_under_both_kinds_of_noise():
    rng = np.random.default_rng(0)
    covered, tied = [], []
    for _ in range(300):
        rows = rng.normal(size=100)
        runs = {
            name: 5 + rows + rng.normal(0, 0.3, (seeds, 1)) + rng.normal(0, 0.2, (seeds, 100))
            for name, seeds in zip("abcd", (3, 3, 2, 1), strict=True)
        }
        standings = Standings(runs)
        estimate = standings.estimate("d")
        covered.append(estimate.low < 5 < estimate.high)
        tied.append("d" in standings.tied_with("a"))
    assert 0.91 < np.mean(covered) < 0.99
    assert 0.91 < np.mean(tied) < 0.99


def test_a_small_lead_on_the_same_rows_is_no_tie_though_the_intervals_overlap():
    rng = np.random.default_rng(0)
    rows = 3 + rng.normal(size=200)
    runs = {
        name: rows + lead + rng.normal(0, 0.1, (2, 200)) for name, lead in (("a", 0.1), ("b", 0))
    }
    standings = Standings(runs)
    assert standings.estimate("a").low < standings.estimate("b").high
    assert standings.tied_with("a") == []
