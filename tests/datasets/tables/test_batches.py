import numpy as np
import pandas as pd
import pytest

from infolens import InfolensWarning, InputError
from infolens.data.tables.reading import read_batches, read_table
from infolens.data.tables.writing import write_table, writing_table

pytestmark = pytest.mark.usefixtures("small_batches")

ROWS = np.arange(600)
FRAME = pd.DataFrame(
    {
        "size": ROWS / 8,
        "remark": [f'one\n"two", {i}' if i % 7 == 0 else "Total" for i in ROWS],
        "day": np.datetime64("2024-01-01", "us") + ROWS.astype("m8[D]"),
        "year": 2020 + ROWS // 200,
    }
)
TEXT = FRAME.to_csv(index=False)
LIKE = read_table(TEXT.encode()).schema


def saved(tmp_path, text):
    (path := tmp_path / "new.csv").write_text(text)
    return path


def assert_read_as_whole(path, like=LIKE):
    whole, batches = read_table(path, like=like), list(read_batches(path, like))
    assert len(batches) > 1
    assert [b.rows_above for b in batches[1:]] == list(np.cumsum([len(b.frame) for b in batches]))[
        :-1
    ]
    frame = pd.concat([batch.frame for batch in batches], ignore_index=True)
    pd.testing.assert_frame_equal(frame, whole.frame)
    assert [note for batch in batches for note in batch.notes] == list(whole.notes)
    return whole


@pytest.mark.parametrize("name", ["new.csv", "new.tsv.gz", "new.parquet"])
def test_batches_are_written_and_read_as_the_whole_table_is(tmp_path, name):
    with writing_table(tmp_path / name) as write:
        for start in range(0, len(FRAME), 250):
            write(FRAME[start : start + 250])
    pd.testing.assert_frame_equal(assert_read_as_whole(tmp_path / name).frame, FRAME)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_partitions_come_in_batches(tmp_path, suffix):
    for year, rows in FRAME.groupby("year"):
        (folder := tmp_path / f"year={year}").mkdir()
        write_table(rows.drop(columns="year"), folder / f"part-0{suffix}")
    pd.testing.assert_frame_equal(assert_read_as_whole(tmp_path).frame, FRAME)


def test_notes_count_over_all_batches(tmp_path):
    header = TEXT.partition("\n")[0]
    text = TEXT.replace("\n12.5,", f"\n{header}\nsmall,").replace("\n60.0,", f"\n{header}\nlarge,")
    notes = assert_read_as_whole(saved(tmp_path, text + "\nSource: a survey\n")).notes
    assert len(notes) == 3
    assert "2 cells as missing: row 101 holds 'small'" in notes[-1].message


def test_an_error_far_down_names_its_line(tmp_path):
    text = TEXT.replace("\n50.0,", "\n1,2\n50.0,")
    line = text[: text.index("\n1,2\n")].count("\n") + 2
    with pytest.raises(InputError, match=f"line {line}:"):
        list(read_batches(saved(tmp_path, text), LIKE))


def test_the_order_of_day_and_month_holds_for_all_batches(tmp_path):
    like = read_table(b"n,day\n1,01/31/2024\n").schema
    clear, doubtful = ["1,31/01/2024\n"], ["2,01/02/2024\n"] * 900
    assert_read_as_whole(saved(tmp_path, "".join(["n,day\n", *clear, *doubtful])), like)
    with pytest.raises(InputError, match="another order"):
        list(read_batches(saved(tmp_path, "".join(["n,day\n", *doubtful, *clear])), like))


def test_a_failure_between_batches_leaves_the_old_file(tmp_path):
    path = saved(tmp_path, "old")
    with pytest.raises(ZeroDivisionError), writing_table(path) as write:  # noqa: PT012
        write(FRAME)
        write(1 / 0)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_formulas_are_counted_over_all_batches(tmp_path):
    cells = pd.DataFrame({"text": ["=1", "=2", "three"]})
    with pytest.warns(InfolensWarning, match="4 cells .* and 1 more"):  # noqa: PT031, SIM117
        with writing_table(tmp_path / "out.csv") as write:
            write(cells)
            write(cells)
