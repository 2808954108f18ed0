import numpy as np
import pytest

from infolens.evaluation.selection_bias import luck_of_choosing


def test_a_clear_winner_owes_nothing_to_luck():
    scores = np.random.default_rng(0).normal(size=(5, 200))
    scores[2] += 3
    assert luck_of_choosing(scores, None, 0) == 0


def test_among_equal_models_the_winners_lead_is_luck():
    rng = np.random.default_rng(0)
    trials = rng.normal(size=(60, 10, 100))
    lead = trials.mean(axis=2).max(axis=1).mean()  # Every model's true mean is 0.
    luck = np.mean([luck_of_choosing(scores, None, 0) for scores in trials])
    assert luck == pytest.approx(lead, rel=0.25)


def test_rows_that_repeat_within_a_group_count_once():
    scores = np.random.default_rng(0).normal(size=(4, 20))
    repeated = luck_of_choosing(scores.repeat(5, axis=1), np.arange(100) // 5, 0)
    assert repeated == pytest.approx(luck_of_choosing(scores, None, 0))
