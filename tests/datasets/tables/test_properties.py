import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infolens import InputError
from infolens.data.tables import text as table_text
from infolens.data.tables.reading import read_table
from infolens.data.tables.writing import write_table

PIECES = [
    *(",", ",", ";", "\t", "\n", "\n", "\r", '"', " ", "\0", "\ufeff", "#", "sep=", "Total"),
    *("a", "b", "é", "1", "0", "234", ".", "-", "e9", "%", "(", ")", "NA", "?", "true", "inf"),
    *("2024-01-31", "1/2/2024", "99/99/0000", " 25:61", "9" * 20),
]


def read_or_refuse(files):
    """The frames of the `files` that are read. Any error but a refusal fails the test."""
    frames = []
    for data in files:
        with contextlib.suppress(InputError):
            frames.append(read_table(data).frame)
    return frames


def test_any_text_gives_a_table_or_a_refusal():
    random = np.random.default_rng(0)
    texts = ["x,y\n" + "".join(random.choice(PIECES, 12)) + ",1\n2,3\n" for _ in range(40)]
    frames = read_or_refuse(text.encode() for text in texts)
    assert 5 < len(frames) < 35
    assert all(len(frame) and frame.columns.is_unique for frame in frames)


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=3).map("".join), max_size=8))
def test_no_quoted_cell_costs_a_row(cells):
    rows = "".join('{},"{}"\n'.format(i, cell.replace('"', '""')) for i, cell in enumerate(cells))
    frame = read_table(f"n,cell\n{rows}{len(cells)},\n".encode(), decimal=".").frame
    assert frame["n"].tolist() == list(range(len(cells) + 1))


@pytest.mark.parametrize("suffix", [".csv.gz", ".xlsx"])
def test_damaged_files_give_the_same_table_or_a_refusal(tmp_path, suffix):
    frame = pd.DataFrame({"a": [1.5, 2], "b": ["x", "y"]})
    write_table(frame, path := tmp_path / f"t{suffix}")
    whole = path.read_bytes()
    places = range(4, len(whole), len(whole) // 40 + 1)
    frames = read_or_refuse(whole[:i] + bytes([whole[i] ^ 255]) + whole[i + 1 :] for i in places)
    assert 0 < len(frames) < len(places)
    assert all(read.equals(frame) for read in frames)


@pytest.mark.parametrize(
    "last",
    [
        "1.5,007,a",
        "x,n,label",
        "1.5,?,a",
        "NA,007,NA",
        "about 2,7,a",
        "Total,70,",
        ",,\n\nSource: us",
        '1.5,7,"b\nc",,',
    ],
)
def test_a_file_reads_the_same_in_many_batches_as_in_one(monkeypatch, last):
    rows = "".join(f"{i / 8},{i % 5},{'ab'[i % 2]}\n" for i in range(600))
    data = f"x,n,label\n{rows}{last}\n"
    whole = read_table(data.encode())
    monkeypatch.setattr(table_text, "_HEAD_CHARACTERS", 3000)
    monkeypatch.setattr(table_text, "_batch_characters", lambda head: 1000)
    batched = read_table(data.encode())
    pd.testing.assert_frame_equal(batched.frame, whole.frame)
    assert batched.notes == whole.notes


@pytest.mark.parametrize("levels", [5, 1200])
@pytest.mark.parametrize("last", ["007", "0x1F", "0x0", "about 2", str(2**53 + 1), str(-(2**63))])
def test_a_last_cell_that_is_no_plain_number_keeps_a_long_column_as_text(levels, last):
    cells = [*(str(i % levels) for i in range(1200)), last]
    data = "n,label\n" + "".join(f"{cell},a\n" for cell in cells)
    assert read_table(data.encode()).frame["n"].tolist() == cells


def test_a_last_word_is_trimmed_and_a_last_mark_is_missing_in_a_long_table():
    table = read_table(b"n,word,other\n" + b"1,a,a\n" * 1200 + b"?, a,?\n")
    assert set(table.frame["word"]) == {"a"}
    assert table.frame.isna().sum().tolist() == [1, 0, 1]
    assert [note.message for note in table.notes] == ["read '?' as missing in 1 cell"]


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
