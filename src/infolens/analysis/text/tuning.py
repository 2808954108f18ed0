"""Brief fine-tuning of the encoder, as one more model of a table with text."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from infolens.analysis.modelling import EvaluatedModel
from infolens.analysis.tables.refit import Refit
from infolens.analysis.tables.usable import TableModels
from infolens.analysis.text.encoders import encoders_of, text_positions
from infolens.core.arrays import Integers
from infolens.core.progress import Progress
from infolens.data.splits import Fold
from infolens.evaluation.engine import cross_validate
from infolens.models.base import Training
from infolens.models.pipelines.base import FullPipeline
from infolens.models.text import TextTuning

_HELD_OUT_ROWS = 1000  # Each fold takes minutes, so only as many run as hold out so many rows.
_MOST_FOLDS = 3


def fine_tuned(
    models: TableModels, refit: Callable[[Integers], Refit], progress: Progress
) -> list[EvaluatedModel]:
    """The first encoder, trained on all the columns that it reads and on no other."""
    data = models.data
    encoders = {at: encoders_of(data.columns, at)[:1] for at in text_positions(data.columns)}
    if not (first := next(filter(None, encoders.values()), None)):
        return []
    positions = np.array([at for at, own in encoders.items() if own == first])
    columns, family = data.columns.take(positions), TextTuning(encoder=first[0], progress=progress)
    folds = [Fold(fold.train, fold.held_out) for fold in models.folds][::-1]
    folds = folds[: min(-(-_HELD_OUT_ROWS // len(folds[0].held_out)), _MOST_FOLDS)]
    training = Training(models.random_state, device=first[0].use.device)
    # PyTorch has threads and a seed of its own, so the folds must not run at once.
    found = {id(fold): family.predict(columns, data.target, fold, training) for fold in folds}
    held_out = cross_validate(
        lambda fold: found[id(fold)], folds, data.target, data.groups, forward=data.time is not None
    )
    name = f"{first[0].name}, fine-tuned on {', '.join(columns.names)}"

    def kept(progress: Progress) -> FullPipeline:
        return refit(positions).fit(replace(family, progress=progress), progress)

    return [EvaluatedModel(name=name, held_out=held_out, refit=kept)]
