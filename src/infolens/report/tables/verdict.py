"""The analysis of a table, in a few plain sentences and figures."""

from infolens.analysis.tables.findings import TableFindings
from infolens.core.notes import counted
from infolens.report.diagnosis import what_to_fix
from infolens.report.document import Answers, KeyFigure, Verdict
from infolens.report.metrics import (
    WIDE,
    against_blind,
    leading,
    metric_figure,
    metric_phrase,
    metric_span,
    metric_text,
    what_bits_mean,
)
from infolens.report.tables.columns import select_code
from infolens.report.tables.wording import amount, decimals, names_text, span
from infolens.report.text import joined, outcomes, shortened

_NAMES_SHOWN = 10


def table_verdict(findings: TableFindings) -> Verdict:
    """How good a model gets, which columns it needs, and what to do next."""
    information, target = findings.best.information, shortened(joined(findings.target.names), 40)
    rows = counted(len(findings.held_out_rows), "row")
    if information.low == 0:
        answers = Answers(
            quality=f"Hardly better than guessing, if at all. {_quality(findings)}",
            trust=f"A signal that is too faint to show in {rows} may still be there.",
            input=_columns(findings),
            fixes="Check that the labels belong to these rows.",
            next_step="Gather more rows, or columns that say more about the target.",
        )
        headline = f"The models found no clear information about {target}."
        return Verdict(headline, tone="caution", answers=answers)
    name, metric = leading(findings.held_out.metrics)
    headline = f"A model predicts {target} with {metric_phrase(name, metric)}"
    if _set_suffices(findings) and len(findings.selected) < len(findings.features):
        count, total = len(findings.selected), len(findings.features)
        headline += (
            f", and {count:,} of the {total:,} columns {'is' if count == 1 else 'are'} essential"
        )
    doubtful = information.high - information.low > WIDE * information.value
    doubt = f"But {rows} leave much in doubt: anything from {metric_span(name, metric)} fits them."
    answers = Answers(
        quality=_quality(findings),
        input=_columns(findings),
        fixes=what_to_fix(findings.diagnosis),
        next_step=_next_step(findings),
        trust=doubt if doubtful else "",
        command=select_code(findings) if _set_suffices(findings) else None,
        term=what_bits_mean(findings.target, information.value, decimals(findings)),
    )
    return Verdict(f"{headline}.", tone="caution" if doubtful else "finding", answers=answers)


def key_figures(findings: TableFindings) -> list[KeyFigure]:
    """The headline metric, and the usable information of the essential columns and of all."""
    figures = [metric_figure(findings.held_out.metrics)]
    for name, usable in (
        (counted(len(findings.selected), "essential column"), findings.selected_columns),
        ("All columns", findings.all_columns),
    ):
        value, detail = amount(findings, usable.information.value), span(findings, usable)
        figures.append(KeyFigure(name, value, f"95% interval {detail}"))
    if findings.target.discrete:
        entropy = amount(findings, findings.target_entropy)
        figures.append(KeyFigure("All there is to know", entropy, outcomes(findings.target)))
    return figures


def _set_suffices(findings: TableFindings) -> bool:
    """Whether there are essential columns, and they do not clearly lose much."""
    return bool(findings.selected) and not findings.loses_much


def _quality(findings: TableFindings) -> str:
    name, metric = leading(findings.held_out.metrics)
    return (
        f"On rows that it has not seen, {findings.model} gets {metric_phrase(name, metric)}. "
        f"{against_blind(name, metric)}"
    )


def _columns(findings: TableFindings) -> str:
    names, found = [step.name for step in findings.selected], findings.best.information.low > 0
    if not names and found:
        return "All the columns: each tells too little to be picked out, and they add up."
    if not names:
        return "No column can be told from chance, so none is essential."
    name, _ = leading(findings.held_out.metrics)
    whole = findings.all_columns.metrics[name].value
    listed = names_text(names, _NAMES_SHOWN) + " that are listed below" * (
        len(names) > _NAMES_SHOWN
    )
    if findings.loss.low == findings.loss.high == 0:
        return f"Every column that it can use: {listed}."
    figures = (
        f"{metric_phrase(name, findings.selected_columns.metrics[name])}, against "
        f"{metric_text(name, whole)} from all {len(findings.features):,}"
    )
    if _set_suffices(findings):
        gives = "It gives" if len(names) == 1 else "They give"
        return f"{counted(len(names), 'essential column')}: {listed}. {gives} {figures}."
    return (
        f"All the columns. The strongest, {listed}, give{'s' * (len(names) == 1)} only {figures}."
    )


def _next_step(findings: TableFindings) -> str:
    if not _set_suffices(findings):
        return "Train on all the columns, and start with a linear model that has a ridge penalty."
    step = "boosted trees, such as LightGBM, or a linear model on the essential columns."
    if findings.loss.low > 0:
        step += " They do worse than all the columns, so keep all if only the score matters."
    return (
        f"Check the suspect labels, and then train {step}"
        if findings.diagnosis.suspects
        else f"Train {step}"
    )
