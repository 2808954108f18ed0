import bz2
import datetime
import errno
import gzip
import io
import lzma
import os
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from infolens import InputError
from infolens.data import limits
from infolens.data.files.reading import is_file_set
from infolens.data.tables import libsvm, unpacking
from infolens.data.tables.copying import copy_columns
from infolens.data.tables.folders import is_table
from infolens.data.tables.reading import read_table, table_from_frame
from infolens.kinds.registry import file_types

FRAME = pd.DataFrame({"size": [1.5, 2.25, 3.5], "label": ["cat", "dog", "cat"]})
CSV = FRAME.to_csv(index=False).encode()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def written(write):
    write(data := io.BytesIO())
    return data.getvalue()


PACKED = {
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zstd": pa.compress(CSV, "zstd", asbytes=True),
    "lz4": pa.compress(CSV, "lz4", asbytes=True),
    "zip": zipped({"a/t.csv": CSV, "README.txt": "Pets", "__MACOSX/a/._t.csv": "x"}),
    "gzip in zip": zipped({"t.csv.gz": gzip.compress(CSV)}),
    "Parquet in zip": zipped({"t.parquet": FRAME.to_parquet()}),
    "Parquet in gzip": gzip.compress(FRAME.to_parquet()),
    "workbook in zip": zipped({"t.xlsx": written(lambda file: FRAME.to_excel(file, index=False))}),
}


@pytest.mark.parametrize("data", PACKED.values(), ids=PACKED)
def test_packed_tables_are_read_whole_or_refused(data):
    table = read_table(data)
    pd.testing.assert_frame_equal(table.frame, FRAME)
    assert table.notes == ()
    with pytest.raises(InputError, match="cut short"):
        read_table(data[:-9])


def test_a_zip_of_several_tables_needs_a_choice():
    data = zipped({"train.csv": CSV, "test.csv": b"size\n1\n"})
    with pytest.raises(InputError, match=r"'test\.csv', 'train\.csv'.*sheet="):
        read_table(data)
    assert len(read_table(data, sheet="train.csv").frame) == 3


@pytest.mark.parametrize(
    ("files", "holds_images"),
    [
        (["t.csv", "README.md", "paper.pdf"], False),
        (["y=1/part-0.parquet", "_SUCCESS", "y=1/.part-0.parquet.crc"], False),
        (["train.csv", "train/1.png"], True),
        (["d/t.csv", "d/plot.png", "d/figures/label.png"], False),
        (["t.csv", "cat/a.png", "dog/b.png"], True),
        (["train.csv", "train/1.dcm"], True),
    ],
)
def test_folders_and_zips_of_tables_are_told_from_those_of_images(tmp_path, files, holds_images):
    (tmp_path / "set.zip").write_bytes(zipped(dict.fromkeys(files, "id,label\n1,cat")))
    zipfile.ZipFile(tmp_path / "set.zip").extractall(tmp_path / "set")
    assert (
        is_file_set(tmp_path / "set", file_types())
        == is_file_set(tmp_path / "set.zip", file_types())
        == holds_images
    )


def test_parquet_parts_are_one_table(tmp_path):
    keys = {2: "a%20b", 10: "a%20b", 11: "__HIVE_DEFAULT_PARTITION__"}
    for number, key in keys.items():
        (folder := tmp_path / "year=2024" / "zip=007" / f"town={key}").mkdir(0o777, True, True)
        part = pa.table({"n": [number], "__null_dask_index__": [0]})
        pq.write_table(part, folder / f"part.{number}.parquet")
    assert read_table(tmp_path).frame.fillna("none").to_dict("list") == {
        "n": [11, 2, 10],
        "year": [2024] * 3,
        "zip": ["007"] * 3,
        "town": ["none", "a b", "a b"],
    }
    FRAME.to_parquet(tmp_path / "other.parquet")
    with pytest.raises(InputError, match="different tables"):
        read_table(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    (tmp_path / "_delta_log" / "0.json").touch()
    with pytest.raises(InputError, match="Delta Lake"):
        read_table(tmp_path)


def test_parts_behind_links_and_without_suffixes(tmp_path):
    for folder, rows in (("set/year=1", FRAME[:1]), ("disk", FRAME[1:])):
        (tmp_path / folder).mkdir(parents=True)
        rows.to_parquet(tmp_path / folder / "000000_0")
    for link, folder in {"year=2": "disk", "latest": "set/year=1", "up": "."}.items():
        (tmp_path / "set" / link).symlink_to(tmp_path / folder)
    assert is_table(tmp_path / "set")
    pd.testing.assert_frame_equal(read_table(tmp_path / "set").frame, FRAME.assign(year=[1, 2, 2]))
    (tmp_path / "set" / "year=3").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match=r"no file .*year=3"):
        read_table(tmp_path / "set")


def test_a_partition_that_cannot_be_listed_is_not_dropped(tmp_path, monkeypatch):
    for year in (1, 2):
        (tmp_path / f"year={year}").mkdir()
        FRAME.to_parquet(tmp_path / f"year={year}" / "part.parquet")

    def scandir(path, allowed=os.scandir):
        if str(path).endswith("year=2"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return allowed(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(InputError, match="year=2: Permission denied"):
        read_table(tmp_path)


def test_a_column_may_be_categorical_in_one_part_only():
    parts = [FRAME[:1].astype({"label": "category"}), FRAME[1:]]
    files = {f"{n}.parquet": part.to_parquet(index=False) for n, part in enumerate(parts)}
    pd.testing.assert_frame_equal(read_table(zipped(files)).frame, FRAME)


def test_parts_of_text():
    parts = {"k=a/part-0.csv": "n\n1\n", "k=a/part-1.csv": "", "k=b/part-0.csv": "n\n2.5\n"}
    assert read_table(zipped(parts)).frame.to_dict("list") == {"n": [1, 2.5], "k": ["a", "b"]}


def test_periods_are_dates():
    months = pd.DataFrame({"month": pd.PeriodIndex(["2020-01", None], freq="M")})
    # As Arrow reads the file in a process where pandas has not registered its types.
    tags = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    bare = pa.table([[600, None]], pa.schema([pa.field("month", pa.int64(), metadata=tags)]))
    for table in (
        table_from_frame(months),
        table_from_frame(bare),
        read_table(months.to_parquet()),
    ):
        assert table.frame["month"].tolist() == [pd.Timestamp("2020-01-01"), pd.NaT]


def test_far_dates_as_spark_writes_them(tmp_path):
    source = pa.table({"until": [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1)]})
    pq.write_table(source, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    table = read_table(tmp_path / "in.parquet")
    assert table.frame["until"].dt.year.tolist() == [9999, 1]
    copy_columns(table, ["until"], tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet") == source


ARFF = """% Pets
@RELATION my pets
@ATTRIBUTE\t'body size'\tINTEGER
@attribute grade{1, 2} % two grades
@attribute born date "yyyy-MM-dd"
@attribute name string
@data
"""


@pytest.mark.parametrize(
    "rows",
    [
        "1.5, 2, 2024-01-31, 'Zoë, Jr'\r\n% remark\r\n0,1,2024-02-01,?,\r\n",
        "{0 1.5, 1 2, 2 2024-01-31, 3 'Zoë, Jr'}\n{2 2024-02-01, 3 ?}\n",
        "1.5\t2 2024-01-31\t'Zoë, Jr' % remark\n0,1,2024-02-01,?,{2}\n",
        "{0 1.5 1 2 2 2024-01-31 3 'Zoë, Jr'}, {0.5}\n{2 2024-02-01, 3 ?} % remark\n",
    ],
)
def test_arff(rows):
    assert read_table((ARFF + rows).encode()).frame.fillna({"name": ""}).to_dict("list") == {
        "body size": [1.5, 0],
        "grade": ["2", "1"],
        "born": [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")],
        "name": ["Zoë, Jr", ""],
    }


def test_arff_keeps_every_digit_and_follows_its_date_format():
    head = "@relation r\n@attribute n integer\n@attribute t date 'dd-MM-yyyy'\n@attribute y {p q}\n"
    frame = read_table(f"{head}@data\n{2**53 + 1},01-02-2015,q\n".encode()).frame
    assert frame.iloc[0].tolist() == [2**53 + 1, pd.Timestamp("2015-02-01"), "q"]


def test_large_libsvm_files_stay_sparse(monkeypatch, tmp_path):
    monkeypatch.setattr(libsvm, "_MOST_DENSE_CELLS", 10)
    table = read_table(b"1 2:0.5\n0 40:2\n")
    assert set(table.frame.dtypes[1:]) == {pd.SparseDtype(float, 0)}
    new = read_table(b"0 2:3\n", like=table.schema.only(["feature 2", "feature 40"]))
    assert new.frame.to_numpy().tolist() == [[3, 0]]
    copy_columns(table, ["label", "feature 40"], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "label,feature 40\n1,0.0\n0,2.0\n"


def test_libsvm():
    frame = read_table(bz2.compress(b"# pets\n-1\n+1 1:0.5 3:-2e1 # first\n-1 2:7\n")).frame
    assert list(frame) == ["label", "feature 1", "feature 2", "feature 3"]
    assert frame.to_numpy().tolist() == [[-1, 0, 0, 0], [1, 0.5, 0, -20], [-1, 0, 7, 0]]
    assert list(read_table(b"2 qid:7 0:1\n").frame) == ["label", "qid", "feature 0"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FRAME.to_json(orient="records").encode(), "starts with .*read from CSV"),
        (FRAME.to_html().encode(), "starts with '<table"),
        (written(FRAME.to_stata), "another format"),
        (written(FRAME.to_feather), "another format"),
        (pickle.dumps(FRAME), "another format"),
        (written(lambda file: np.save(file, np.eye(2))), "another format"),
        (gzip.compress(b"X\n\0\0\0\3\xfe"), "another format"),
        ((ARFF + "1,3%,?,?\n").encode(), "line 8: .* does not declare"),
        (b"1 3:1 2:1\n", "not sound libsvm"),
        (b"1 2000000000:1\n", "more than 1,000,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_named(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


@pytest.mark.parametrize(
    "data",
    [
        b"1 5000:1\n" * 100,
        (ARFF + "{}\n" * 10_000).encode(),
        gzip.compress(b"x\n" + b"1\n" * 10**6),
        zipped({"t.csv": b"x\n" + b"1\n" * 10**6}),
    ],
    ids=["libsvm", "ARFF", "gzip", "zip"],
)
def test_small_files_of_large_tables_are_refused(monkeypatch, data):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 10**6)
    monkeypatch.setattr(unpacking, "_FAIR_SAMPLE", 1000)
    with pytest.raises(InputError, match="memory"):
        read_table(data)


def test_a_stray_cell_refuses_only_its_own_sheet():
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Clean")):
        sheet.append(["a", "b"])
        sheet.append([1, 2])
    book.active["XFD1048576"] = "x"
    book["Clean"]["XFD1048576"].number_format = "0.0"
    with pytest.raises(InputError, match="extends to XFD1048576"):
        read_table(data := written(book.save))
    assert read_table(data, sheet="Clean").frame.shape == (1, 2)


def test_formulas_with_no_stored_value_are_noted():
    def notes(value):
        with xlsxwriter.Workbook(data := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["a", 1, 2])
            sheet.write(0, 1, "b")
            for row in (1, 2):
                sheet.write_formula(row, 1, "=1+1", value=value)
        return " ".join(note.message for note in read_table(data.getvalue()).notes)

    assert notes(2) == ""
    assert "2 formulas with no stored value" in notes("")
    assert "2 formulas with 0 as the stored value" in notes(0)


def test_frames_of_other_libraries():
    polars, dask = pytest.importorskip("polars"), pytest.importorskip("dask.dataframe")
    coded = polars.from_pandas(FRAME).cast({"label": polars.Categorical})
    for frame in (pa.table(FRAME), coded, coded.lazy(), dask.from_pandas(FRAME, 2)):
        read = table_from_frame(frame).frame
        assert read.to_dict("list") == FRAME.to_dict("list")
        assert read["size"].dtype == float


def test_integers_of_128_bits_are_numbers():
    polars = pytest.importorskip("polars", minversion="2")  # 1.30 cannot write them to Parquet.
    wide = polars.DataFrame(
        {"a": [2**60 + 1], "b": [-(2**100)]}, dict.fromkeys("ab", polars.Int128)
    )
    file = written(wide.write_parquet)
    for table in table_from_frame(wide), read_table(file), read_table(zipped({"a.parquet": file})):
        assert table.frame.to_dict("list") == {"a": [2**60 + 1], "b": [-(2.0**100)]}
