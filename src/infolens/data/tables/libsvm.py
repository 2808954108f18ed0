"""The libsvm or SVMlight format: each line has a label, then index:value for its non-zero cells."""

import re
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from infolens.core.errors import InputError
from infolens.data.limits import check_memory
from infolens.data.tables.cells import Cells, FileOptions

_NUMBER = rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
# Comments and rows of nothing but zeros may come before the first row with a cell.
LIBSVM_START = re.compile(
    rb"(?:\s|#[^\n]*+|%b[ \t]*\r?\n)*+%b(?:,\d+)*[ \t]+(?:qid:\d+[ \t]+)?\d+:%b\s"
    % (_NUMBER, _NUMBER, _NUMBER)
)
_FEATURE = re.compile(r"feature (\d+)")
_MOST_COLUMNS = 1_000_000
_CELL_BYTES = 24
_MOST_DENSE_CELLS = 10**7
_FULL = 0.1  # With this share of entries, a larger table is still dense.
_AS_MATRIX = (
    "Load it with sklearn.datasets.load_svmlight_file, and give the sparse matrix to "
    "feature_information or FeatureSelector."
)


def read_libsvm(stream: IO[bytes], name: str, options: FileOptions) -> Cells:
    """A `label` column, any `qid`, and a column for each index: `feature 1`, `feature 2`..."""
    from sklearn.datasets import load_svmlight_file  # It is slow to import, and seldom needed.

    try:
        matrix, labels, queries = load_svmlight_file(stream, zero_based=True, query_id=True)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{name} is not sound libsvm with one label a row ({error}). Each line needs a number "
            "and then index:value pairs whose indices rise."
        ) from error
    rows, width = matrix.shape
    if width > _MOST_COLUMNS:
        raise InputError(f"{name} has more than {_MOST_COLUMNS:,} columns. {_AS_MATRIX}")

    is_whole = np.all((labels == np.rint(labels)) & (np.abs(labels) < 2**53))
    columns = {"label": labels.astype(np.int64) if is_whole else labels}
    if len(queries) == rows:
        columns["qid"] = queries
    first = 0 if (matrix.indices == 0).any() else 1
    if options.like:  # A new file need not mention every index.
        known = [int(at[1]) for c in options.like.names if (at := _FEATURE.fullmatch(c))]
        first, width = min(first, *known[:1], 1), max(width, max(known, default=0) + 1)
        matrix.resize(rows, width)
    names = [f"feature {index}" for index in range(first, width)]
    matrix = matrix[:, first:].tocsc()
    if rows * width > max(_MOST_DENSE_CELLS, matrix.nnz / _FULL) and not options.transpose:
        return Cells(pa.table(columns), typed=True, sparse=_sparse_frame(matrix, names))
    check_memory(_CELL_BYTES * rows * width, f"Reading {name} with its zeros", _AS_MATRIX)
    columns |= dict(zip(names, matrix.toarray(order="F").T, strict=True))
    return Cells(pa.table(columns), typed=True)


def _sparse_frame(matrix: Any, names: list[str]) -> pd.DataFrame:
    """pandas 3 would take the cells that are left out for missing, and they are zeros."""
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, columns=names)
    columns = {name: column.array for name, column in frame.items()}
    for column in columns.values():
        column.fill_value = 0.0
    return pd.DataFrame(columns, copy=False)
