"""The libsvm or SVMlight format: each line has a label, then index:value for its non-zero cells."""

import re
from typing import IO

import numpy as np
import pyarrow as pa

from infolens.core.errors import InputError
from infolens.data.limits import check_memory
from infolens.data.tables.cells import Cells

_NUMBER = rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
# Comments and rows of nothing but zeros may come before the first row with a cell.
LIBSVM_START = re.compile(
    rb"(?:\s|#[^\n]*+|%b[ \t]*\r?\n)*+%b(?:,\d+)*[ \t]+(?:qid:\d+[ \t]+)?\d+:%b\s"
    % (_NUMBER, _NUMBER, _NUMBER)
)
_MOST_COLUMNS = 1_000_000
_CELL_BYTES = 24
_AS_MATRIX = (
    "Load it with sklearn.datasets.load_svmlight_file, and give the sparse matrix to "
    "feature_information or FeatureSelector."
)


def read_libsvm(stream: IO[bytes], name: str) -> Cells:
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
    check_memory(_CELL_BYTES * rows * width, f"Reading {name} with its zeros", _AS_MATRIX)

    is_whole = np.all((labels == np.rint(labels)) & (np.abs(labels) < 2**53))
    columns = {"label": labels.astype(np.int64) if is_whole else labels}
    if len(queries) == rows:
        columns["qid"] = queries
    values = matrix.toarray(order="F")
    first = 0 if (matrix.indices == 0).any() else 1
    columns |= {f"feature {index}": values[:, index] for index in range(first, width)}
    return Cells(pa.table(columns), typed=True)
