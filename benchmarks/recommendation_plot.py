"""Each score against the loss after full training, a panel for each task and score."""

import numpy as np

from infolens.report.charts import series_style

SCORES = {
    "usable": "usable information (bits)",
    "linear": "linear OMI",
    "conv": "convolutional OMI",
}


def draw(scores, losses, figure):
    tasks = scores.groupby("task", sort=False)
    grid = figure.subplots(len(tasks), len(SCORES), sharey="row")
    for panels, (task, rows) in zip(grid, tasks, strict=True):
        for position, (family, cell) in enumerate(rows.groupby("family", sort=False)):
            loss = [np.mean(losses[task, family][name]) for name in cell["candidate"]]
            for axes, score in zip(panels, SCORES, strict=True):
                axes.scatter(cell[score], loss, s=22, label=family, **series_style(position))
                axes.locator_params(nbins=4)
        panels[0].set_ylabel(f"{task}: test loss")
    for axes, title in zip(grid[-1], SCORES.values(), strict=True):
        axes.set_xlabel(title)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
