import numpy as np
import pytest
from scipy.special import expit, softmax

from infolens.evaluation.engine import judge
from infolens.targets.reading import make_target


def judged(y, predictions, weights=None):
    target = make_target(y).weighted(weights)
    return judge(predictions, np.arange(len(y)), target.blind_guess(), target)


def drawn(logits, rng):
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def test_labels_that_are_merely_improbable_are_not_suspect():
    rng = np.random.default_rng(0)
    x = 3 * rng.normal(size=20_000)
    found = judged(rng.random(20_000) < expit(x), np.column_stack([0 * x, x])).mistakes
    assert not found.suspect.any()
    assert found.chances is None


def test_luck_in_an_outcome_is_no_mistake():
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000)
    late = rng.random(5000) < 0.1 + 0.7 * expit(3 * x - 2)
    assert not judged(late, np.column_stack([0 * x, x - 1])).mistakes.suspect.any()


def test_a_long_tail_of_errors_is_no_mistake():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20_000, 1))
    assert judged(x[:, 0] + rng.standard_t(2, 20_000) / 5, x).mistakes.suspect.sum() <= 5


@pytest.mark.parametrize("classes", [2, 10])
def test_changed_labels_are_suspect_and_counted(classes):
    rng = np.random.default_rng(0)
    true, changed = rng.integers(classes, size=3000), rng.random(3000) < 0.1
    y = (true + changed * rng.integers(1, classes, 3000)) % classes
    found = judged(y, 4 * np.eye(classes)[true] + rng.normal(size=(3000, classes))).mistakes
    assert changed[found.suspect].mean() > 0.9
    assert found.suspect[changed].mean() > 0.8
    assert found.chances.mean() == pytest.approx(changed.mean(), abs=0.01)


def test_confusions_of_like_classes_are_suspect():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(4000, 10))
    logits[np.arange(4000), rng.integers(10, size=4000)] += 7
    true = drawn(logits, rng)
    y = np.where(rng.random(4000) < 0.2, drawn(0.35 * logits, rng), true)
    found = judged(y, logits).mistakes
    assert (y != true)[found.suspect].mean() > 0.6
    assert found.suspect[y != true].mean() > 0.6


def test_ratings_are_hardest_at_the_far_end_even_if_the_model_expects_swaps():
    rng = np.random.default_rng(0)
    logits = -2 * (rng.uniform(0, 4, (1000, 1)) - np.arange(5)) ** 2
    y = drawn(logits, rng)
    swapped = np.flatnonzero(logits.argmax(axis=1) % 4 == 0)[:10]
    y[swapped] = 4 - logits.argmax(axis=1)[swapped]
    chances = softmax(logits, axis=1)
    examples = judged(y + 1, np.log(chances + 0.1 * chances[:, ::-1])).examples("bits")
    assert set(examples["row"][:10]) == set(swapped)
