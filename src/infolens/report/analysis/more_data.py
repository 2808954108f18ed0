"""Whether more examples would help: the learning curve, its forecast, and the goal."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from infolens.analysis.decisions.forecast import Forecast, ForecastPoint, Goal
from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details
from infolens.evaluation.curves import Curve
from infolens.report.charts import ACCENT, metric_axis
from infolens.report.document import Block, Chart, Paragraph, Section, TextTable
from infolens.report.metrics import TITLES, estimate_json, metric_text, metrics_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def more_data_advice(findings: Findings[Details]) -> str:
    """One or two sentences: the goal if there is one, and else what more examples would give."""
    if findings.diagnosis is None:
        return ""
    curve, ahead = findings.diagnosis.curve, findings.decisions.forecast
    if findings.audit.blamed("leak"):
        return "Whether more data would help can be told only once the leak is gone."
    if _has_shortcut(findings):
        return "Whether more data would help can be told only once the shortcut is gone."
    if curve.last_gain is None:
        return "There are too few examples to tell whether more would help."
    if ahead is not None and ahead.goal is not None:
        return _goal_text(ahead, ahead.goal)
    if ahead is None or ahead.outlook == "unclear":
        return "There is no clear sign that more data would help."
    point, little = ahead.next_step, ahead.outlook == "helps-little"
    amount = f"all {point.examples:,}" if point == ahead.whole_set else "four times the"
    return (
        f"More data would {'remove little of the error' if little else 'probably help'}: {amount} "
        f"examples would give about {_expected(point)}."
    )


def more_data_sections(findings: Findings[Details]) -> list[Section]:
    """The learning curve with its forecast, and the online code."""
    if (diagnosis := findings.diagnosis) is None:
        return []
    curve, ahead = diagnosis.curve, findings.decisions.forecast
    caption = (
        f"The learning curve of {diagnosis.curve_model}, with its 95% interval as a band. Read its "
        "trend only: the headline may come from a better model, and allows for selection bias."
    )
    blocks: list[Block] = [
        Paragraph(more_data_advice(findings)),
        Chart(partial(_draw_curve, curve), caption, height=2.8),
    ]
    if ahead and (ahead.goal or ahead.outlook != "unclear") and not _has_shortcut(findings):
        blocks.append(_forecast_table(ahead))
    code = (
        f"Suppose that {curve.sizes[-1]:,} training labels are sent in blocks, each compressed by "
        "a model that has learnt from the blocks before it. That is the online code, and the "
        "sooner a model learns, the more it saves. The first blocks save little, so it usually "
        "falls short of the headline's bits. Here it saves "
        f"{curve.blind_code - curve.online_code:z,.0f} bits"
    )
    # The code length of a number depends on its units and precision, and only the saving does not.
    code += f" of the baseline's {curve.blind_code:,.0f}." if findings.target.discrete else "."
    return [
        Section("Would more data help?", blocks),
        Section("The online code", [Paragraph(code)], folded=True),
    ]


def learning_curve_json(findings: Findings[Details]) -> dict[str, Any] | None:
    """The JSON's `learning_curve`."""
    if (diagnosis := findings.diagnosis) is None:
        return None
    curve, ahead = diagnosis.curve, findings.decisions.forecast
    points = zip(curve.sizes, curve.information, curve.metrics, strict=True)
    return {
        "model": diagnosis.curve_model,
        "points": [
            {"examples": size, **estimate_json(bits), "metrics": metrics_json(metrics)}
            for size, bits, metrics in points
        ],
        "forecast": [] if ahead is None else ahead.points,
        "whole_set": ahead and ahead.whole_set,
        "goal": ahead and ahead.goal,
        "online_code_length": curve.online_code,
        "blind_code_length": curve.blind_code,
        "advice": more_data_advice(findings),
    }


def _has_shortcut(findings: Findings[Details]) -> bool:
    return any(warning.kind == "shortcut" for warning in findings.audit.undermining)


def _expected(point: ForecastPoint) -> str:
    name, expected = next(iter(point.metrics.items()))
    low, high = (metric_text(name, end) for end in expected.interval)
    return f"{metric_text(name, expected.value)} ({low} to {high})"


def _goal_text(ahead: Forecast, goal: Goal) -> str:
    aim, (fewest, most) = (
        metric_text(next(iter(ahead.points[0].metrics)), goal.value),
        goal.interval,
    )
    if goal.examples is None:
        hope = "" if fewest is None else f" At best it would take {fewest:,} examples."
        return f"More of the same data will probably not reach {aim}.{hope}"
    if goal.examples == ahead.examples:
        doubt = "" if most == goal.examples else ", though not beyond doubt"
        return f"The model already reaches {aim}{doubt}."
    least = "no more than now" if fewest == ahead.examples else f"{fewest:,}"
    span = f"at best {least}, and " + ("perhaps far more" if most is None else f"at worst {most:,}")
    return f"Reaching {aim} would take about {goal.examples:,} examples in all ({span})."


def _forecast_table(ahead: Forecast) -> TextTable:
    points = sorted(filter(None, [*ahead.points, ahead.whole_set]), key=lambda p: p.examples)
    rows = [
        (f"{point.examples:,}" + " (all)" * (point is ahead.whole_set), _expected(point))
        for point in points
    ]
    caption = (
        f"The headline, from {ahead.examples:,} examples, carried on along the curve's trend. It "
        "holds for more examples of the same kind, and the same model."
    )
    return TextTable(
        ("examples", f"expected {TITLES[next(iter(points[0].metrics))]}"), rows, caption
    )


def _draw_curve(curve: Curve, figure: Figure) -> None:
    axes, name = figure.subplots(), next(iter(curve.metrics[-1]))
    points = [metrics[name] for metrics in curve.metrics]
    lows, highs = zip(*(point.interval for point in points), strict=True)
    axes.fill_between(curve.sizes, lows, highs, color=ACCENT, alpha=0.15, linewidth=0)
    axes.plot(curve.sizes, [point.value for point in points], "o-", color=ACCENT)
    axes.set_xscale("log")
    axes.set_xticks(curve.sizes, [f"{size:,}" for size in curve.sizes])
    axes.minorticks_off()
    axes.set_xlabel("training examples")
    metric_axis(axes, TITLES[name])
