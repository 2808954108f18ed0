"""The look that all charts share, and the drawings that several reports use.

Importing this module does not load Matplotlib; `report.figures` does, when a chart is drawn.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from infolens.report.document import Chart
from infolens.report.text import one_line, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#3b4252")
MARKERS = ("o", "s", "^", "D", "v", "P")
ACCENT, INK, MUTED, RULE = PALETTE[0], "#1c2733", "#7d8996", "#e3e8ed"


def label(name: object, width: int = 28) -> str:
    """A user's name as a tick, a title or a legend entry: on one line, and short enough."""
    text = shortened(one_line(name), width)
    # Legends drop an entry that starts with an underscore.
    return f"\N{ZERO WIDTH SPACE}{text}" if text.startswith("_") else text


def metric_axis(axes: Axes, title: str) -> None:
    """Title the y axis with a metric, in the form that it has in the text."""
    axes.set_ylabel(title)
    if title.endswith("accuracy"):
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def series_style(position: int) -> dict[str, Any]:
    """A colour and a marker for a class or a series; the first 42 pairs all differ."""
    return {"color": PALETTE[position % len(PALETTE)], "marker": MARKERS[position % len(MARKERS)]}


@dataclass(frozen=True)
class Dot:
    """One row of a dot chart: an estimate, its interval, and whether it stands out."""

    name: str
    value: float
    interval: tuple[float, float] | None = None
    highlight: bool = False


def dot_chart(
    panels: Mapping[str, Sequence[Dot]], axis: str, caption: str, *, from_zero: bool = False
) -> Chart:
    """Estimates with their intervals, a panel under each title, on one `axis` with its unit."""
    rows = [max(len(dots), 1) for dots in panels.values()]

    def draw(figure: Figure) -> None:
        grid = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=rows)
        for axes, (title, dots) in zip(grid[:, 0], panels.items(), strict=True):
            draw_dots(axes, dots)
            axes.set_title(label(title, 60))
            if from_zero:
                axes.axvline(0, color=MUTED, linewidth=0.8)
        grid[-1, 0].set_xlabel(axis)

    titles = sum(bool(title) for title in panels)
    return Chart(draw, caption, height=0.65 + 0.26 * sum(rows) + 0.4 * titles)


def draw_dots(axes: Axes, dots: Sequence[Dot]) -> None:
    """Draw `dots` from the top down. Where some are highlighted, the others are grey."""
    all_alike = not any(dot.highlight for dot in dots)
    for row, dot in enumerate(dots):
        colour = ACCENT if dot.highlight or all_alike else MUTED
        if dot.interval is not None:
            axes.plot(dot.interval, (row, row), color=colour, linewidth=3.5, alpha=0.4)
        axes.plot(dot.value, row, "o", color=colour, markersize=6.5)
    axes.set_yticks(range(len(dots)), [label(dot.name) for dot in dots])
    axes.set_ylim(len(dots) - 0.4, -0.6)
    axes.grid(visible=False, axis="y")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", labelcolor=INK, labelsize=10)
