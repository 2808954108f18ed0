"""Labels that a fixed mark or frame gives away, such as a watermark on the images of one class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from infolens.analysis.checks.cues import Telling, measure, questions
from infolens.analysis.checks.images import edges
from infolens.analysis.checks.images.templates import Contrast, Template
from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.findings import DataWarning
from infolens.core.units import nats_per
from infolens.data.splits import Fold
from infolens.kinds.image.copies.thumbnails import luma
from infolens.models.estimators import Linear
from infolens.targets.base import Target

SMALLEST_SIDE = 2 * edges.GRID
"""In smaller images every pixel belongs to the subject, so marks are not looked for."""

_MOST_MEASURED = 12
_PIXELS_MEASURED = 200
_PENALTY = 20
_LEAST_IN_A_LAYOUT = 0.2  # A fixed camera's background drifts with time, and so tells a little.
_PLACES = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the middle", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)


@dataclass(frozen=True, eq=False)
class Mark:
    """A fixed pattern, `what` and where it is, and what it tells.

    `bits` maps what each pixel alone tells. The map is `anchored` if it shows nine patches of the
    images, and not the whole. `example` is the row of an image that shows the mark clearly.
    """

    telling: Telling
    what: str
    bits: Floats
    anchored: bool
    example: int

    def warning(self) -> DataWarning:
        subject = self.telling.subject
        message = f"Images of {subject!r} have {self.what}, which alone {self.telling}."
        remedy = (
            "Crop or cover the mark's place in the images of every class, or replace the marked "
            "images. A model that learns the mark fails on images without it."
        )
        return DataWarning("shortcut", message, (subject,), remedy)


def find_marks(
    sketches: Sequence[Array],
    thumbnails: Array,
    target: Target,
    groups: Integers | None,
    random_state: int,
) -> list[Mark]:
    """The clearest mark of each class, label or range of numbers that has one."""
    asked = questions(target)
    coarse = luma(thumbnails)[:, ::2, ::2].reshape(len(thumbnails), -1)
    coarse -= coarse.mean(axis=1, keepdims=True)
    views = {False: edges.stretched_patterns(sketches), True: edges.anchored_patterns(sketches)}
    marks: dict[str, Mark] = {}
    for anchored, patterns in views.items():
        if patterns is None:
            continue
        whole = Template.of(patterns)
        for subject, contrast in _suspects(patterns, whole, asked, coarse).items():
            belongs = asked[subject]
            pixels = contrast.cells.ravel()[edges.cell_numbers(patterns.shape[1:])]
            signs = patterns[:, pixels]
            # The inside of an opaque mark is flat, which shows as a sign of 0.
            predictor = partial(_linear_model, np.hstack([signs, np.abs(signs)]))
            telling = measure(subject, belongs, predictor, groups, random_state)
            if telling is None or (whole.has_a_layout and telling.share < _LEAST_IN_A_LAYOUT):
                continue
            if subject in marks and marks[subject].telling.bits > telling.bits:
                continue
            likeness = signs[belongs] @ (contrast.own.mean - contrast.rest.mean)[pixels]
            example = int(np.flatnonzero(belongs)[likeness.argmax()])
            bits = contrast.information(whole) / nats_per("bits")
            marks[subject] = Mark(telling, _described(contrast), bits, anchored, example)
    return sorted(marks.values(), key=lambda mark: -mark.telling.share)


def _suspects(
    patterns: Array, whole: Template, asked: dict[str, Booleans], coarse: Floats
) -> dict[str, Contrast]:
    """The subjects whose patterns look marked, the strongest first."""
    contrasts = {}
    for subject, belongs in asked.items():
        own = Template.of(patterns[belongs])
        if (contrast := Contrast(own, whole - own)).added.any():
            contrasts[subject] = contrast
    marked = [name for name in contrasts if contrasts[name].is_a_mark(coarse, asked[name])]
    # Where a fixed camera saw each class in a sitting of its own, every background is a pattern.
    if whole.has_a_layout and len(contrasts) > max(len(asked) / 2, 5):
        return {}
    marked.sort(key=lambda name: -contrasts[name].added.max())
    return {name: contrasts[name] for name in marked[:_MOST_MEASURED]}


def _linear_model(signs: Array, known: Target, fold: Fold) -> Floats:
    """Logistic regression on the pixels that differ most among the fold's training rows."""
    covariances = (known.values - known.values.mean()).astype(np.float32) @ signs[fold.train]
    chosen = np.argsort(-np.abs(covariances))[:_PIXELS_MEASURED]
    inputs = signs[:, chosen].astype(np.float32)
    model = known.fit(Linear(inputs[fold.train], 0, [_PENALTY], iterations=30))
    return model.predict(inputs[fold.held_out])


def _described(contrast: Contrast) -> str:
    cells = contrast.cells
    sides = [
        cells[:2].any(axis=0),
        cells[-2:].any(axis=0),
        cells[:, :2].any(axis=1),
        cells[:, -2:].any(axis=1),
    ]
    if sum(side.mean() > 0.6 for side in sides) >= 2:
        return "a fixed mark all over" if cells[2:-2, 2:-2].mean() > 0.5 else "a fixed frame"
    weights = contrast.added * cells
    centre = [np.average(axis + 0.5, weights=weights) for axis in np.indices(cells.shape)]
    down, across = (int(3 * position / edges.GRID) for position in centre)
    return f"a fixed mark {_PLACES[down][across]}"
