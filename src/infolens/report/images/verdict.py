"""The image analysis in plain words."""

from dataclasses import replace
from typing import Literal

from infolens.analysis.images.findings import ImageFindings
from infolens.analysis.images.models import JudgedModel, PretrainedModel
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.diagnosis import more_data_advice, suspects_advice
from infolens.report.document import Answers, Verdict
from infolens.report.images.snippet import usage_sections
from infolens.report.images.ways import representations, way_to_go
from infolens.report.metrics import against_blind, leading, metric_phrase
from infolens.report.text import interval, joined, number

_PROMISING_SHARE = 0.25
_FEW_GROUPS, _FEW_IMAGES = 10, 100


def image_verdict(findings: ImageFindings) -> Verdict:
    """How good a model gets, which way to go, and what to do next."""
    model = findings.model
    if findings.learnable and model is not None:
        return _model_verdict(findings, model)
    verdict = _omi_verdict(findings) if findings.learnable else _unlearnt_verdict(findings)
    caveat = [_no_backbone(findings)] if findings.lacks_backbones else []
    return replace(verdict, sentences=[*verdict.sentences, *caveat])


def _model_verdict(findings: ImageFindings, model: JudgedModel) -> Verdict:
    name, metric = leading(model.held_out.metrics)
    reached = f"A model reaches {metric_phrase(name, metric)}"
    if isinstance(model, PretrainedModel):
        way = "Use a frozen" if model.mode == "frozen" else "Fine-tune a"
        headline = f"{reached}. {way} pretrained network."
    else:
        advice = representations(findings.comparison)
        headline = f"{reached} from scratch. {advice[0].upper()}{advice[1:]}."
    quality = (
        f"The best model ({model.name}) has {metric_phrase(name, metric)} on images that it never "
        f"saw. {against_blind(name, metric)} {_in_bits(findings)}"
    )
    answers = Answers(
        quality=quality,
        trust=" ".join(_caveats(findings, model)),
        input=way_to_go(findings, model),
        fixes=_fixes(findings),
        next_step=_next_step(findings),
    )
    tone: Literal["finding", "caution"] = "caution" if findings.lacks_backbones else "finding"
    return Verdict(headline, tone=tone, answers=answers)


def _in_bits(findings: ImageFindings) -> str:
    information = findings.information
    amount = f"{number(information.value)} bits ({interval(information.low, information.high)})"
    if findings.target.discrete:
        meaning = f"of the {number(findings.target_entropy)} that there are in a label"
    else:
        meaning = f"from an image, which cuts the mean error by {findings.share:.0%}"
    return f"It gets {amount} {meaning}. Longer training and larger models can get more."


def _caveats(findings: ImageFindings, model: JudgedModel) -> list[str]:
    caveats = [] if findings.models.pretrained else [_no_backbone(findings)]
    groups, images = findings.held_out_groups, len(model.held_out.rows)
    if groups is not None and groups < _FEW_GROUPS:
        caveats.append(f"The figure rests on only {counted(groups, 'held-out group')}.")
    elif images < _FEW_IMAGES:
        caveats.append(f"The figure rests on only {counted(images, 'held-out image')}.")
    return caveats


def _no_backbone(findings: ImageFindings) -> str:
    if findings.lacks_backbones:
        return (
            "No pretrained backbone could be loaded, so this is a from-scratch figure, and on "
            "photographs it is probably far too low."
        )
    return (
        "This is a from-scratch figure. A pretrained network often does far better, and "
        f"{option('backbones')} names one to try."
    )


def _fixes(findings: ImageFindings) -> str:
    if (diagnosis := findings.diagnosis) is None:
        return "The labels could not be judged, and the notes say why."
    judged = counted(len(diagnosis.examples), "image")
    suspects = suspects_advice(diagnosis) or [
        f"None of the {judged} judged has a clearly wrong label."
    ]
    return " ".join([*suspects, more_data_advice(diagnosis.curve)])


def _next_step(findings: ImageFindings) -> str:
    if findings.lacks_backbones:
        return (
            "Run the analysis again with a backbone. That needs the extra named pretrained, and a "
            "network for the first download."
        )
    diagnosis = findings.diagnosis
    step = "train your model in full"
    if usage_sections(findings):
        step = 'start from the lines under "Use it" on the page'
    if diagnosis is not None and diagnosis.examples["suspect"].any():
        return f"Look at the suspect labels, correct the wrong ones, and then {step}."
    return f"{step[0].upper()}{step[1:]}."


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
