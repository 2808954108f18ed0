import math
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from infolens.api.model import load_model
from infolens.kinds.image.loading import image_set_from_arrays
from infolens.report.study.charts import score_chart
from infolens.report.study.verdict import study_verdict
from infolens.studies.search.losses import guess_loss, penalty_loss
from infolens.studies.search.study.records import CandidateScore, Trial, best_for_their_cost
from infolens.studies.search.study.results import Agreement, find_agreements, find_winners
from tests.search.studies import image_set, pictures

SETTING = {"depth": 1, "width_1": 16, "activation_1": "relu"}


def test_validation_losses_choose_and_test_losses_judge_the_scores():
    losses = [("rgb", 1.0, 1.1), ("rgb", 1.2, 0.1), ("dct", 0.9, 1.0), ("prec", 2.0, 2.0)]
    trials = [Trial(name, "dense", n, SETTING, *both) for n, (name, *both) in enumerate(losses)]
    failed = Trial("haar", "dense", 0, SETTING, 0.0, failure="it broke")
    scores = [("rgb", 1, 0.9, 0.1), ("dct", 2, 0.8, 0.1), ("prec", 3, 0.7, 0.1)]
    winners = find_winners(
        (*trials, failed), tuple(CandidateScore(n, "dense", *s) for n, *s in scores)
    )
    assert [winner.trial.number for winner in winners] == [2, 0, 3]
    # Ranks that differ by 1, 1 and 0 give 1 − 6 × 2 / (3 × 8).
    expected = Agreement("dense", "rgb", "dct", pytest.approx(0.1), pytest.approx(0.5), None)
    assert find_agreements(winners) == (expected,)


def test_a_perfect_candidate_and_an_unscored_one_are_both_reported(undisturbed):
    losses = {"rgb": 0.0, "dct": 0.5, "haar": 0.7}
    setting = SETTING | {"learning_rate": 0.01}
    trials = tuple(Trial(name, "dense", 0, setting, loss, loss) for name, loss in losses.items())
    scores = (CandidateScore("rgb", "dense", 1, 1, 1), CandidateScore("dct", "dense", 2, 0, 0))
    winners = find_winners(trials, scores)
    agreements = find_agreements(winners)
    assert agreements == (Agreement("dense", "rgb", "rgb", 0, None, None),)
    search = replace(undisturbed, finished=trials, winners=winners, agreements=agreements)
    score_chart(search, "omi").draw(figure := Figure())
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["dct", "rgb"]


@pytest.mark.parametrize(("rival_loss", "in_doubt"), [(0.2, True), (0.55, False), (0.9, False)])
def test_a_choice_that_the_test_images_contradict_is_doubted(undisturbed, rival_loss, in_doubt):
    chosen = replace(undisturbed.winners[0].trial, validation_loss=0.1, test_loss=0.6)
    metrics = {"accuracy": {"value": 0.987, "interval": [0.9, 1.0], "blind": 0.3}}
    rival = replace(chosen, name="dct", validation_loss=0.3, test_loss=rival_loss, metrics=metrics)
    verdict = study_verdict(replace(undisturbed, winners=find_winners((chosen, rival), ())))
    assert ("the choice is in doubt" in verdict.headline) == in_doubt
    assert ("98.7%" in verdict.answers.quality) == in_doubt
    assert "The images as rgb" in verdict.answers.input


def test_the_best_model_has_the_metric_and_the_size_that_are_reported(undisturbed):
    model, data, row = load_model(undisturbed.folder), image_set(), undisturbed.table.iloc[0]
    right = model.predict(data.images) == pictures()[1]
    assert row.accuracy == pytest.approx(right[data.split.test].mean())
    weights = list(model.network.parameters())
    assert row.parameters == sum(w.numel() for w in weights)
    assert row.multiplications == sum(w.numel() for w in weights if w.ndim == 2)


def test_a_network_is_worth_its_cost_if_it_beats_every_cheaper_one():
    pairs = [(30, 0.5), (10, 0.9), (20, 1.0), (10, 0.8), (40, 0.5)]
    trials = [Trial("rgb", "dense", 0, {}, loss, multiplications=cost) for cost, loss in pairs]
    assert best_for_their_cost(trials) == [trials[3], trials[0]]


def test_the_loss_of_ignoring_the_images():
    assert guess_loss(image_set()) == pytest.approx(math.log(3))
    numbers = image_set_from_arrays(pictures()[0], np.linspace(0, 1e6, 60))
    assert guess_loss(numbers) == pytest.approx(1, abs=0.1)


def test_the_penalty_is_ten_times_the_loss_of_a_network_that_says_nothing():
    assert penalty_loss(image_set()) == pytest.approx(10 * math.log(3))
    two_numbers = np.random.default_rng(0).normal(size=(60, 2)) * [1, 1000]
    assert penalty_loss(image_set_from_arrays(pictures()[0], two_numbers)) == pytest.approx(10)
