"""The first screen of any report: the figure, and bars that set it beside the baseline."""

from collections.abc import Mapping

from infolens.evaluation.metrics import Metric, direction
from infolens.report.document import Bar, Summary
from infolens.report.metrics import TITLES, metric_span, metric_text

WIDE_INTERVAL = "The interval is wide beside the lead over the baseline."


def metric_summary(
    headline: str, scope: str, name: str, values: Mapping[str, float], *, conditional: bool = False
) -> Summary:
    """`values` of the metric `name` by their labels: first the figure, and last the baseline."""
    is_error, title = direction(name) < 0, TITLES[name]
    axis = f"{title[0].upper()}{title[1:]} ({'lower' if is_error else 'higher'} is better)"
    full = max(values.values()) if is_error else 1
    bars = [bar(label, metric_text(name, value), value, full) for label, value in values.items()]
    return Summary(headline, scope, axis, bars, conditional)


def bar(label: str, text: str, value: float, full: float) -> Bar:
    """One that is as long as `value` is of `full`."""
    return Bar(label, text, min(1, max(0, value / (full or 1))))


def interval_text(name: str, metric: Metric, where: str) -> str:
    """The sentence under the figure. `where` names the examples that it holds for."""
    return f"95% interval {metric_span(name, metric)}, {where}."
