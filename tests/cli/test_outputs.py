"""No output replaces a file that the command reads, or another output."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from infolens.api.loading import load
from infolens.cli.app import app
from infolens.core.files import guarding_inputs
from tests.datasets.images.test_parquet import write_shard
from tests.datasets.pictures import class_of, csv, flat_folder, write_folder, write_zip

LABELS = csv("id,kind", [f"{n:03},{class_of(n)}" for n in range(40)])
ISSUES = csv("example,kind,other,detail", [f"images/{n:03}.png,copy,," for n in range(40)])


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(Path("set"), flat_folder() | {"labels.csv": LABELS})
    others = {"sample_submission.csv": LABELS, "names.csv": csv("code,name", ["a,cat", "b,dog"])}
    write_folder(Path("contest"), flat_folder() | {"train.csv": LABELS} | others)
    write_zip(Path("set"), flat_folder() | {"labels.csv": LABELS})
    write_shard(Path("shards/train.parquet"), range(40))
    frame = pd.DataFrame({"a": np.arange(40.0), "y": np.arange(40) % 2})
    write_folder(Path("download"), {"data.csv": frame.to_csv(index=False).encode()})
    write_folder(Path("parts"), {f"p{n}.parquet": frame.to_parquet() for n in range(2)})
    Path("soft.csv").symlink_to("set/labels.csv")
    Path("hard.csv").hardlink_to("set/labels.csv")
    Path("dangling.csv").symlink_to("new.csv")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "analyze set --issues set/labels.csv",
        "analyze set --issues set/images/../labels.csv",
        "analyze set --hard-examples soft.csv",
        "analyze set --hard-examples hard.csv",
        "analyze set --out set/images/007.png",
        "analyze contest --issues contest/train.csv",
        "analyze contest --issues contest/names.csv",
        "analyze contest --issues contest/sample_submission.csv",
        "analyze contest --labels train.csv --issues contest/train.csv",
        "analyze set.zip --labels hard.csv --issues soft.csv",
        "budget set.zip --out set.zip",
        "analyze shards --issues shards/train.parquet",
        "select download --out download/data.csv",
        "project parts --out parts/p1.parquet",
        "analyze download --issues new.csv --hard-examples download/../new.csv",
        "analyze download --issues new.csv --out dangling.csv",
    ],
)
def test_nothing_is_lost(line):
    before = contents()
    result = CliRunner().invoke(app, line.split())
    assert result.exit_code != 0
    assert ("Two outputs" if "new.csv" in line else "never overwritten") in result.output
    assert contents() == before


@pytest.mark.parametrize("folder", ["set", "contest", "download"])
@pytest.mark.parametrize("issues", [ISSUES, ISSUES.splitlines()[0]])
def test_the_outputs_of_an_earlier_run_are_no_inputs(folder, issues):
    write_folder(Path(folder), {"report.html": b"<html>", "issues.csv": issues})
    with guarding_inputs(f"{folder}/report.html", f"{folder}/issues.csv"):
        assert load(folder).name == folder
