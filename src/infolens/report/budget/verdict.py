"""The answer in plain words: how to store the images, what that costs, and what to do next."""

from infolens.analysis.budget.findings import BudgetFindings, JudgedSetting, is_enough
from infolens.analysis.budget.settings import Setting
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.budget.wording import described, file_size, percent, percent_span, title
from infolens.report.document import Answers, Verdict
from infolens.report.metrics import against_blind, leading, metric_phrase, metric_text


def budget_verdict(findings: BudgetFindings) -> Verdict:
    """Every verdict says how good the model gets, how sure that is, and what to do next."""
    more = f"Add images, or raise {option('max_samples')} if the set has more."
    held_out = counted(findings.held_out, "held-out image")
    wanted = f"{100 * findings.keep:g}% of the information about the labels"
    chosen = findings.recommended

    if findings.conclusion == "nothing-learnt":
        headline = "Keep the originals: the set is too small, or too hard, to tell."
        trust = f"On {held_out}, the information that the model gets is not clearly above 0 bits."
        advice = (
            "No cheaper setting was tried, because a loss of information could not be measured."
        )
        next_step = f"{more} Check also that the labels belong to their images."
        if findings.native.size > max(findings.judge_shape):
            next_step += f" If they depend on fine detail, raise {option('size')}."
    elif findings.conclusion == "too-few-images":
        headline = "Keep the originals: the set is too small to tell."
        promising = max(findings.in_doubt, key=lambda each: each.kept.value)
        trust = (
            f"With {held_out}, no cheaper setting can be shown to keep {wanted}. The most "
            f"promising one is {_with_share(promising)}."
        )
        advice, next_step = _axes(findings), more
    elif chosen.setting is None:
        headline = "Keep the originals: nothing can be saved."
        trust = f"On {held_out}, no setting that clearly needs fewer bytes keeps {wanted}."
        advice = _axes(findings)
        next_step = "Train on the originals: every setting that was tried makes the files larger."
        if any(each.bytes < findings.original.bytes for each in findings.tried):
            next_step = f"If you can afford to lose more, run again with a lower {option('keep')}."
    else:
        headline = f"Store the images as {described(chosen.setting)}: {_saved(findings)} smaller."
        trust = f"The aim was to keep {wanted}. On {held_out}, {_share_kept(findings)}"
        if chosen.kept.low < findings.keep:
            trust += " So it probably meets the aim, but may fall a little short."
        trust = " ".join([trust, *unseen_detail(findings, chosen.setting)])
        advice = " ".join([_axes(findings), *_close_call(findings)])
        next_step = (
            "Convert the images as in “Apply the setting”. Keep the originals until your own "
            "model confirms this."
        )

    answers = Answers(
        quality=_quality(findings), trust=trust, input=advice, fixes="", next_step=next_step
    )
    sure = findings.conclusion in ("saving", "no-saving")
    return Verdict(headline, tone="finding" if sure else "caution", answers=answers)


def _saved(findings: BudgetFindings) -> str:
    saved = 1 - findings.recommended.bytes / findings.original.bytes
    return "over 99%" if saved > 0.99 else percent(saved)


def _share_kept(findings: BudgetFindings) -> str:
    """Images that all agree leave no interval. A loss in 3 of n images is then not ruled out."""
    kept = findings.recommended.kept
    share = f"this setting kept {percent(kept.value)}"
    if percent(kept.low) != percent(kept.high):
        return f"{share}, with a 95% interval of {percent_span(kept)}."
    rare = findings.held_out // 3
    return f"{share}. A loss that touches only one image in {rare:,} could have gone unseen."


def _quality(findings: BudgetFindings) -> str:
    """The metric before and after."""
    original, chosen = findings.original, findings.recommended
    name, metric = leading(original.metrics)
    sentences = [
        f"A quick model gets {metric_phrase(name, metric)} from the originals, which take "
        f"{file_size(original.bytes)} each.",
        against_blind(name, metric),
    ]
    if chosen is not original:
        sentences.append(
            f"It gets {metric_text(name, chosen.metrics[name].value)} from the new files, which "
            f"take {file_size(chosen.bytes)}. A larger model may do better on both."
        )
    return " ".join(sentences)


def _axes(findings: BudgetFindings) -> str:
    """What each axis costs alone, on both sides of the point where it stops being enough."""
    sentences = []
    for axis, subject in (("size", "Shrinking"), ("colour", "Turning"), ("quality", "JPEG")):
        alone = findings.alone(axis)
        enough = [each for each in alone if is_enough(each.kept, findings.keep)]
        short = [each for each in alone if each not in enough]
        steps = [
            f"{_step(each.setting, axis)} keeps {percent(each.kept.value)}"
            for each in (*enough[:1], *short[-1:])
            if each.setting
        ]
        if steps:
            sentences.append(f"{subject} {', and '.join(steps)}.")
    return " ".join(["Each change was also tried alone.", *sentences])


def _step(setting: Setting, axis: str) -> str:
    steps = {"size": f"to {setting.size:,} pixels", "quality": f"at quality {setting.quality}"}
    return steps.get(axis, "the images grey")


def _close_call(findings: BudgetFindings) -> list[str]:
    """Why a cheaper setting that seems to reach the aim is not the recommended one."""
    cheaper = findings.judged[: findings.judged.index(findings.recommended)]
    close = [each for each in cheaper if round(each.kept.value, 2) >= findings.keep]
    if not close:
        return []
    return [
        f"A cheaper setting came close: {_with_share(close[0])}. That is too uncertain to "
        "recommend, and more images would settle it."
    ]


def _may_hide_a_loss(findings: BudgetFindings, chosen: Setting) -> bool:
    """Whether the setting drops detail that the judge could not see in the originals either."""
    side = max(findings.judge_shape)
    return chosen.size > side / 2 and findings.native.size > side


def unseen_detail(findings: BudgetFindings, chosen: Setting) -> list[str]:
    """A few sentences, if the setting may drop detail that the judge never saw."""
    if not _may_hide_a_loss(findings, chosen):
        return []
    side = max(findings.judge_shape)
    larger = ", so a larger file helps it only by softening JPEG's blocks" * (chosen.size > side)
    return [
        f"The quick model sees even the originals at {side:,} pixels{larger}. If your model will "
        f"see more, run again with {option('size')} set to its size."
    ]


def _with_share(judged: JudgedSetting) -> str:
    size, share = file_size(judged.bytes), percent_span(judged.kept)
    return f"{title(judged)}, which takes {size} and keeps {share}"
