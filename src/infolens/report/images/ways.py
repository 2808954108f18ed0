"""Which way to go: a frozen backbone, fine-tuning, or from scratch in some representation."""

from collections import defaultdict

from infolens.analysis.images.details import ImageDetails
from infolens.analysis.images.models import Models, PretrainedModel, ScratchModel
from infolens.analysis.modelling import EvaluatedModel, best_of
from infolens.core.notes import joined
from infolens.report.scores import Scores
from infolens.report.text import interval, number
from infolens.representations.candidates import MAPS
from infolens.studies.ranking.comparison import Comparison, Ranking


def way_to_go(details: ImageDetails, scores: Scores) -> str:
    """The answer to "What should the model see?"."""
    models, comparison, best = details.models, details.comparison, scores.headline.model
    if isinstance(best, PretrainedModel):
        how = "frozen under a new last layer" if best.mode == "frozen" else "fine-tuned on them"
        networks = "networks" if len(best.backbones) > 1 else "network"
        sentences = [
            f"The images at {best.side}×{best.side} pixels, through the pretrained {networks} "
            f"{joined(best.backbones)}, {how}.",
            *_cheaper_model(models, best, scores),
            *_other_ways(models, scores),
        ]
        if models.tuned is None or models.tuned.backbones != best.backbones:
            sentences.append(f"Fine-tuning the best {networks} was not tried, and may gain more.")
        if models.scratch is not None and models.scratch.effort != "minimal":  # That is too rough.
            sentences.append(f"If you must train from scratch, {representations(comparison)}.")
        return " ".join(sentences)
    assert isinstance(best, ScratchModel)
    rankings = comparison.rankings
    gains = [family_advice(family, ranking) for family, ranking in rankings.items() if ranking.gain]
    if gains:
        gains.append("A lead can shrink in full training.")
    opening = "Train from scratch, and" if models.pretrained else "If you train from scratch,"
    advice = f"{opening} {representations(comparison)}."
    if not gains and any(len(r.placings) > 1 and r.baseline == "rgb" for r in rankings.values()):
        advice += " That means the plain pixels: no other form of the images is clearly better."
    if (advised := comparison.recommended(best.family)) != best.candidate:
        advice += (
            f" The best model saw {best.candidate}, but in full training {advised} should do about "
            "as well."
        )
    return " ".join([advice, *gains, *_other_ways(models, scores)])


def described(candidate: str) -> str:
    """A candidate's name with what it means, if it is built in: "haar (Haar wavelets)"."""
    return f"{candidate} ({MAPS[candidate].summary})" if candidate in MAPS else candidate


def representations(comparison: Comparison) -> str:
    """The advice for each family: "keep rgb for conv; use dct for dense models"."""
    families = defaultdict(list)
    for family, ranking in comparison.rankings.items():
        verb = "keep" if ranking.recommended == ranking.baseline else "use"
        families[f"{verb} {ranking.recommended}"].append(family)
    parts = [f"{advice} for {joined(names)}" for advice, names in families.items()]
    return f"{'; '.join(parts)} models"


def family_advice(family: str, ranking: Ranking) -> str:
    """How a family's best candidate stands against the baseline."""
    best = ranking.best
    if best.information.low == 0:
        return (
            f"{family}: even the best candidate, {best.name}, does not clearly beat the baseline."
        )
    if (gain := ranking.gain) is not None:
        margin = f"{number(gain.value)} bits ({interval(gain.low, gain.high)})"
        finding = f"{best.name} beats {ranking.baseline} by {margin}"
    elif ranking.baseline in (None, best.name):
        finding = f"{best.name} ranks first"
    elif ranking.baseline in best.tied_with:
        return f"{family}: {best.name} ranks first, but does not clearly beat {ranking.baseline}."
    else:
        return (
            f"{family}: {best.name} ranks first, but its lead over {ranking.baseline} is too small "
            "to count on in full training."
        )
    ties = f", and is tied with {joined(best.tied_with)}" if best.tied_with else ""
    return f"{family}: {finding}{ties}."


def _other_ways(models: Models, scores: Scores) -> list[str]:
    ways: dict[str, EvaluatedModel | None] = {"the best frozen backbone": best_of(models.frozen)}
    if models.tuned is not None:
        ways[f"a brief fine-tuning of {models.tuned.backbones[0]}"] = models.tuned
    ways["training from scratch"] = models.scratch
    others = [
        f"{way} gets {scores.text(model.held_out.metrics)}"
        for way, model in ways.items()
        if model is not None and model is not scores.headline.model
    ]
    return [f"In comparison, {joined(others)}."] if others else []


def _cheaper_model(models: Models, best: PretrainedModel, scores: Scores) -> list[str]:
    """A frozen model that costs less to train or to run, and cannot be told from the best."""
    as_good = [
        model
        for model in models.frozen
        if (best.mode == "tuned" or model.multiplications < best.multiplications)
        and best.held_out.lead(model.held_out).low <= 0
    ]
    if not as_good:
        return []
    cheapest = min(as_good, key=lambda model: model.multiplications)
    score = scores.text(cheapest.held_out.metrics)
    return [f"A cheaper model ({cheapest.name}) gets {score}, and is not clearly worse."]
