"""Checking the labels of every image of a set, of which the analysis took a sample."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from infolens.analysis.images.models import PretrainedModel
from infolens.analysis.images.pretrained import BackboneTrials, square_of
from infolens.analysis.images.previews import originals_to_show
from infolens.analysis.modelling import Evaluated, Sample
from infolens.backbones.backbone import Backbone
from infolens.backbones.embedding import embed
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import tracked
from infolens.data.files.types import skipped_notes
from infolens.data.limits import check_memory
from infolens.data.sampling import standing_for_all
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import FOLDS, cross_validate
from infolens.kinds.image.decoding import UnreadableError
from infolens.kinds.image.duplicates import groups_with_copies
from infolens.kinds.image.source import ImageSource
from infolens.models.base import Training


def evaluate_whole_set(
    trials: BackboneTrials, model: PretrainedModel, source: ImageSource, random_state: int
) -> Evaluated:
    """Each readable image, as a frozen `model` that never saw it or its copies predicts it.

    The heads learn from the sample alone, so the work grows only in proportion to the set.
    """
    assert source.copies is not None
    inputs, rows, notes = _embed_whole_set(trials, model.backbones)
    data = source.data.take(rows)
    target, groups = data.labels, groups_with_copies(data.groups, source.copies[rows])
    head = trials.head(model.backbones, groups)
    known = standing_for_all(target, np.arange(len(source.sample)))

    def learner(fold: Fold) -> Floats:
        train = fold.train[fold.train < len(source.sample)]
        return head.predict(inputs, known, Fold(train, fold.held_out), Training())

    folds = fold_rows(target, FOLDS, groups=groups, random_state=random_state)
    return Evaluated(
        model.name,
        cross_validate(learner, folds, target, groups, trials.progress),
        Sample(data.examples, rows, target, groups),
        lambda hardest: originals_to_show(source, rows[hardest]),
        notes,
    )


def _embed_whole_set(
    trials: BackboneTrials, names: Sequence[str]
) -> tuple[Floats, Integers, list[Note]]:
    """The embeddings and source rows of the sample, and then of the other readable images."""
    source, sample = trials.source, trials.embeddings(names)
    check_memory(
        3 * len(source) * sample[0].nbytes,
        f"Evaluating {counted(len(source), 'image')}",
        f"Analyse a part of the set at a time, or leave out {option('hard_examples')}.",
    )
    others = np.setdiff1d(np.arange(len(source)), source.sample)
    unreadable: dict[int, str] = {}

    def readable_squares(backbone: Backbone) -> Iterator[Array]:
        stage = f"Embedding the rest of the set with {backbone.name}"
        squares = source.map(partial(square_of, side=backbone.side), others)
        for row, square in zip(tracked(others, stage, trials.progress), squares, strict=True):
            if isinstance(square, UnreadableError):
                unreadable[row] = str(square)
            else:
                yield square

    backbones = [trials.backbones[name] for name in names]
    rest = np.hstack(
        [embed(b, readable_squares(b), trials.cache, trials.device) for b in backbones]
    )
    rows = np.concatenate([source.sample, others[~np.isin(others, list(unreadable))]])
    notes = skipped_notes([(source.files[row], reason) for row, reason in unreadable.items()])
    return np.concatenate([sample, rest]), rows, notes
