"""Rows drawn at their constructed features, and the information plane."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from infolens.core.notes import counted
from infolens.data.sampling import sample_rows
from infolens.report.charts import ACCENT, INK, MUTED, PALETTE, label, series_style
from infolens.report.document import NARROW, Chart

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from infolens.analysis.tables.projection import ProjectedTable
    from infolens.targets.base import Target

_MOST_POINTS = 2000
_MOST_CLASSES = 14
_LABEL_GAP = 0.12


def projection_chart(result: ProjectedTable) -> Chart:
    """The first two features and, where a β was given, the information plane beside them."""
    rows = sample_rows(result.target, _MOST_POINTS)
    plane, beta = result.model.information_plane_, result.model.beta
    shown = counted(len(result.target), "fitted row")
    if len(rows) < len(result.target):
        shown = f"{len(rows):,} of the {shown}"

    def draw(figure: Figure, stacked: bool = False) -> None:
        count = 1 if plane is None else 2
        panels = figure.subplots(*((count, 1) if stacked else (1, count)), squeeze=False).ravel()
        draw_rows(panels[0], result.features.iloc[rows], result.target.take(rows))
        panels[0].set_title(shown)
        if plane is not None:
            draw_plane(panels[1], plane, beta)

    caption = (
        f"{shown} at their new features. The features were made from these very rows, so new rows "
        "may lie less neatly."
    )
    if plane is not None:
        caption += (
            " The second panel is the trade of compression against relevance that each β gives."
        )
    on_phone = Chart(partial(draw, stacked=True), caption, NARROW, 4 if plane is None else 7.5)
    return Chart(draw, caption, 7 if plane is None else 11, 4.6, on_phone)


def draw_rows(axes: Axes, features: pd.DataFrame, target: Target) -> None:
    """Two features coloured by the target; or a single feature against the target."""
    across, name = features.iloc[:, 0].to_numpy(), label(target.names[0])
    flat = features.shape[1] == 1
    up = target.values.ravel() if flat else features.iloc[:, 1].to_numpy()
    size = float(np.clip(8000 / len(across), 7, 28))
    axes.set(xlabel=features.columns[0], ylabel=name if flat else features.columns[1])
    if target.classes is None:
        colours = target.values.ravel()
        low, high = np.quantile(colours, [0.02, 0.98])
        dots = axes.scatter(across, up, size, colours, vmin=low, vmax=high, cmap="viridis", lw=0)
        if not flat:
            axes.figure.colorbar(dots, label=name)
        return
    sizes = np.bincount(target.values)
    named = np.sort(np.argsort(-sizes, kind="stable")[: min(_MOST_CLASSES, (sizes > 0).sum())])
    series = [(label(target.classes[code]), target.values == code) for code in named]
    if (rest := ~np.isin(target.values, named)).any():
        series.append((counted(int((sizes > 0).sum()) - len(named), "other"), rest))
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(across))
    for at, (text, members) in enumerate(series):
        style = series_style(at) if at < len(named) else {"color": MUTED, "zorder": 0.9}
        heights = at + jitter[members] if flat else up[members]
        axes.scatter(across[members], heights, size, label=text, alpha=0.7, lw=0, **style)
    if flat:
        axes.set_yticks(range(len(series)), [text for text, _ in series])
    else:
        axes.legend(title=name, loc="upper left", bbox_to_anchor=(1, 1), markerscale=6 / size**0.5)


def draw_plane(axes: Axes, plane: pd.DataFrame, beta: float | None = None) -> None:
    """Relevance against compression, with the least β that chooses a point written beside it."""
    points = plane.drop_duplicates(["compression", "relevance"])
    axes.plot(points["compression"], points["relevance"], "o-", color=ACCENT)
    last, gap = -np.inf, _LABEL_GAP * points["compression"].max()
    for each, compression, relevance in points.itertuples(index=False):
        if compression - last > gap:
            where, last = (compression, relevance), compression
            axes.annotate(f"{each:.3g}", where, (5, -12), textcoords="offset points", color=INK)
    if beta is not None:
        chosen = plane.loc[plane["beta"] == beta, ["compression", "relevance"]].iloc[0]
        axes.plot(*chosen, "o", ms=12, mfc="none", mew=2, color=PALETTE[3], label=f"β = {beta:g}")
        axes.legend(loc="lower right")
    axes.margins(0.08)
    axes.set(xlabel="compression I(X;Φ), bits", ylabel="relevance I(Φ;Y), bits")
    axes.set_title("Information plane, labelled by β")
