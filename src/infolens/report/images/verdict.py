"""The image analysis in plain words."""

from infolens.analysis.images.backbone_choice import DEFAULT_BACKBONES
from infolens.analysis.images.findings import ImageFindings
from infolens.analysis.images.models import JudgedModel, PretrainedModel
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.diagnosis import what_to_fix
from infolens.report.document import Answers, Verdict
from infolens.report.images.snippet import usage_sections
from infolens.report.images.ways import described, representations, way_to_go
from infolens.report.metrics import (
    against_blind,
    leading,
    leaves_doubt,
    metric_phrase,
    what_bits_mean,
)
from infolens.report.text import interval, is_sample, joined, number
from infolens.studies.ranking.comparison import Comparison

_PROMISING_SHARE = 0.25
_FEW_GROUPS, _FEW_IMAGES = 10, 100
_UNJUDGED = "The labels could not be judged, and the notes say why."
_WITHOUT_A_MODEL = "No model was trained, so there is only a rough estimate from linear statistics."
_GET_A_BACKBONE = (
    "Run the analysis again with a pretrained network. That needs the extra named pretrained, and "
    "the internet for the first download."
)


def image_verdict(findings: ImageFindings) -> Verdict:
    """How good a model gets, which way to go, and what to do next."""
    if not findings.learnable:
        return _unlearnt_verdict(findings)
    if findings.model is None:
        return _omi_verdict(findings)
    return _model_verdict(findings, findings.model)


def _model_verdict(findings: ImageFindings, model: JudgedModel) -> Verdict:
    name, metric = leading(model.held_out.metrics)
    reached = f"A model reaches {metric_phrase(name, metric)}"
    if isinstance(model, PretrainedModel):
        way = "Use a frozen" if model.mode == "frozen" else "Fine-tune a"
        headline = f"{reached}. {way} pretrained network."
    else:
        headline = f"{reached} from scratch. {_form_of_images(findings.comparison)}"
    answers = Answers(
        quality=f"{_quality(model)} Longer training and larger models can get more.",
        trust=" ".join(_caveats(findings, model)),
        input=way_to_go(findings, model),
        fixes=_UNJUDGED if findings.diagnosis is None else what_to_fix(findings.diagnosis),
        next_step=_next_step(findings, model),
        term=what_bits_mean(findings.target, findings.information.value),
    )
    sure = not findings.lacks_backbones and not _thin_evidence(findings, model)
    return Verdict(headline, tone="finding" if sure else "caution", answers=answers)


def _form_of_images(comparison: Comparison) -> str:
    if all(ranking.recommended == "rgb" for ranking in comparison.rankings.values()):
        return "Keep the plain pixels."
    advice = representations(comparison)
    return f"{advice[0].upper()}{advice[1:]}."


def _quality(model: JudgedModel) -> str:
    name, metric = leading(model.held_out.metrics)
    return (
        f"The best model ({model.name}) has {metric_phrase(name, metric)} on images that it never "
        f"saw. {against_blind(name, metric)}"
    )


def _caveats(findings: ImageFindings, model: JudgedModel) -> list[str]:
    from_scratch = [] if findings.models.pretrained else [_no_backbone(findings)]
    return [*_thin_evidence(findings, model), *from_scratch]


def _thin_evidence(findings: ImageFindings, model: JudgedModel) -> list[str]:
    groups, images = findings.held_out_groups, len(model.held_out.rows)
    if groups is not None and groups < _FEW_GROUPS:
        column = (findings.loading or {}).get("group")
        what = f", one for each {column}" if isinstance(column, str) else ""
        return [f"The figure rests on only {counted(groups, 'held-out group')} of images{what}."]
    if images < _FEW_IMAGES:
        return [f"The figure rests on only {counted(images, 'held-out image')}."]
    if findings.learnable and leaves_doubt(leading(model.held_out.metrics)[1]):
        return ["Its interval is wide beside the lead over a blind guess."]
    return []


def _no_backbone(findings: ImageFindings) -> str:
    if findings.lacks_backbones:
        return (
            "No pretrained backbone could be loaded, so this is a from-scratch figure, and on "
            "photographs it is probably far too low."
        )
    return "This is a from-scratch figure, and a pretrained network often does far better."


def _next_step(findings: ImageFindings, model: JudgedModel) -> str:
    if findings.lacks_backbones:
        return _GET_A_BACKBONE
    step = _training_step(findings, model)
    if not findings.models.pretrained:
        step = f"run again with {_a_backbone()}, if you may use one. If not, {step}"
    if findings.diagnosis is not None and findings.diagnosis.suspects:
        return f"Look at the hard examples, and correct the wrong labels. Then {step}"
    return f"{step[0].upper()}{step[1:]}"


def _a_backbone() -> str:
    return f"a pretrained network ({option('backbones', [DEFAULT_BACKBONES[-1]])})"


def _training_step(findings: ImageFindings, model: JudgedModel) -> str:
    lines = "the lines under “Use it” on the page" if usage_sections(findings) else ""
    if isinstance(model, PretrainedModel):
        return f"train the model with {lines}." if lines else "train your model in full."
    step = (
        f"train a {model.family} model on {findings.comparison.recommended(model.family)} in full"
    )
    return f"{step}, starting from {lines}." if lines else f"{step}."


def _unlearnt_verdict(findings: ImageFindings) -> Verdict:
    """A high score whose interval reaches zero shows too little evidence, not a hopeless task."""
    model, information = findings.model, findings.information
    evidence = _WITHOUT_A_MODEL if model is None else _quality(model)
    caveats = [] if model is None else _caveats(findings, model)
    if findings.share < _PROMISING_SHARE:
        headline = "Nothing learnable was found."
        quality = f"Hardly better than guessing, if at all. {evidence}"
        if model is not None:
            quality += " The gap between the two may well be luck."
        fixes = "Check that the labels belong to the images."
        more = f" ({option('max_samples')})" if is_sample(findings.notes) else ""
        step = (
            f"If the labels are right, run again with more examples{more}, "
            f"more detail ({option('size')}) or longer training ({option('effort')})."
        )
        if not findings.models.pretrained:
            step += f" On photographs, first try {_a_backbone()}."
        caveats.append("A quick analysis can miss a signal that is faint or lies in fine detail.")
    else:
        draws = "images" if findings.held_out_groups is None else "groups"
        headline = f"There are too few {draws} to tell whether this is learnable."
        quality = f"That is still open. {evidence}"
        fixes = f"The set needs more {draws}."
        step = f"Add {draws}, and run the analysis again."
        caveats.append(
            f"The best score is {number(information.value)} bits, but its interval "
            f"({interval(information.low, information.high)}) reaches zero, so it may be chance."
        )
    answers = Answers(
        quality=quality,
        trust=" ".join(caveats),
        input="No form of the images can be recommended until a model learns from one.",
        fixes=fixes,
        next_step=_GET_A_BACKBONE if findings.lacks_backbones else step,
    )
    return Verdict(headline, tone="caution", answers=answers)


def _omi_verdict(findings: ImageFindings) -> Verdict:
    rankings = findings.comparison.rankings
    recommended = rankings[findings.best_family].recommended
    leaders = [
        name if name == recommended else described(name)
        for name in dict.fromkeys(ranking.best.name for ranking in rankings.values())
    ]
    amount = "all there is to know about a label" if findings.target.discrete else "the error"
    answers = Answers(
        quality=f"Better than guessing. {_WITHOUT_A_MODEL} It is "
        f"{number(findings.information.value)} bits, or {findings.share:.0%} of {amount}. That is "
        "not an accuracy, and a trained network usually gets far more.",
        trust="The estimate shows that there is something to learn, but not how much.",
        input=f"Start with {described(recommended)}. OMI, a quick score of how easy each form of "
        f"the images is to learn from, favours {joined(leaders)}, but it is a weak guide to "
        "training.",
        fixes="Wrong labels cannot be found without training a model.",
        next_step=f"For a model's real figure, run again without {option('score')}. That trains "
        "networks, so infolens must be installed with its extra named torch or pretrained.",
    )
    headline = "The task is learnable, but no network was trained, so how well is still open."
    return Verdict(headline, tone="caution", answers=answers)
