"""A look into the data: the learning curve, and the examples whose labels are in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.analysis.modelling import EvaluatedModel, Modelling
from infolens.core.notes import Note
from infolens.evaluation.curves import Curve, learning_curve
from infolens.kinds.contents import Preview
from infolens.models.naming import UnusableError

_PREVIEWS = 16
_SURPRISE = -3  # bits: the model finds the label an eighth as likely as the baseline does


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """A learning `curve` and the `examples`, hardest first, each with its model. It is in bits.

    `examples` holds `every_example` of the sample, or else the held-out ones. The suspects and
    the hardest of the firm misses are `shown`, with `previews`. `wrong_share` estimates how many of
    the labels are wrong, where that can be told.
    """

    curve: Curve
    curve_model: str
    examples: pd.DataFrame
    examples_model: str
    every_example: bool
    wrong_share: float | None
    shown: pd.DataFrame
    previews: Sequence[Preview | str]

    @property
    def suspects(self) -> int:
        """How many of the examples probably have a wrong label."""
        return int(self.examples["suspect"].sum())


def diagnose(modelling: Modelling, model: EvaluatedModel) -> tuple[Diagnosis | None, list[Note]]:
    """Look into the data with a `model` that has a learner."""
    assert model.learner is not None
    sample, run = modelling.sample, modelling.run
    # Forward folds differ in size, and a model that got one split is too slow for several.
    alike = model.held_out.folds.max() > 1 and not model.held_out.forward
    largest = max(modelling.folds, key=lambda fold: len(fold.train))
    folds = modelling.curve_folds if alike else [largest]
    try:
        curve = learning_curve(
            model.learner, folds, sample.target, sample.groups, run.random_state, run.progress
        )
        evaluated = modelling.examples(model)
    except UnusableError as error:
        return None, [Note("failed", model.name, f"no learning curve or hard examples: {error}")]
    examples = evaluated.held_out.examples("bits")
    rows = np.asarray(examples["row"])
    examples.insert(0, "example", evaluated.sample.names[rows])
    examples["row"] = evaluated.sample.positions[rows]
    target, chances = evaluated.held_out.target, evaluated.held_out.mistakes.chances
    missed = examples["information"] < _SURPRISE
    if target.discrete:
        missed &= examples["label"] != examples["predicted"]
    shown = np.flatnonzero(missed | examples["suspect"])[:_PREVIEWS]
    diagnosis = Diagnosis(
        curve=curve,
        curve_model=model.learner_name or model.name,
        examples=examples,
        examples_model=evaluated.model,
        every_example=len(rows) == len(evaluated.sample.target),
        wrong_share=None if chances is None else float(target.mean(chances)),
        shown=examples.iloc[shown],
        previews=evaluated.previews(rows[shown]) if len(shown) else (),
    )
    return diagnosis, list(evaluated.notes)
