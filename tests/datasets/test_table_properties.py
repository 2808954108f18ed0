import contextlib
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infolens import InputError
from infolens.datasets.tables.reading import read_table
from infolens.datasets.tables.writing import write_table

PIECES = [
    *(",", ",", ";", "\t", "\n", "\n", "\r", '"', " ", "\0", "\ufeff", "#", "sep=", "Total"),
    *("a", "b", "é", "1", "0", "234", ".", "-", "e9", "%", "(", ")", "NA", "?", "true", "inf"),
    *("2024-01-31", "1/2/2024", "99/99/0000", " 25:61", "9" * 20),
]


def check_table_or_refusal(data):
    with contextlib.suppress(InputError):
        frame = read_table(data).frame
        assert not frame.empty
        assert frame.columns.is_unique


@given(st.sampled_from([b"", b"\x1f\x8b", b"PAR1\x15", b"PK\x03\x04"]), st.binary())
def test_any_bytes_give_a_table_or_a_refusal(start, rest):
    check_table_or_refusal(start + rest)
    check_table_or_refusal(gzip.compress(rest))


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_gives_a_table_or_a_refusal(pieces):
    check_table_or_refusal("".join(pieces).encode())
    check_table_or_refusal(("x,y\n" + "".join(f"{piece},1\n" for piece in pieces)).encode())


@pytest.mark.parametrize("suffix", [".csv.gz", ".parquet", ".xlsx"])
def test_damaged_files_give_a_table_or_a_refusal(tmp_path, suffix):
    write_table(pd.DataFrame({"a": [1.5, 2], "b": ["x", "y"]}), path := tmp_path / f"t{suffix}")
    random = np.random.default_rng(0)
    for _ in range(40):
        data = np.fromfile(path, np.uint8)
        data[random.integers(len(data), size=2)] = random.integers(256, size=2)
        check_table_or_refusal(data.tobytes())


@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False, min_value=-1e15, max_value=1e15),
            st.integers(-(2**52), 2**52),
            st.text('ab ,;\t"\n=é', max_size=8).map("<{}>".format),
        ),
        min_size=1,
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")]),
)
def test_what_pandas_writes_is_read_back_exactly(rows, dialect):
    frame = pd.DataFrame(rows, columns=["x", "n", "text"])
    text = frame.to_csv(index=False, sep=dialect[0], decimal=dialect[1])
    read = read_table(text.encode(), decimal=dialect[1]).frame
    pd.testing.assert_frame_equal(read, frame, check_dtype=False, check_exact=True)
