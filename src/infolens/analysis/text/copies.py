"""Rows whose texts are near copies of another row's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from infolens.analysis.checks.copies import copies_audit
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.text.encoders import text_positions
from infolens.core.arrays import Array, Integers
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.kinds.text.copies import MOST_COMPARED, near_copies

_SHARE_OF_A_PLACEHOLDER, _MANY_VERSIONS = 0.05, 10
_SHORTEST_OWN_TEXT = 25  # bytes
_LEAST_DISTINCT = 0.5
_WORTH_A_WARNING = 0.01


def with_near_copies(data: Labelled) -> Labelled:
    """`data` with its `copies`, if it has any."""
    if (texts := texts_of(data)).empty:
        return data
    codes, notes = copy_codes(texts, _is_only_text(data)), data.notes
    if texts.nunique().max() > MOST_COMPARED:
        message = f"edited copies were looked for among the first {MOST_COMPARED:,} texts"
        notes = (*notes, Note("sampled", "near copies", message))
    return replace(data, copies=codes if codes.max() + 1 < len(data) else None, notes=notes)


def texts_of(data: Labelled) -> pd.DataFrame:
    """The columns of varied texts."""
    columns = data.columns
    return data.features.iloc[:, [at for at in text_positions(columns) if columns.embedded[at]]]


def copy_codes(texts: pd.DataFrame, is_all: bool) -> Integers:
    """A code that rows share if all their `texts` are near copies. These may be all of a row.

    Beside other columns, a short text such as "good", or one that names what many rows are about,
    does not make two rows one example. Nor does a placeholder, such as "no comment", anywhere.
    """
    texts = texts.astype(object).fillna("").map(str)
    near = pd.DataFrame({at: _codes(column) for at, (_, column) in enumerate(texts.items())})
    codes = near.groupby(list(near), sort=False).ngroup().to_numpy()
    sizes = np.bincount(codes)[codes]
    lengths = texts.map(lambda text: len(text.encode(errors="replace"))).sum(axis=1).to_numpy()
    own = (sizes > max(_SHARE_OF_A_PLACEHOLDER * len(codes), _MANY_VERSIONS)) | (lengths == 0)
    if not is_all:
        own |= lengths < _SHORTEST_OWN_TEXT
        own |= len(np.unique(codes[~own])) < _LEAST_DISTINCT * (~own).sum()
    return np.asarray(pd.factorize(np.where(own, -1 - np.arange(len(codes)), codes))[0])


def audit_near_copies(data: Labelled, names: Array) -> Audit:
    """Each copy is an issue. People write a few texts twice by chance, which is no fault."""
    if data.copies is None:
        return Audit()
    texts = texts_of(data).astype(object).fillna("")
    exact = pd.util.hash_pandas_object(texts.map(ascii), index=False).to_numpy()
    # Beside other columns, one text may rightly have several labels.
    target = data.target if _is_only_text(data) else None
    found = copies_audit(data.copies, exact, names, "text", target, data.groups)
    is_rare = len(np.unique(data.copies)) > (1 - _WORTH_A_WARNING) * len(data)
    return Audit(issues=found.issues) if is_rare else found


def copies_among(old: Labelled, new: pd.DataFrame) -> Sequence[tuple[int, int]]:
    """The position of each `new` row that is a near copy of an `old` one, and of that."""
    if (texts := texts_of(old)).empty:
        return []
    codes = copy_codes(pd.concat([texts, new[texts.columns]]), _is_only_text(old))
    originals = np.unique(codes, return_index=True)[1][codes[len(old) :]]
    return [(row, first) for row, first in enumerate(originals.tolist()) if first < len(old)]


def _codes(texts: pd.Series) -> Integers:
    rows, distinct = pd.factorize(texts)
    return np.asarray(near_copies(distinct.tolist())[rows])


def _is_only_text(data: Labelled) -> bool:
    return bool(data.columns.modelled.sum() == texts_of(data).shape[1])
