"""An analysis in a few plain sentences: how good a model gets, and what to do next."""

from infolens.analysis.findings import Findings
from infolens.analysis.headline import Headline
from infolens.analysis.modelling import Details
from infolens.core.notes import counted
from infolens.report.analysis.decisions import against_baseline, top_of_the_ranking
from infolens.report.analysis.diagnosis import what_to_fix
from infolens.report.analysis.more_data import more_data_advice
from infolens.report.analysis.other_columns import what_others_tell
from infolens.report.analysis.presenter import Presenter
from infolens.report.analysis.split import both_splits
from infolens.report.commands import SUSPECT_LABELS
from infolens.report.document import AS_GOOD, WHAT_AS_GOOD_MEANS, Answers, Verdict
from infolens.report.metrics import (
    against_blind,
    leading,
    leaves_doubt,
    metric_phrase,
    what_bits_mean,
)
from infolens.report.summary import WIDE_INTERVAL
from infolens.report.text import bit_decimals, interval, number

WITHOUT_A_MODEL = "No model was trained, so there is only a rough estimate from linear statistics."
_PROMISING_SHARE = 0.25
_FEW_GROUPS, _FEW_EXAMPLES = 10, 100


def analysis_verdict(presenter: Presenter) -> Verdict:
    """The verdict before the audit's warnings are heeded."""
    findings = presenter.findings
    if not findings.learnable:
        return _unlearnt(presenter)
    if (headline := findings.headline) is None:
        return presenter.verdict_without_model()
    doubts, diagnosis = thin_evidence(findings, headline), findings.diagnosis
    step, command = presenter.training_step()
    fixes = f"{what_to_fix(findings)} {more_data_advice(findings)}".strip()
    if findings.audit.blamed("leak"):
        fixes = "The labels, and whether more data would help, can be judged only after that."
    elif diagnosis is not None and diagnosis.suspects:
        step = f"check {SUSPECT_LABELS}. After that, {step}"
    seen = f"{presenter.input()} {what_others_tell(findings.other_columns)}".strip()
    answers = Answers(
        quality=_quality(findings, headline),
        trust=" ".join([*doubts, *presenter.caveats()]),
        input=f"{seen} {WHAT_AS_GOOD_MEANS}" if AS_GOOD in seen else seen,
        fixes=fixes,
        next_step=presenter.prerequisite() or f"{step[0].upper()}{step[1:]}",
        command=None if presenter.prerequisite() else command,
        term=what_bits_mean(
            findings.target, findings.information.value, bit_decimals(findings.target)
        ),
    )
    reached = f"A model reaches {metric_phrase(*leading(headline.metrics))}. {presenter.advice()}"
    sure = not doubts and not presenter.prerequisite()
    return Verdict(reached.strip(), tone="finding" if sure else "caution", answers=answers)


def model_name(findings: Findings[Details], headline: Headline) -> str:
    """Beside a leak, no columns are called essential."""
    return "one that uses the leak" if findings.audit.blamed("leak") else headline.model.name


def _quality(findings: Findings[Details], headline: Headline) -> str:
    name, metric = leading(headline.metrics)
    baseline, points = findings.decisions.baseline, findings.decisions.operating_points
    # What the top of the ranking holds tells more than a definition of the AUC does.
    top = top_of_the_ranking(points) if name == "auc" and points and points.points else ""
    sentences = [
        f"The best model ({model_name(findings, headline)}) has {metric_phrase(name, metric)} on "
        f"{findings.noun}s that it never saw.",
        against_blind(name, metric, defining=not top),
        top,
        both_splits(findings),
        against_baseline(baseline) if baseline else "",
    ]
    return " ".join(filter(None, sentences))


def thin_evidence(findings: Findings[Details], headline: Headline) -> list[str]:
    """A sentence, if the figure is too uncertain to lean on."""
    groups, examples = findings.held_out_groups, len(headline.held_out.rows)
    _, metric = leading(headline.metrics)
    if groups is not None and groups < _FEW_GROUPS:
        few = counted(groups, "held-out group")
    elif examples < _FEW_EXAMPLES:
        few = counted(examples, f"held-out {findings.noun}")
    elif findings.learnable and leaves_doubt(metric):
        return [WIDE_INTERVAL]
    else:
        return []
    return [f"The figure rests on only {few}."]


def _unlearnt(presenter: Presenter) -> Verdict:
    """A high score whose interval reaches zero shows too little evidence, not a hopeless task."""
    findings, information = presenter.findings, presenter.findings.information
    evidence, caveats = WITHOUT_A_MODEL, []
    if findings.headline is not None:
        evidence = _quality(findings, findings.headline)
        caveats = [*thin_evidence(findings, findings.headline), *presenter.caveats()]
    if findings.share < _PROMISING_SHARE:
        headline = "Nothing learnable was found."
        quality = f"Hardly better than the baseline, if at all. {evidence}"
        fixes = f"Check that the labels belong to these {findings.noun}s."
        step = presenter.step_without_signal()
        caveats.append("A quick analysis can miss a faint signal.")
    else:
        draws = f"{findings.noun}s" if findings.held_out_groups is None else "groups"
        headline = f"There are too few {draws} to tell whether this is learnable."
        quality = f"That is still open. {evidence}"
        fixes, step = f"The set needs more {draws}.", f"Add {draws}, and run the analysis again."
        caveats.append(
            f"The best score is {number(information.value)} bits, but its interval "
            f"({interval(information.low, information.high)}) reaches zero, so it may be chance."
        )
    answers = Answers(
        quality=quality,
        trust=" ".join(caveats),
        input="No input can be recommended until a model learns from one.",
        fixes=fixes,
        next_step=presenter.prerequisite() or step,
    )
    return Verdict(headline, tone="caution", answers=answers)
