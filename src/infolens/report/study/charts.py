"""The OMI paper's two figures, drawn for a search, and the networks' losses against their cost."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from infolens.report.charts import ACCENT, INK, MUTED, label, series_style
from infolens.report.document import NARROW, Chart
from infolens.studies.search.losses import SHOWN_UNITS, shown_loss
from infolens.studies.search.study.records import Trial, best_for_their_cost

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from infolens.studies.search.study.results import SearchResult, Winner

_SCORES = {"information": "usable information (bits)", "omi": "OMI"}
_WORST_SHOWN = 1.5  # times the loss of ignoring the images


def spread_chart(search: SearchResult) -> Chart:
    """Every trial's test loss, a row for each candidate and a panel for each family."""
    panels, blind = _by_family(search), shown_loss(search.task, search.guess_loss)
    limit = _WORST_SHOWN * blind

    def draw(figure: Figure) -> None:
        rows = [len(winners) for winners in panels.values()]
        grid = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=rows)[:, 0]
        for axes, (family, winners) in zip(grid, panels.items(), strict=True):
            for row, winner in enumerate(winners):
                _draw_spread(axes, row, search, winner, limit)
            axes.axvline(blind, color=MUTED, linewidth=1, linestyle="--")
            axes.set_yticks(range(len(winners)), [label(w.trial.name) for w in winners])
            axes.set_ylim(len(winners) - 0.5, -0.5)
            axes.tick_params(axis="y", labelcolor=INK, labelsize=10)
            axes.grid(visible=False, axis="y")
            axes.set_title(family)
        grid[-1].set_xlabel(_loss_axis(search))

    caption = (
        "A dot for each trial that finished, with a box around the middle half. The diamond is "
        "the trial that the validation loss chose, and the dashed line the loss of ignoring the "
        "images."
    )
    if any(_loss(search, trial) >= limit for trial in search.finished):
        caption += f" Triangles stand for losses above {limit:.3g}."
    return Chart(draw, caption, height=0.7 + 0.36 * len(search.winners) + 0.4 * len(panels))


def _draw_spread(axes: Axes, row: int, search: SearchResult, winner: Winner, limit: float) -> None:
    trials = [t for t in search.finished if t.pair == winner.trial.pair and t.failure is None]
    losses = np.fmin([_loss(search, trial) for trial in trials], limit)
    heights = row + np.linspace(-0.2, 0.2, len(losses) + 2)[1:-1]
    low, median, high = np.quantile(losses, [0.25, 0.5, 0.75])
    axes.barh(row, high - low, 0.62, left=low, color=ACCENT, alpha=0.16)
    axes.use_sticky_edges = False
    axes.vlines(median, row - 0.31, row + 0.31, color=ACCENT, linewidth=1.2)
    for marker, shown in (("o", losses < limit), (">", losses >= limit)):
        axes.plot(losses[shown], heights[shown], marker, color=MUTED, markersize=3.5, alpha=0.8)
    chosen = trials.index(winner.trial)
    axes.plot(losses[chosen], heights[chosen], "D", color=ACCENT, markersize=6.5)


def score_chart(search: SearchResult, score: Literal["information", "omi"]) -> Chart:
    """A score against the best network's test loss, in a panel for each family."""
    compared = {agreement.family for agreement in search.agreements}
    panels = {family: ws for family, ws in _by_family(search).items() if family in compared}
    names = sorted({w.trial.name for winners in panels.values() for w in winners if w.score})

    def draw(figure: Figure, stacked: bool = False) -> None:
        shape = (len(panels), 1) if stacked else (1, len(panels))
        grid = figure.subplots(*shape, squeeze=False).ravel()
        dots = {}
        for axes, (family, winners) in zip(grid, panels.items(), strict=True):
            for trial, scores in ((w.trial, w.score) for w in winners if w.score):
                style = series_style(names.index(trial.name))
                # Rotations of one candidate have the same OMI, but for rounding.
                point = [float(f"{getattr(scores, score):.3g}")], [_loss(search, trial)]
                dots[trial.name] = axes.scatter(*point, s=55, alpha=0.85, **style)
            axes.set(title=family, xlabel=_SCORES[score])
            axes.margins(0.15)
            axes.locator_params(nbins=4)
            axes.ticklabel_format(useOffset=False)
        grid[0].set_ylabel(_loss_axis(search))
        handles = [dots[name] for name in names]
        figure.legend(handles, map(label, names), loc="outside right center")

    caption = (
        f"Each candidate's {_SCORES[score]}, measured without the test rows, against the test loss "
        "of its best network. Where the score is right, the points fall from left to right."
    )
    height = max(2.9, 0.25 * len(names))
    on_phone = Chart(partial(draw, stacked=True), caption, NARROW, max(height, 2.4 * len(panels)))
    return Chart(draw, caption, height=height, on_phone=on_phone)


def cost_chart(search: SearchResult) -> Chart:
    """Every trial's test loss against the multiplications that one image costs its network."""
    limit = _WORST_SHOWN * shown_loss(search.task, search.guess_loss)
    shown = [t for t in search.finished if _loss(search, t) < limit]

    def points(trials: list[Trial]) -> tuple[list[int], list[float]]:
        return [t.multiplications or 0 for t in trials], [_loss(search, t) for t in trials]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for position, family in enumerate(_by_family(search)):
            trials = [trial for trial in shown if trial.family == family]
            axes.scatter(*points(trials), s=22, alpha=0.7, label=family, **series_style(position))
        axes.plot(*points(best_for_their_cost(search.finished)), color=INK, linewidth=1)
        axes.set(xscale="log", xlabel="multiplications for one image")
        axes.set_ylabel(_loss_axis(search))
        figure.legend(loc="outside upper center", ncols=3)

    caption = (
        "A dot for each trial; lower is better, and further left is cheaper. The line joins the "
        "networks that beat every cheaper one on the validation images. It can rise, since the "
        "chart shows the test images."
    )
    if any(_loss(search, trial) >= limit for trial in search.finished):
        caption += f" Losses above {limit:.3g} get no dot."
    return Chart(draw, caption)


def _loss(search: SearchResult, trial: Trial) -> float:
    return shown_loss(search.task, trial.test_loss)


def _loss_axis(search: SearchResult) -> str:
    return f"test loss ({SHOWN_UNITS[search.task]})"


def _by_family(search: SearchResult) -> dict[str, list[Winner]]:
    panels: dict[str, list[Winner]] = {}
    for winner in search.winners:
        panels.setdefault(winner.trial.family, []).append(winner)
    return panels
