"""What every kind of target must do, and the promise that no other code asks for its kind."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import infolens as il
from infolens.data.splits import fold_rows
from infolens.evaluation.engine import cross_validate
from infolens.models.base import Training
from infolens.models.registry import FAMILIES
from infolens.representations.pixels import Batches
from infolens.targets.reading import make_target

X = np.random.default_rng(0).normal(size=(200, 3))
LABELS = {
    "classification": X.argmax(axis=1),
    "regression": X[:, :2] * [1, 1000],
    "regression of amounts": np.exp(X[:, 0] / 2) * (X[:, 0] > 0.3),
    "multilabel": X > [0, 0.5, 1],
}


@pytest.fixture(params=LABELS)
def target(request):
    target = make_target(LABELS[request.param])
    assert target.task == request.param.split()[0]
    return target


def test_the_blind_guess_codes_the_labels_at_their_entropy(target):
    blind = np.tile(target.blind_guess(), (len(target), 1))
    assert target.code_lengths(blind).mean() == pytest.approx(target.entropy(), abs=1e-3)


def test_the_gradient_is_that_of_the_loss(target):
    few = target.take(np.arange(9))
    start = np.random.default_rng(1).normal(size=(9, target.outputs))

    def loss(flat):
        return few.loss_and_gradient(flat.reshape(start.shape))[0]

    gradient = few.loss_and_gradient(start)[1].ravel() / 9
    np.testing.assert_allclose(gradient, approx_fprime(start.ravel(), loss), atol=1e-6)


def test_folds_keep_the_share_of_each_stratum(target):
    strata = target.strata()
    for fold in fold_rows(target, 5):
        held_out = np.bincount(strata[fold.held_out], minlength=strata.max() + 1)
        assert np.abs(held_out - np.bincount(strata) / 5).max() < 1


@pytest.mark.parametrize("name", [name for name in FAMILIES if FAMILIES[name].takes != "images"])
def test_every_family_learns_it_from_the_inputs_and_not_from_noise(target, name):
    def information(inputs):
        def learner(fold):
            return FAMILIES[name].predict(Batches(inputs), target, fold, Training(length=2))

        return cross_validate(learner, fold_rows(target, 2), target).information

    assert 0.3 < target.share(information(X).value) <= 1
    assert information(np.random.default_rng(1).normal(size=X.shape)).low == 0


def test_rare_combinations_of_labels_are_pooled_by_their_rarest_label():
    y = np.array([[1, 0, 0]] * 20 + [[1, 1, 0]] * 10 + [[1, 0, 1], [0, 1, 1], [0, 0, 0]])
    counts = make_target(y).as_column().counts()
    pooled = {"target 2, in a rare combination": 2, "none": 1}
    assert counts == {"target 0": 20, "target 0, target 1": 10, **pooled}


def test_yes_no_labels_of_images_hold_no_more_than_their_entropies():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=(120, 3))
    images = (rng.integers(40, size=(120, 6, 6, 3)) + 200 * y[:, None, None]).astype(np.uint8)
    options = {"representations": ["rgb"], "families": ["dense"]}
    analysis = il.analyze(images, y, **options)
    assert 2.5 < analysis.comparison.table["information"].item() <= 3
    assert "3 binary labels" in analysis.to_html()
    assert (analysis.examples["label"] == analysis.examples["predicted"]).all()
    assert "; regression of" in repr(il.analyze(images, y, task="regression", **options))


def test_only_readers_and_reports_ask_what_kind_a_target_is():
    asking = re.compile(
        r"target\.classes|\.task (==|!=|in) |isinstance\(.*\b(Classes|Numbers|Labels)\)"
    )
    source = Path(il.__file__).parent
    askers = {
        str(path.relative_to(source))
        for path in source.rglob("*.py")
        if path.relative_to(source).parts[0] not in ("targets", "data", "kinds", "report")
        and any(
            asking.search(line) and " if " in f" {line}" for line in path.open(encoding="utf-8")
        )
    }
    # These read data for their callers, or show them predictions.
    readers = {"images", "search", "model", "predictions"}
    assert askers <= {f"api/{name}.py" for name in readers}
