"""The curve of bits against bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from infolens.analysis.budget.findings import BudgetFindings
from infolens.report.charts import ACCENT, INK, MUTED, PALETTE
from infolens.report.document import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def frontier_chart(findings: BudgetFindings) -> Chart:
    """Every setting that was tried, with a line through those on the frontier."""
    frontier, original, chosen = findings.frontier, findings.original, findings.recommended
    whole = original.information.value

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axhline(findings.keep * whole, color=MUTED, linewidth=1, linestyle="--")
        for each in frontier:
            bar = whole * each.kept.low, whole * each.kept.high
            axes.plot([each.bytes] * 2, bar, color=ACCENT, linewidth=3.5, alpha=0.25)
        series = (
            (findings.tried, "o", MUTED, 4, "tried"),
            (frontier, "o-", ACCENT, 5, "frontier"),
            ([original], "s", INK, 7, "originals"),
            ([] if chosen is original else [chosen], "D", PALETTE[3], 8, "recommended"),
        )
        for points, style, colour, size, name in series:
            if points:
                sizes, bits = [p.bytes for p in points], [p.information.value for p in points]
                axes.plot(sizes, bits, style, color=colour, markersize=size, label=name)
        axes.set(xscale="log", xlabel="bytes an image", ylabel="information about the label (bits)")
        figure.legend(loc="outside upper center", ncols=4, columnspacing=1, handletextpad=0.3)

    caption = (
        "Each dot is a setting that was tried. Those on the frontier tell more than any cheaper "
        "one, and their bars are 95% intervals of the difference from the originals. The dashed "
        f"line is {100 * findings.keep:g}% of the originals' information."
    )
    return Chart(draw, caption)
