"""Draw the information forces and the information plane of three classes in three dimensions.

Run `python examples/information_forces.py docs/images` to redraw the pictures in the manual.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.decomposition import PCA

import infolens as il

COLOURS = np.array(["#0072b2", "#e69f00", "#009e73"])
FORCES = {
    "force_in": "V_in: cohesion within a class",
    "force_all": "V_all: overall cohesion",
    "force_between": "−2 V_between: repulsion",
    "force": "net force",
}


def three_classes(rows):
    """Three rods that lie side by side, so that only the view along them tells them apart."""
    rng = np.random.default_rng(0)
    y = np.arange(rows) % 3
    angles = 2 * np.pi * y / 3
    centres = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(rows)])
    rods = centres + rng.normal(size=(rows, 3)) * [0.3, 0.3, 1.5]
    return rods @ np.linalg.qr(rng.normal(size=(3, 3)))[0], y


def draw_forces(path):
    X, y = three_classes(120)
    views = {
        "principal axes": PCA(2, whiten=True).fit_transform(X),
        "MMIProjection": il.MMIProjection().fit_transform(X, y),
    }
    figure = plt.figure(figsize=(12, 6.2), layout="constrained")
    for panels, (name, points) in zip(figure.subplots(2, 4), views.items(), strict=True):
        found = il.information_potentials(points, y, bandwidth=0.5)
        panels[0].set_ylabel(f"{name}\nquadratic MI {found.information:.4f}", size=12)
        for axes, (force, title) in zip(panels, FORCES.items(), strict=True):
            axes.scatter(*points.T, 9, COLOURS[y])
            arrows = getattr(found, force).T
            axes.quiver(*points.T, *arrows, color=COLOURS[y], scale_units="xy", scale=1.1e-3)
            axes.set(
                title=title, xlim=(-2.8, 2.8), ylim=(-2.8, 2.8), aspect=1, xticks=[], yticks=[]
            )
    figure.savefig(path, dpi=90)


def draw_plane(path):
    plane = il.MMIProjection(beta=10).fit(*three_classes(900)).information_plane_
    plane = plane.drop_duplicates("compression")
    axes = plt.figure(figsize=(6.4, 3.8), layout="constrained").subplots()
    axes.axhline(np.log2(3), color="grey", linestyle=":", label="H(Y)")
    axes.plot(plane["compression"], plane["relevance"], "o-", color=COLOURS[0])
    for beta, *point in plane[plane["beta"].isin(2 ** np.arange(6))].itertuples(index=False):
        axes.annotate(f"β = {beta:g}", point, (4, -14), textcoords="offset points", size=9)
    axes.set(xlabel="compression I(X;Φ), bits", ylabel="relevance I(Φ;Y), bits")
    axes.margins(0.12)
    axes.legend(loc="lower right", frameon=False)
    axes.figure.savefig(path, dpi=110)


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    draw_forces(folder / "information-forces.png")
    draw_plane(folder / "information-plane.png")
