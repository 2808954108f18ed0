"""The charts of a table's report."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.relations import PlaneView, Redundancy
from infolens.core.notes import counted
from infolens.report.charts import ACCENT, MUTED, label, metric_axis, series_style
from infolens.report.document import NARROW, Chart
from infolens.report.scores import Scores
from infolens.report.tables.column_sets import gain_curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEGEND_CLASSES = 10


def curve_chart(details: TableDetails, scores: Scores) -> Chart:
    """The leading metric against the number of essential columns."""
    whole = scores.metric(details.all_columns.metrics)
    sizes = [point.columns for point in details.curve]
    shown = [scores.metric(point.metrics) for point in gain_curve(details)]
    values, lows, highs = np.transpose([(metric.value, *metric.interval) for metric in shown])

    def draw(figure: Figure) -> None:
        axes, steps = figure.subplots(), np.arange(len(sizes))
        axes.axhspan(*whole.interval, color=MUTED, alpha=0.15, linewidth=0)
        axes.axhline(whole.value, color=MUTED, linestyle="--", linewidth=1.2, label="all columns")
        axes.vlines(steps, lows, highs, color=ACCENT, linewidth=3.5, alpha=0.4)
        axes.plot(steps, values, "o-", color=ACCENT, label="the first essential columns")
        axes.set_xticks(steps, [f"{size:,}" for size in sizes])
        axes.set_xlabel("columns")
        metric_axis(axes, scores.title)
        axes.legend(loc="lower right" if values[-1] >= values[0] else "upper right")

    caption = (
        f"The gain curve: the held-out {scores.title} of the first essential columns. The bars "
        "and the grey band are 95% intervals, which a dot may cover. The points before "
        "the last come from quicker models, so the last step shows the gain of a better model too."
    )
    return Chart(draw, caption)


def redundancy_chart(redundancy: Redundancy) -> Chart:
    """A heat map of the information that columns share."""
    names = redundancy.names
    shared = np.where(np.eye(len(names), dtype=bool), np.nan, redundancy.shared)
    gap = len(names) / 60

    def draw(figure: Figure, narrow: bool = False) -> None:
        axes = figure.subplots()
        image = axes.imshow(shared, vmin=0, vmax=1, interpolation="none")
        # Plain texts are drawn in half the time of as many ticks.
        axes.set(xticks=[], yticks=[])
        style: dict[str, Any] = {"ha": "right", "va": "center", "rotation_mode": "anchor"}
        for place, name in enumerate(label(name, 15 if narrow else 24) for name in names):
            axes.text(-0.5 - gap, place, name, **style)
            axes.text(
                place, len(names) - 0.5 + 2 * gap, name, rotation=90 if narrow else 45, **style
            )
        place_of_scale = "top" if narrow else "right"
        title = "share of information in common"
        figure.colorbar(image, shrink=0.7, label=title, location=place_of_scale)

    caption = (
        f"How much the {len(names)} leading columns repeat each other: 0 for unrelated ones, and 1 "
        "where one follows exactly from the other. Otherwise, numbers and dates are counted in a "
        "few ranges, which can understate what they share. The diagonal is left blank."
    )
    side = 2.4 + 0.2 * len(names)
    on_phone = Chart(partial(draw, narrow=True), caption, NARROW, min(side, NARROW) + 0.8)
    return Chart(draw, caption, side + 1.2, side, on_phone)


def view_chart(view: PlaneView) -> Chart:
    """Held-out rows in the plane that keeps most information about the target."""
    target, (across, up) = view.target, view.points.T

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if target.classes is None:
            low, high = np.quantile(target.values, [0.02, 0.98])
            dots = axes.scatter(
                across, up, 12, target.values.ravel(), cmap="viridis", vmin=low, vmax=high, lw=0
            )
            figure.colorbar(dots, label=label(target.names[0]))
        else:
            counts = np.bincount(target.values)
            shown = np.argsort(-counts, kind="stable")[: min(_LEGEND_CLASSES, (counts > 0).sum())]
            if (rest := ~np.isin(target.values, shown)).any():
                axes.scatter(across[rest], up[rest], 8, MUTED, alpha=0.4, lw=0, label="others")
            for position, code in enumerate(shown):
                rows, name = target.values == code, label(target.classes[code], 20)
                style: dict[str, Any] = series_style(position)
                axes.plot(
                    across[rows], up[rows], ls="", ms=4, mew=0, alpha=0.7, label=name, **style
                )
            figure.legend(
                loc="outside right upper", title=label(target.names[0], 20), markerscale=1.6
            )
        axes.set(xlabel="first feature", ylabel="second feature")

    caption = (
        f"{counted(len(across), 'held-out row')}, on the two linear features of "
        f"{counted(view.columns, 'column')} that keep most information about the target. "
        "Neither the selection nor the projection saw these rows."
    )
    if not target.discrete:
        caption += " The highest and lowest 2% of the values share the colours at the scale's ends."
    return Chart(draw, caption, width=NARROW, height=3.8)
