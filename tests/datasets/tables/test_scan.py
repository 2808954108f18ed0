"""Long tables, with the limits lowered so that 12,000 rows are long and 1,000 are the sample."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from typer.testing import CliRunner

from infolens import InfolensWarning, InputError, analyze
from infolens.api.loading import ReadingOptions, load
from infolens.cli.app import app
from infolens.data import limits
from infolens.data.scan import plan
from infolens.data.tables import cells, parquet, text
from infolens.data.tables.copying import copy_columns
from infolens.data.tables.reading import read_table
from infolens.data.tables.writing import write_table

ROWS, SIZE = 12_000, 1000
RNG, AT = np.random.default_rng(0), np.arange(ROWS)
X = RNG.normal(size=ROWS).round(4)
FRAME = pd.DataFrame(
    {
        "x": X,
        "noise": RNG.integers(5, size=ROWS),
        "day": np.datetime64("2020-01-01", "us") + (AT // 12).astype("m8[D]"),
        "label": np.where(X + RNG.normal(size=ROWS) > 0.7, "yes", "no"),
    }
)


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(plan, "_SAMPLE_ROWS", SIZE)
    monkeypatch.setattr(plan, "_WHOLE_CELLS", 10_000)
    monkeypatch.setattr(text, "_HEAD_CHARACTERS", 5000)
    monkeypatch.setattr(text, "_batch_characters", lambda head: 50_000)
    monkeypatch.setattr(cells, "BATCH_BYTES", 100_000)
    monkeypatch.setattr(parquet, "_FEWEST_ROWS", 2000)


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="long.csv"):
        write_table(frame, tmp_path / name)
        return tmp_path / name

    return save


def sampled(source, **options):
    return load(source, least_rows=0, **options)


def shares(data):
    sizes = np.array(data.labels.class_sizes())
    return dict(zip(data.labels.classes, sizes / sizes.sum(), strict=True))


def as_dask(frame):
    return pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=6)


def panel(entities, name="patient"):
    """Sorted by time, so that no batch repeats an entity."""
    codes, traits = AT % entities, np.random.default_rng(1).normal(size=(3, entities)).round(3)
    label = np.where(traits[0] > 0, "yes", "no")[codes]
    fixed = {"height": traits[1][codes], "weight": traits[2][codes]}
    return pd.DataFrame({name: codes * 7, "x": X, **fixed, "label": label})


@pytest.mark.parametrize("name", ["long.csv", "long.tsv.gz", "long.parquet", "dask"])
def test_the_sample_has_the_rows_that_it_names_in_proportion_and_over_all_the_time(saved, name):
    data = sampled(as_dask(FRAME) if name == "dask" else saved(FRAME, name))
    expected = FRAME.iloc[data.examples - 1].reset_index(drop=True)
    pd.testing.assert_frame_equal(data.table.frame, expected)
    assert (len(data), data.scan.labelled, data.labels.weights) == (SIZE, ROWS, None)
    assert shares(data)["yes"] == pytest.approx((FRAME["label"] == "yes").mean(), abs=0.5 / SIZE)
    assert np.histogram(data.examples, 10, (0, ROWS))[0].min() > 0.7 * SIZE / 10
    assert "1,000 of its 12,000 rows" in data.notes[0].message


def test_the_seed_decides_the_sample_and_the_format_does_not(saved):
    first, second = (sampled(saved(FRAME, name)).examples for name in ("a.csv", "a.parquet"))
    assert first.tolist() == second.tolist()
    assert len(set(first) & set(sampled(saved(FRAME), random_state=1).examples)) < SIZE / 5


def test_short_tables_are_read_whole(saved):
    for source in (saved(FRAME[:2000]), as_dask(FRAME[:2000])):
        assert sampled(source).scan is None
    pd.testing.assert_frame_equal(load(saved(FRAME), least_rows=ROWS).table.frame, FRAME)


@pytest.mark.parametrize("on_dask", [False, True])
def test_rare_classes_are_kept_and_weighted_back(saved, on_dask):
    label = FRAME["label"].mask(AT >= ROWS - 30, "late").mask(AT % 50 == 0, "None")
    frame = FRAME.assign(label=label.mask(AT % 3 == 1))
    data = sampled(as_dask(frame) if on_dask else saved(frame))
    assert data.labels.counts()["late"] == (frame["label"] == "late").sum()
    assert shares(data) == pytest.approx(frame["label"].value_counts(normalize=True).to_dict())
    assert "dropped 4,000 rows with no target" in [note.message for note in data.notes]


@pytest.mark.parametrize("values", [X, (X * 20).round().clip(0) * 3], ids=["distinct", "few"])
def test_numbers_are_sampled_evenly_among_the_labelled_rows(saved, values):
    data = sampled(saved(FRAME.assign(label=np.where(AT % 4, np.nan, values))))
    assert (len(data), data.scan.labelled, data.labels.weights) == (SIZE, ROWS / 4, None)


@pytest.mark.parametrize(
    ("name", "group", "on_dask"),
    [("code", "code", False), ("patient", None, False), ("k", None, False), ("k", None, True)],
)
def test_entities_stay_whole(saved, name, group, on_dask):
    frame = panel(3000, name)
    data = sampled(as_dask(frame) if on_dask else saved(frame), group=group)
    assert set(data.table.frame[name].value_counts()) == {4}
    assert len(data) == pytest.approx(SIZE, rel=0.2)
    assert shares(data)["yes"] == pytest.approx((frame["label"] == "yes").mean())


def test_no_entity_gives_a_rare_class_away(saved):
    """Whole entities, and the rare rows of all the others, would make a new ID a sure sign."""
    is_rare = np.random.default_rng(2).random(ROWS) < 0.01
    data = sampled(saved(panel(1000).assign(label=is_rare)), group="patient")
    frame = data.table.frame
    fellows = frame.groupby("patient")["label"].transform("size").groupby(frame["label"]).mean()
    assert fellows[True] == pytest.approx(fellows[False], rel=0.2)


def test_entities_that_a_rare_class_thins_still_split_the_folds(saved):
    frame = panel(6000).assign(label=(X > 2.3))
    analysis = analyze(saved(frame), effort="minimal", progress=False)
    with pytest.warns(InfolensWarning, match="has every row"):
        assert analysis.split.groupby(frame["patient"])["split"].nunique().max() == 1


def test_a_huge_entity_is_thinned_and_keeps_its_share(saved):
    frame = panel(3000).assign(patient=lambda frame: frame["patient"].mask(AT % 3 == 0, -1))
    sizes = sampled(saved(frame), group="patient").table.frame["patient"].value_counts()
    assert sizes[-1] == pytest.approx(SIZE / 3, rel=0.2)
    assert set(sizes.drop(-1)) == {4}


def test_the_copies_of_a_row_stay_together(saved):
    frame = FRAME.assign(x=RNG.normal(size=ROWS)).iloc[AT % 9000].assign(row_id=AT)
    copies = sampled(saved(frame)).inputs.duplicated(["x", "noise", "day"])
    assert copies.mean() == pytest.approx(3000 / ROWS, abs=0.05)


def late(usual, odd):
    return pd.Series(usual, dtype=object).astype(str).mask(AT == ROWS - 777, odd)


AWKWARD = pd.DataFrame(
    {
        "decimals": late(AT % 90, "2.5"),
        "missing": late(AT % 90, ""),
        "marked": late(X, "n/a"),
        "codes": late(AT % 90, "007"),
        "words": late(AT % 5, "many"),
        "stray": late(X, "ND"),
        "units": late(AT % 90, "5 kg"),
        "long": late(AT % 90, "12345678901234567890"),
        "truth": late(AT % 2 == 0, "maybe"),
        "dates": late(FRAME["day"].dt.date, "soon"),
        "days": FRAME["day"].dt.strftime("%d/%m/%Y"),
        "created": late(1_600_000_000 + 977 * AT, ""),
        "filled": late([""] * ROWS, "x"),
        "lines": late(['a "b",\nc'] * ROWS, "NA"),
        "label": FRAME["label"],
    }
)


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_one_cell_far_down_types_the_sample_as_it_does_the_whole_table(tmp_path, marks):
    frame = AWKWARD.apply(lambda column: column.str.replace(".", marks[1]))
    frame.to_csv(path := tmp_path / "long.csv", sep=marks[0], index=False)
    whole, table = read_table(path), sampled(path).table
    assert ROWS - 777 not in table.positions
    expected = whole.frame.iloc[table.positions].reset_index(drop=True)
    pd.testing.assert_frame_equal(table.frame, expected)
    told = [str(note).replace("at least ", "") for note in table.notes[1:]]
    assert [note for note in told if "Unix" not in note] == [
        str(note) for note in whole.notes if "Unix" not in note.message
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_every_row_is_copied_as_from_the_whole_table(saved, tmp_path, name):
    path, out = saved(AWKWARD), tmp_path / name
    copies = []
    for table in (sampled(path).table, read_table(path)):
        copy_columns(table, list(AWKWARD), out)
        copies.append(out.read_bytes() if name == "out.csv" else pd.read_parquet(out))
    if name == "out.csv":
        assert copies == [path.read_bytes()] * 2
    else:
        pd.testing.assert_frame_equal(*copies)


def test_columns_without_names_count_if_any_row_fills_them(tmp_path):
    frame = FRAME.assign(late=late([""] * ROWS, "x"), never="")
    frame.to_csv(path := tmp_path / "long.csv", index=False, header=False)
    table = sampled(path, target=4, reading=ReadingOptions(no_header=True)).table
    assert list(table.frame) == list(read_table(path, no_header=True).frame)


def test_text_views_bytes_and_empty_partitions_pass(saved):
    pytest.importorskip("pyarrow", minversion="21")  # 17 cannot write views to Parquet.
    odd = {"view": pa.array(AT.astype(str).tolist(), pa.string_view()), "bytes": [b"\xff"] * ROWS}
    table = pa.table({**FRAME.to_dict("series"), **odd})
    assert list(sampled(saved(table, "long.parquet")).inputs) == ["x", "noise", "day", "view"]
    later = as_dask(FRAME).query("day > '2021'")
    assert sampled(later).scan.labelled == (FRAME["day"] > "2021").sum()


def test_a_declared_kind_reads_the_cells_of_the_sample(saved):
    data = sampled(saved(FRAME), kinds={"x": "category"})
    assert data.inputs["x"].tolist() == X[data.examples - 1].astype(str).tolist()


def test_parts_may_have_a_header_alone(tmp_path):
    for at, rows in enumerate([FRAME[:0], FRAME[:50], FRAME[:0], FRAME[50:], FRAME[:0]]):
        write_table(rows, tmp_path / f"part-{at}.csv")
    assert sampled(tmp_path).scan.labelled == len(read_table(tmp_path).frame) == ROWS
    for at in (1, 3):
        (tmp_path / f"part-{at}.csv").unlink()
    with pytest.raises(InputError, match="a header and no rows"):
        read_table(tmp_path)


def test_a_wrong_target_is_refused(saved):
    with pytest.raises(InputError, match="Did you mean 'label'"):
        sampled(saved(FRAME), target="lable")


@pytest.mark.parametrize("on_dask", [False, True])
def test_an_analysis_finds_the_entities_and_speaks_of_the_whole_table(saved, monkeypatch, on_dask):
    frame = panel(2000)
    source = as_dask(frame) if on_dask else saved(frame)
    analysis = analyze(source, effort="minimal", hard_examples=True, progress=False)
    assert "repeated-entities" in [warning.kind for warning in analysis.warnings]
    assert json.loads(analysis.to_json())["task"]["samples"] == ROWS
    examples = analysis.examples
    told = {note.subject: note.message for note in analysis.notes}
    assert f"sample of {len(examples):,} of the 12,000" in told["hard examples"]
    assert frame["label"].iloc[examples["row"]].tolist() == examples["label"].tolist()
    with pytest.warns(InfolensWarning, match="has every row"):
        split = analysis.split
    assert split["example"].tolist() == (AT + 1).tolist()
    assert split.groupby(frame["patient"])["split"].nunique().max() == 1
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 10**5)
    with pytest.warns(InfolensWarning, match="only the .* sampled rows"):
        assert len(analysis.split) < 2 * SIZE


@pytest.mark.parametrize(
    ("command", "columns"),
    [(["select", "--method", "mi", "-k", "1"], ["x"]), (["project", "--dims", "1"], ["feature_1"])],
)
def test_commands_write_every_row(saved, tmp_path, command, columns):
    path, out = saved(FRAME.drop(columns="day"), "long.parquet"), tmp_path / "out.csv"
    result = CliRunner().invoke(app, [*command, str(path), "--out", str(out)])
    assert "sampled to 1,000" in result.output
    written = pd.read_csv(out)
    assert list(written) == [*columns, "label"]
    assert written["label"].tolist() == FRAME["label"].tolist()
    assert abs(written[columns[0]].corr(FRAME["x"])) > 0.9
