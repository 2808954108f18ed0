import numpy as np
import pytest

from infolens.evaluation.engine import judge
from infolens.evaluation.selection_bias import beats, shortfalls, without_selection_bias
from infolens.targets.reading import make_target


def bias_of(scores, groups=None):
    best = scores.mean(axis=1).argmax()
    return shortfalls([np.delete(scores, best, axis=0) - scores[best]], groups, 0)[0]


def test_a_clear_winner_has_no_bias():
    scores = np.random.default_rng(0).normal(size=(5, 200))
    scores[2] += 3
    assert bias_of(scores) == 0


def test_among_equal_models_the_winners_lead_is_bias():
    trials = np.random.default_rng(0).normal(size=(60, 10, 100))
    lead = trials.mean(axis=2).max(axis=1).mean()  # Every model's true mean is 0.
    assert np.mean(list(map(bias_of, trials))) == pytest.approx(lead, rel=0.25)


def test_rows_that_repeat_within_a_group_count_once():
    scores = np.random.default_rng(0).normal(size=(4, 20))
    repeated = bias_of(scores.repeat(5, axis=1), np.arange(100) // 5)
    assert repeated == pytest.approx(bias_of(scores))


def test_the_best_of_equal_models_gets_their_true_error():
    rng, rows, found = np.random.default_rng(0), np.arange(80), []
    for _ in range(20):
        target = make_target(y := 10 * rng.normal(size=80))
        guesses = y[:, None] + rng.normal(size=(12, 80, 1))
        models = [judge(guess, rows, target.blind_guess(), target) for guess in guesses]
        best = max(models, key=lambda model: model.information.value)
        fair = without_selection_bias(best, models, 0)
        found.append([best.metrics["mae"].value, fair.metrics["mae"].value])
    raw, corrected = np.mean(found, axis=0) / np.sqrt(2 / np.pi)
    assert raw < 0.9
    assert corrected == pytest.approx(1, abs=0.06)


def test_a_model_does_not_win_by_having_had_the_easy_rows():
    rng = np.random.default_rng(0)
    target = make_target(y := rng.normal(size=200))
    errors, guess = rng.normal(size=200) * np.repeat([0.1, 0.5], 100), target.blind_guess()
    on_all = judge((y + errors)[:, None], np.arange(200), guess, target)
    on_easy = judge((y + 1.5 * errors)[:100, None], np.arange(100), guess, target)
    assert on_easy.information.value > on_all.information.value
    assert beats(on_all, on_easy)
