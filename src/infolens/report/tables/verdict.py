"""The analysis of a table, in a few plain sentences and figures."""

from collections.abc import Sequence

from infolens.analysis.tables.findings import TableFindings, Usable
from infolens.core.notes import counted
from infolens.report.document import KeyFigure, Verdict
from infolens.report.metrics import against_blind, leading, metric_figure, metric_phrase
from infolens.report.text import interval, joined, number, outcomes, quantity, shortened

_WIDE = 0.6  # An interval wider than this share of its estimate leaves much in doubt.


def table_verdict(findings: TableFindings) -> Verdict:
    """How much the table says, which columns say it, and what to beware of."""
    information, target = findings.best.information, shortened(joined(findings.target.names), 40)
    if information.low > 0:
        name, metric = leading(findings.held_out.metrics)
        headline = f"A model predicts {target} with {metric_phrase(name, metric)}"
        told = f"The table tells {amount(findings, information.value)} about it"
        if findings.target.discrete:
            told += f", of the {amount(findings, findings.target_entropy)} that there are to know"
        sentences = [
            against_blind(name, metric),
            f"{told}. Better models may find more.",
            _columns(findings),
        ]
    else:
        headline = f"The models found no clear information about {target}"
        sentences = [
            f"They do no better than a blind guess, within the noise of "
            f"{counted(len(findings.held_out_rows), 'row')}. More rows or other models might.",
            _columns(findings),
        ]
    doubtful = information.high - information.low > _WIDE * information.value
    if doubtful and information.low > 0:
        sentences.append(
            f"{counted(len(findings.held_out_rows), 'row')} leave much in doubt: anything from "
            f"{span(findings, findings.best)} bits fits them."
        )
    careful = doubtful or information.low == 0
    return Verdict(f"{headline}.", sentences, "caution" if careful else "finding")


def key_figures(findings: TableFindings) -> list[KeyFigure]:
    """H(y), and the usable information of all columns and of the selected ones."""
    kind = "of a Laplace density, in the target's units"
    if findings.target.discrete:
        kind = outcomes(findings.target)
    figures = [KeyFigure("Entropy of the target", amount(findings, findings.target_entropy), kind)]
    for name, usable in (
        ("all columns", findings.all_columns),
        ("selected columns", findings.selected_columns),
    ):
        value, detail = amount(findings, usable.information.value), span(findings, usable)
        figures.append(KeyFigure(f"Usable, {name}", value, f"95% interval {detail}"))
    return [metric_figure(findings.held_out.metrics), *figures]


def decimals(findings: TableFindings) -> int:
    """Rare classes have so little entropy that two decimals would show none."""
    return 4 if findings.target.discrete and findings.target_entropy < 0.2 else 2


def amount(findings: TableFindings, information: float) -> str:
    """Information with its unit."""
    return f"{number(information, decimals(findings))} bits"


def span(findings: TableFindings, usable: Usable) -> str:
    """The interval of usable information."""
    return interval(usable.information.low, usable.information.high, decimals(findings))


def error_text(findings: TableFindings, error: float) -> str:
    """A share of wrong classes, or an error in the target's units."""
    if not findings.target.discrete:
        return quantity(error)
    return f"{error:.2%}" if 0 < error < 0.01 else f"{error:.1%}"


def _columns(findings: TableFindings) -> str:
    names, total = [step.name for step in findings.selected], len(findings.features)
    if not names:
        return "No column does better than random probes, so none is selected."
    selected = f"{len(names):,} of {counted(total, 'column')} {'is' if len(names) == 1 else 'are'}"
    point, reached = findings.enough, findings.selected_columns.information.value
    if point is not None and point.columns < len(names) and findings.best.information.low > 0:
        first = "first carries" if point.columns == 1 else f"first {point.columns} carry"
        first_names = _names(names[: point.columns])
        return f"{selected} selected. The {first} at least 90% of what was found: {first_names}."
    sentence = f"{selected} selected: {_names(names)}."
    if reached < findings.all_columns.information.low / 2:
        sentence += f" On held-out rows, such a selection tells only {amount(findings, reached)}."
    return sentence


def _names(names: Sequence[str], most: int = 5) -> str:
    shown = [shortened(name, 40) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)
