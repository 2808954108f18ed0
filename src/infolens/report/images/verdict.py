"""The image analysis in plain words."""

from collections import defaultdict
from dataclasses import replace

from infolens.analysis.images.findings import ImageFindings
from infolens.analysis.images.models import JudgedModel, Models, PretrainedModel, best_of
from infolens.core.options import option
from infolens.report.diagnosis import more_data_advice, suspects_advice
from infolens.report.document import Verdict
from infolens.report.metrics import against_blind, leading, metric_phrase, metric_text
from infolens.report.text import interval, joined, number
from infolens.scoring.comparison import Ranking

_PROMISING_SHARE = 0.25


def image_verdict(findings: ImageFindings) -> Verdict:
    """How good a model gets, which way to go, and why."""
    model = findings.model
    if findings.learnable and model is not None:
        return _model_verdict(findings, model)
    verdict = _omi_verdict(findings) if findings.learnable else _unlearnt_verdict(findings)
    caveat = [_no_backbone(findings)] if findings.lacks_backbones else []
    return replace(verdict, sentences=[*verdict.sentences, *caveat])


def _model_verdict(findings: ImageFindings, model: JudgedModel) -> Verdict:
    name, metric = leading(model.held_out.metrics)
    reached = f"A model reaches {metric_phrase(name, metric)}"
    sentences = [against_blind(name, metric), _in_bits(findings, model)]
    if isinstance(model, PretrainedModel):
        way = "Use a frozen backbone" if model.mode == "frozen" else "Fine-tune a backbone"
        headline = f"{reached}. {way}."
        sentences += _other_ways(findings.models, model, name)
        if findings.models.scratch is not None:
            sentences.append(f"If you must train from scratch, {_representations(findings)}.")
    else:
        advice = _representations(findings)
        headline = f"{reached} from scratch. {advice[0].upper()}{advice[1:]}."
        sentences += _other_ways(findings.models, model, name) or [_no_backbone(findings)]
        rankings = findings.comparison.rankings
        sentences += map(_advice, rankings, rankings.values())
        if any(ranking.gain for ranking in rankings.values()):
            sentences.append("A lead can shrink in full training, which infolens search measures.")
    if findings.diagnosis is not None:
        sentences += [
            *suspects_advice(findings.diagnosis),
            more_data_advice(findings.diagnosis.curve),
        ]
    return Verdict(headline, sentences, "caution" if findings.lacks_backbones else "finding")


def _representations(findings: ImageFindings) -> str:
    """The advice for each family: "keep rgb for conv; use dct for dense models"."""
    families = defaultdict(list)
    for family, ranking in findings.comparison.rankings.items():
        verb = "keep" if ranking.recommended == ranking.baseline else "use"
        families[f"{verb} {ranking.recommended}"].append(family)
    return (
        "; ".join(f"{advice} for {joined(names)}" for advice, names in families.items()) + " models"
    )


def _other_ways(models: Models, best: JudgedModel, metric: str) -> list[str]:
    """How the best model of each other way did, and a cheaper model that is as good."""

    def score(model: JudgedModel) -> str:
        return metric_text(metric, model.held_out.metrics[metric].value)

    def is_as_good(model: JudgedModel) -> bool:
        return best.held_out.lead(model.held_out).low <= 0

    if not models.pretrained:
        return []
    ways: dict[str, JudgedModel | None] = {"the best frozen backbone": best_of(models.frozen)}
    if models.tuned is not None:
        ways[f"a brief fine-tuning of {models.tuned.backbones[0]}"] = models.tuned
    ways["training from scratch"] = models.scratch
    others = [
        f"{way} gets {score(m)}" for way, m in ways.items() if m is not None and m is not best
    ]
    sentences = [f"In comparison, {joined(others)}."] if others else []
    if isinstance(best, PretrainedModel):
        cheaper = [
            model
            for model in models.frozen
            if (best.mode == "tuned" or model.multiplications < best.multiplications)
            and is_as_good(model)
        ]
        if cheaper:
            cheapest = min(cheaper, key=lambda model: model.multiplications)
            sentences.append(
                f"A cheaper model ({cheapest.name}) gets {score(cheapest)}, "
                "and is not clearly worse."
            )
    return sentences


def _no_backbone(findings: ImageFindings) -> str:
    if findings.lacks_backbones:
        return (
            "No pretrained backbone could be loaded, so this is a from-scratch figure, and on "
            "photographs it is probably far too low. The notes say how to get a backbone."
        )
    return (
        f"No pretrained backbone ran, and one often does far better. {option('backbones')} "
        "names one to try."
    )


def _unlearnt_verdict(findings: ImageFindings) -> Verdict:
    """A high score whose interval reaches zero shows too little evidence, not a hopeless task."""
    information, groups = findings.information, findings.held_out_groups
    if findings.share < _PROMISING_SHARE:
        sentences = [
            "No model predicts the held-out labels clearly better than guessing does.",
            "Check that the labels belong to the images. If they do, the task may need more "
            f"examples ({option('max_samples')}), more detail ({option('size')}) or longer "
            f"training ({option('effort')}).",
        ]
        return Verdict("Nothing learnable was found.", sentences, "caution")
    draws, remedy = "images", "Add images."
    if groups is not None:
        draws, remedy = "groups", f"Each of {groups:,} held-out groups is one draw. Add groups."
    doubt = (
        f"The best score is {number(information.value)} bits, but its interval "
        f"({interval(information.low, information.high)}) reaches zero, so it may be chance."
    )
    headline = f"There are too few {draws} to tell whether this is learnable."
    return Verdict(headline, [doubt, remedy], "caution")


def _in_bits(findings: ImageFindings, model: JudgedModel) -> str:
    information = findings.information
    amount = f"{number(information.value)} bits ({interval(information.low, information.high)})"
    if not findings.target.discrete:
        meaning = f"which cuts the mean error by {findings.share:.0%}"
    else:
        meaning = (
            f"{findings.share:.0%} of the {number(findings.target_entropy)} bits in the labels"
        )
    return (
        f"The task is learnable: the best model ({model.name}) gets {amount} from held-out "
        f"images, {meaning}. Longer training and larger models can get more."
    )


def _advice(family: str, ranking: Ranking) -> str:
    best = ranking.best
    if best.information.low == 0:
        return f"{family}: even the best candidate, {best.name}, does not clearly beat guessing."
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


def _omi_verdict(findings: ImageFindings) -> Verdict:
    rankings = findings.comparison.rankings
    recommended = rankings[findings.best_family].recommended
    leaders = [f"{ranking.best.name} for {family}" for family, ranking in rankings.items()]
    sentences = [
        f"The task is learnable: a Gaussian model of the leading components finds "
        f"{number(findings.information.value)} bits.",
        f"OMI is highest with {joined(leaders)}. It is a weak guide to training, so confirm any "
        "change with usable information, which trains small networks.",
    ]
    return Verdict(f"Start with {recommended}: no network was trained.", sentences)
