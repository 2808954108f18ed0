"""The model in use, weak segments, the levels of a column, and thresholds, as a page and JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from infolens.analysis.decisions.baseline import BaselineComparison
from infolens.analysis.decisions.findings import Decisions
from infolens.analysis.decisions.levels import Breakdown
from infolens.analysis.decisions.thresholds import OperatingPoints
from infolens.core.notes import counted, joined
from infolens.evaluation.metrics import Metric, Ranged
from infolens.report.charts import ACCENT, MUTED
from infolens.report.document import NARROW, Block, Chart, Paragraph, Section, TextTable
from infolens.report.metrics import TITLES, metric_span, metric_text
from infolens.report.text import number, quantity, shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RATES = {
    "false_positive_rate": "false positive rate",
    "false_negative_rate": "false negative rate",
}
_TOP_SHARE = 0.05


def decision_sections(decisions: Decisions, overall: Mapping[str, Metric]) -> list[Section]:
    """`overall` holds the headline's metrics."""
    baseline, points = decisions.baseline, decisions.operating_points
    return [
        Section(
            "Against your model", list(_baseline(baseline)) if baseline else [], in_terminal=True
        ),
        *(
            Section(f"By {each.column}", list(_levels(each, overall)), in_terminal=True)
            for each in decisions.breakdowns
        ),
        Section("Weak segments", list(_segments(decisions, overall))),
        Section("Choosing a threshold", list(_thresholds(points)) if points else []),
    ]


def decisions_json(decisions: Decisions) -> dict[str, Any]:
    """The keys `baseline`, `segments`, `by` and `operating_points`."""
    return {
        "baseline": decisions.baseline,
        "segments": decisions.segments,
        "by": decisions.breakdowns,
        "operating_points": decisions.operating_points,
    }


def against_baseline(baseline: BaselineComparison) -> str:
    """One sentence on whether the model beats the one in use."""
    name, gain = next(iter(baseline.gain.items()))
    low, high = gain.interval
    verb = "beats" if low > 0 else "is worse than" if high < 0 else "does not clearly differ from"
    theirs = metric_text(name, baseline.metrics[name].value)
    return (
        f"It {verb} {shortened(baseline.column, 40)}, whose {TITLES[name]} is {theirs}: the gain "
        f"is {_signed(name, gain.value)} ({_gain_span(name, gain)})."
    )


def top_of_the_ranking(points: OperatingPoints) -> str:
    """One sentence on what the highest scores find."""
    point = min(points.points, key=lambda point: abs(point.flagged - _TOP_SHARE))
    if not point.lift:
        return ""
    share = point.precision / point.lift
    return (
        f"Of the {point.flagged:.0%} that score highest, {point.precision:.0%} are "
        f"{shortened(points.positive, 30)!r}, against {share:.{int(share < 0.1)}%} of all."
    )


def _signed(name: str, value: float) -> str:
    return f"{'−' if value < 0 else '+'}{metric_text(name, abs(value))}".replace("%", " points")


def _gain_span(name: str, gain: Ranged) -> str:
    return " to ".join(_signed(name, end).removesuffix(" points") for end in gain.interval)


def _baseline(baseline: BaselineComparison) -> Iterator[Block]:
    rows = [
        (
            TITLES[name],
            metric_text(name, baseline.metrics[name].value),
            _signed(name, gain.value),
            _gain_span(name, gain),
        )
        for name, gain in baseline.gain.items()
    ]
    caption = (
        f"Both predict the same {counted(baseline.examples, 'held-out example')}. A positive gain "
        "means that the new model is better. If yours was trained on these, its figures flatter it."
    )
    yield TextTable(("metric", baseline.column, "gain", "95% interval"), rows, caption)
    lacks = joined(baseline.lacks) if baseline.lacks else "none of the leading columns"
    yield Paragraph(f"What still tells something that {baseline.column} lacks: {lacks}.")


def _shown(overall: Mapping[str, Metric]) -> list[str]:
    """The leading metric, and the one by which segments are found."""
    return list(
        dict.fromkeys([next(iter(overall)), "accuracy" if "accuracy" in overall else "mae"])
    )


def _cell(name: str, metrics: Mapping[str, Metric]) -> str:
    if name not in metrics:
        return number(None)
    form = "accuracy" if name in _RATES else name
    return f"{metric_text(form, metrics[name].value)} ({metric_span(form, metrics[name])})"


def _levels(breakdown: Breakdown, overall: Mapping[str, Metric]) -> Iterator[Block]:
    rates = [name for name in _RATES if any(name in each.metrics for each in breakdown.levels)]
    names = [*_shown(overall), *rates]
    rows = [
        (each.level, f"{each.examples:,}", *(_cell(name, each.metrics) for name in names))
        for each in breakdown.levels
    ]
    caption = "Held-out metrics with their 95% intervals."
    caption += " The two rates are at the threshold of the confusion matrix." * bool(rates)
    header = (breakdown.column, "examples", *((TITLES | _RATES)[name] for name in names))
    yield TextTable(header, rows, caption)
    if breakdown.proxies:
        proxies = joined([f"{proxy.column} ({proxy.share:.0%})" for proxy in breakdown.proxies])
        yield Paragraph(
            f"Dropping {breakdown.column} would not hide it. These columns tell a share of its "
            f"entropy: {proxies}."
        )
    else:
        yield Paragraph(f"No single other column stands in for {breakdown.column}.")


def _segments(decisions: Decisions, overall: Mapping[str, Metric]) -> Iterator[Block]:
    if not decisions.segments:
        return
    name = _shown(overall)[-1]
    rows = [(s.rule, f"{s.examples:,}", _cell(name, s.metrics)) for s in decisions.segments]
    caption = (
        f"Over all examples, the {TITLES[name]} is {metric_text(name, overall[name].value)}. Each "
        "rule was found on half of the held-out examples, and confirmed on the other half."
    )
    yield TextTable(("where", "examples", f"{TITLES[name]} (95% interval)"), rows, caption)


def _thresholds(points: OperatingPoints) -> Iterator[Block]:
    rows = [
        (
            quantity(p.threshold) if p.threshold < 0.999 else f"{p.threshold:.7f}",
            *(f"{x:.1%}" for x in (p.flagged, p.precision, p.recall)),
            number(p.lift, 1),
        )
        for p in points.points
    ]
    if rows:
        caption = (
            f"An example is flagged if its probability of {points.positive!r} is at least the "
            "threshold. Lift is the precision over that of flagging at random."
        )
        yield TextTable(("threshold", "flagged", "precision", "recall", "lift"), rows, caption)
    if len(points.calibration) > 1:
        caption = "Calibration on held-out examples. On the dashed line, probabilities are right."
        yield Chart(partial(_draw_calibration, points), caption, width=NARROW)


def _draw_calibration(points: OperatingPoints, figure: Figure) -> None:
    axes, bins = figure.subplots(), points.calibration
    axes.axline((0, 0), slope=1, color=MUTED, linestyle="--", linewidth=1)
    axes.plot([b.predicted for b in bins], [b.observed for b in bins], "o-", color=ACCENT)
    axes.set(xlabel="predicted probability", ylabel="observed share")
