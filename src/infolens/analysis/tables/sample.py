"""The rows of a table that models learn from and are judged on, and the limits on them."""

from dataclasses import replace
from typing import NamedTuple

from infolens.analysis.tables.effort import Effort
from infolens.analysis.tables.labelled import Labelled
from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.limits import check_memory
from infolens.data.sampling import (
    RARE_ROWS_OF_A_TABLE,
    rare_rows_clause,
    rare_strata,
    sample_keeping_rare,
    standing_for_all,
)
from infolens.data.tables.layout import listed
from infolens.data.weights import weighted_sample
from infolens.evaluation.engine import FOLDS
from infolens.models.inputs import MOST_TREE_COLUMNS
from infolens.targets.base import Target

FEWEST_ROWS = 20

_MOST_CLASSES = 1000
_FEW_ROWS = 2000
_TRAINING_CELLS = 1_000_000
_REFIT_CELLS = 20_000_000
_FEWEST_REFIT_ROWS = 20_000
_EMBEDDED_ROWS = 10_000  # Each costs a pass through a network, and a row of a kernel.
_RANKING_ROWS = 100_000
_JUDGED_FOR_EACH = 5
_JUDGED_PREDICTIONS = 5_000_000


class ModelRows(NamedTuple):
    """The rows that are `judged`, the positions among them that are `trained_on`, and notes."""

    judged: Labelled
    trained_on: Integers
    notes: list[Note]


def model_rows(
    data: Labelled,
    name: str,
    max_samples: int | None,
    every_row: bool,
    random_state: int,
    effort: Effort,
) -> ModelRows:
    """With `max_samples`, models learn from and are judged on a sample of that size.

    Otherwise they learn from as many rows as the `effort` allows, and fewer in a wide table. They
    are then judged on `every_row`, or on up to five times what the effort allows.
    """
    usable, outputs = int(data.columns.modelled.sum()), data.target.outputs
    if not (width := min(usable, MOST_TREE_COLUMNS)):
        raise InputError(f"{name} has only constants and identifiers beside the target.")
    training = judging = max_samples
    if training is None or judging is None:
        most = effort.rows or len(data)
        training = min(max(_TRAINING_CELLS // width, _FEW_ROWS), most) if effort.rows else most
        affordable = max(min(_JUDGED_FOR_EACH * most, _JUDGED_PREDICTIONS // outputs), training)
        if data.columns.embedded.any() and effort.rows:
            training = affordable = min(training, _EMBEDDED_ROWS)
        judging = len(data) if every_row else affordable
    if (training := min(training, len(data))) < FEWEST_ROWS:
        raise InputError(
            f"The analysis of {name} needs at least {FEWEST_ROWS} rows with a target, "
            f"not {training}."
        )
    remedy = f"Lower {option('max_samples')}."
    check_memory(64 * training * (width + outputs), f"Modelling {name}", remedy)
    if rare_strata(data.target, training).any() and not every_row:
        judging = training  # More rows would mostly be of the common classes, and add little.
    judged, notes = _representative(data, judging, random_state), []
    if training < len(data):
        message = _sample_message(training, len(data))
        if training < len(judged):
            message += f" to learn from, and were evaluated on {counted(len(judged), 'row')}"
        message += rare_rows_clause(data.target, training)
        notes.append(Note("sampled", "models", f"{message}; {option('max_samples')} changes that"))
    if usable > width:
        message = (
            f"trees saw the {width} strongest of the {usable:,} columns, and the linear model all"
        )
        notes.append(Note("strongest-columns", "models", message))
    trained_on = _drawn(judged.target, training, random_state)
    judged = with_repeats_grouped(judged, notes)
    return ModelRows(judged, trained_on, [*notes, *_validation_notes(judged)])


def ranking_rows(data: Labelled, least: int, random_state: int) -> tuple[Labelled, list[Note]]:
    """The rows on which single columns are ranked. They are drawn by their weights."""
    if data.target.weights is not None:
        data = data.take(weighted_sample(data.target, random_state))
    sample = data.sample(max(_RANKING_ROWS, least), random_state)
    note = Note("sampled", "ranking", _sample_message(len(sample), len(data)))
    return sample, [note] * (len(sample) < len(data))


def refit_rows(
    data: Labelled, positions: Integers, max_samples: int | None, random_state: int
) -> tuple[Labelled, list[Note]]:
    """The rows that the kept model learns from: all, unless they are a great many."""
    affordable = max(_REFIT_CELLS // (len(positions) + data.target.outputs), _FEWEST_REFIT_ROWS)
    if data.columns.embedded[positions].any():
        affordable = _FEWEST_REFIT_ROWS
    sample = _representative(data, max_samples or affordable, random_state)
    message = _sample_message(len(sample), len(data)) + rare_rows_clause(data.target, len(sample))
    return sample, [Note("sampled", "model", message)] * (len(sample) < len(data))


def _drawn(target: Target, count: int, random_state: int) -> Integers:
    return sample_keeping_rare(target, count, random_state, most=RARE_ROWS_OF_A_TABLE)


def _representative(data: Labelled, count: int, random_state: int) -> Labelled:
    """At most `count` rows. Rare classes keep more than their share, and weigh less."""
    if len(data) <= count:
        return data
    rows = _drawn(data.target, count, random_state)
    return replace(data, target=standing_for_all(data.target, rows)).take(rows)


def _validation_notes(data: Labelled) -> list[Note]:
    if data.parts is None:
        return []
    if (fold := data.given_fold) is None:
        why = "it is too small, or shares its groups with the training part"
        why = why if data.time is None else "the folds run forward in time"
        return [Note("split-not-used", "split", f"the given validation part was not used: {why}")]
    message = f"evaluated on {counted(len(fold.held_out), 'row')} of the given validation part"
    if shared := int((data.parts == "val").sum()) - len(fold.held_out):
        message += f", without {shared:,} whose group or copy is in the training part"
    return [Note("split", "split", message)]


def _sample_message(sample: int, rows: int) -> str:
    return f"used a stratified sample of {sample:,} of the {rows:,} rows"


def check_classes(target: Target) -> list[Note]:
    """Refuse classes that cannot be cross-validated, and tell of those that hardly can."""
    name, counts = ", ".join(target.names), target.counts()
    if len(counts) > _MOST_CLASSES:
        raise InputError(
            f"{name!r} has {len(counts):,} classes, and the limit for a table is "
            f"{_MOST_CLASSES:,}. Merge rare classes or, for quantities, use "
            f"{option('task', 'regression')}."
        )
    if counts and sum(rows > 1 for rows in target.as_column().counts().values()) < 2:
        raise InputError(f"Only one class of {name!r} has several rows. Give more of another.")
    rare = [label for label, rows in counts.items() if rows < FOLDS]
    message = f"fewer than {FOLDS} rows, too few to learn from or to evaluate on, in {listed(rare)}"
    return [Note("rare-classes", name, message)] if rare else []


def with_repeats_grouped(data: Labelled, notes: list[Note]) -> Labelled:
    """The copies of a row become a group, unless there are groups. Adds to `notes` what it does."""
    if data.groups is not None or (repeats := data.repeats) is None:
        return data
    notes.append(repeats.note)
    return replace(data, groups=repeats.originals)
