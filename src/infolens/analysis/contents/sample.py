"""The examples whose files or arrays are read, and the copies among them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infolens.analysis.modelling import Run
from infolens.core.arrays import Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.dataset import Dataset
from infolens.data.files.types import skipped_notes
from infolens.data.sampling import rare_rows_clause, sample_keeping_rare, standing_for_all
from infolens.kinds.base import Kind
from infolens.kinds.contents import Cell, kind_of_cells
from infolens.kinds.image.copies.search import join_copies
from infolens.kinds.reading import read_contents

_USUAL_SAMPLE = 4000
_SHARE_OF_A_PLACEHOLDER = 0.05


@dataclass(frozen=True, eq=False)
class Copies:
    """For each row of a column, a code that its `exact` copies share, and one for `near` ones."""

    exact: Integers
    near: Integers


def read_sample(
    data: Dataset, kinds: Mapping[str, Kind], run: Run, noun: str, lone: bool
) -> Dataset:
    """A sample of `data` with its cells read. A `lone` file or array goes if it is damaged."""
    count = run.max_samples or (len(data) if run.every_example else _USUAL_SAMPLE)
    if count < len(data):
        message = (
            f"used a stratified sample of {count:,} of the {len(data):,} {noun}s"
            f"{rare_rows_clause(data.labels, count)}; {option('max_samples')} changes that"
        )
        rows = sample_keeping_rare(data.labels, count, run.random_state, parts=data.parts)
        data = replace(data, target=standing_for_all(data.labels, rows))
        data = data.take(rows).noting(Note("sampled", data.name, message))
    frame, unreadable = read_contents(data, kinds, run.progress, described=True)
    skipped = list(dict.fromkeys((cell.name, cell.why) for cell in unreadable))
    data = replace(data, inputs=frame).noting(*skipped_notes(skipped))
    if empty := [column for column in kinds if frame[column].isna().all()]:
        cause = "Cannot read {}: {}.".format(*skipped[0]) if skipped else "Its cells are empty."
        raise InputError(f"No {empty[0]} of {data.name} can be read. {cause}")
    return data.take(np.flatnonzero(frame.iloc[:, -1].notna())) if lone else data


def find_copies(cells: pd.Series, beside_others: bool) -> Copies:
    """The copies among a column's `Cell`s.

    `beside_others`, a file that stands in many rows is a placeholder, such as "no photo".
    """
    kind, listed = kind_of_cells(cells), cells.tolist()
    assert kind is not None
    keys = [cell.digest if isinstance(cell, Cell) else row for row, cell in enumerate(listed)]
    exact = pd.factorize(np.array(keys, object))[0]
    if beside_others:
        common = np.bincount(exact)[exact] > max(_SHARE_OF_A_PLACEHOLDER * len(exact), 2)
        exact = pd.factorize(np.where(common, -1 - np.arange(len(exact)), exact))[0]
    firsts = np.flatnonzero(cells.notna().to_numpy() & ~pd.Index(keys).duplicated())
    pairs = firsts[kind.copies([listed[row].description for row in firsts])]
    return Copies(exact, join_copies(exact, pairs, int(kind.largest_set * len(exact))))
