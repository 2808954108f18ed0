"""The answer in plain words: how to store the images, what that costs, and what to do next."""

from infolens.analysis.budget.findings import BudgetFindings, JudgedSetting, is_enough
from infolens.analysis.budget.settings import Setting
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.budget.wording import described, file_size, percent, percent_span, title
from infolens.report.document import Verdict
from infolens.report.metrics import TITLES, leading, metric_phrase, metric_text

_MUCH_CHEAPER = 2 / 3


def budget_verdict(findings: BudgetFindings) -> Verdict:
    """Every verdict ends with a next step."""
    name, metric = leading(findings.original.metrics)
    held_out = counted(findings.held_out, "held-out image")
    more = f"add images, or raise {option('max_samples')} if the set has more"
    if findings.conclusion == "nothing-learnt":
        sentences = [
            f"Even on the originals, the model gets {metric_phrase(name, metric)} on {held_out}, "
            f"which is not clearly better than the {metric_text(name, metric.blind)} of a blind "
            "guess. So there is no loss to measure.",
            f"Next, {more}. If the labels depend on fine detail, raise {option('size')}.",
        ]
        headline = "Keep the originals: the set is too small, or too hard, to tell."
        return Verdict(headline, sentences, "caution")

    wanted = f"{100 * findings.keep:g}% of the information about the labels"
    originals = f"The originals take {file_size(findings.original.bytes)} each, and give"
    originals += f" {metric_phrase(name, metric)}."
    if findings.conclusion == "too-few-images":
        sentences = [
            f"{originals} With {held_out}, no cheaper setting can be shown to keep {wanted}.",
            f"The most promising one is {_with_share(max(findings.in_doubt, key=_share))}.",
            _axes(findings),
            f"Next, {more}.",
        ]
        return Verdict("Keep the originals: the set is too small to tell.", sentences, "caution")

    chosen = findings.recommended
    if chosen.setting is None:
        sentences = [
            f"{originals} No setting that clearly needs fewer bytes keeps {wanted}.",
            _axes(findings),
            f"Next, if you can afford to lose more, run again with a lower {option('keep')}.",
        ]
        return Verdict("Keep the originals: nothing can be saved.", sentences)

    sizes = f"{file_size(chosen.bytes)} in place of {file_size(findings.original.bytes)}"
    after = metric_text(name, chosen.metrics[name].value)
    sentences = [
        f"An image then takes {sizes}, and the {TITLES[name]} goes from "
        f"{metric_text(name, metric.value)} to {after}. It is the cheapest setting found that "
        f"keeps {wanted}: on {held_out} it kept {percent(chosen.kept.value)}, with a 95% interval "
        f"of {percent_span(chosen.kept)}.",
        _axes(findings),
        *_doubts(findings, chosen.setting),
        "Next, convert a copy of your images with the snippet below, and train your own model on "
        "it once. Keep the originals until that model has confirmed the result.",
    ]
    saving = f"that saves {_saved(findings)} of the bytes"
    return Verdict(f"Store the images as {described(chosen.setting)}: {saving}.", sentences)


def _saved(findings: BudgetFindings) -> str:
    saved = 1 - findings.recommended.bytes / findings.original.bytes
    return "over 99%" if saved > 0.99 else percent(saved)


def _axes(findings: BudgetFindings) -> str:
    """What each axis costs alone, on both sides of the point where it stops being enough."""
    sentences = []
    for axis, subject in (("size", "Resolution"), ("colour", "Colour"), ("quality", "JPEG")):
        alone = findings.alone(axis)
        enough = [each for each in alone if is_enough(each.kept, findings.keep)]
        short = [each for each in alone if each not in enough]
        steps = [
            f"{_step(each.setting, axis)} keeps {percent(each.kept.value)}"
            for each in (*enough[:1], *short[-1:])
            if each.setting
        ]
        if steps:
            sentences.append(f"{subject} alone: {', and '.join(steps)}.")
    return " ".join(sentences)


def _step(setting: Setting, axis: str) -> str:
    steps = {"size": f"{setting.size:,} px", "quality": f"quality {setting.quality}"}
    return steps.get(axis, "grey")


def _doubts(findings: BudgetFindings, chosen: Setting) -> list[str]:
    """Where more images might save more, and where the judge's own input may hide a loss."""
    doubts = []
    limit = _MUCH_CHEAPER * findings.recommended.bytes
    likely = [e for e in findings.in_doubt if e.kept.value >= findings.keep and e.bytes < limit]
    if likely:
        doubts.append(
            f"The set is too small to tell whether {_with_share(likely[0])}, would also do."
        )
    side = max(findings.judge_shape)
    if side / 2 < chosen.size and side < findings.native.size:
        doubts.append(
            f"The model that judged this sees {side:,} pixels, and could spare little of that "
            f"detail. If yours will see more, run again with {option('size')} set to its size."
        )
    return doubts


def _with_share(judged: JudgedSetting) -> str:
    size, share = file_size(judged.bytes), percent_span(judged.kept)
    return f"{title(judged)}, which takes {size} and keeps {share}"


def _share(judged: JudgedSetting) -> float:
    return judged.kept.value
