import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import infolens as il
from infolens.cli.app import app
from tests.datasets.pictures import encoded, write_folder
from tests.photographs import photographs
from tests.search.studies import QUICK, pictures


def run(*arguments):
    return CliRunner().invoke(app, ["search", *map(str, arguments)])


def test_the_command_takes_up_the_librarys_study_and_reports_it(tmp_path):
    images, labels = pictures()
    file, study = tmp_path / "<b>&.npz", tmp_path / "study"
    np.savez(file, images=images, labels=labels)
    names = ["rgb", "dct"]
    begun = il.search_architectures(
        images, labels, study=study, trials=1, representations=names, n_jobs=1
    )
    assert len(begun.table) == 6
    assert (study / "report.html").exists()

    flags = [flag for name in names[::-1] for flag in ("--representation", name)]
    report = json.loads(run(file, "--study", study, "--trials", 1, *flags, "--json").stdout)
    assert (report["format"], report["kind"], report["loss_unit"]) == (1, "search", "nats")
    assert [row["test_loss"] for row in report["results"]] == list(begun.table.test_loss)
    assert il.load_model(report["best"]["model"]).test_loss == report["best"]["test_loss"]
    assert [row["family"] for row in report["agreement"]] == ["dense", "conv", "resnet"]

    page = (study / "report.html").read_text(encoding="utf-8")
    for text in ("test loss (bits)", "usable information (bits)", "OMI", "&lt;b&gt;&amp;"):
        assert text in page
    assert "<b>&" not in page


def test_an_example_is_searched_and_shown_in_the_terminal(tmp_path):
    options = ["--size", 8, "--max-samples", 40, "--family", "dense", "--representation", "rgb"]
    result = run("--example", "lanes", "--study", tmp_path, "--trials", 1, "--jobs", 1, *options)
    assert result.exit_code == 0
    assert "as rgb (the pixels as they are), in a dense network" in result.stdout
    assert il.load_model(tmp_path).targets == ("angular velocity",)


def test_a_new_study_keeps_clips_whole_and_a_begun_one_keeps_its_split(tmp_path):
    scenes, (clips, shots) = photographs(24, 24), np.divmod(np.arange(96), 4)
    frames = {
        f"{'ab'[clip % 2]}/clip{clip:02}/{shot}.png": scenes[clip, 4:20, shot : shot + 16]
        for clip, shot in zip(clips, shots, strict=True)
    }
    stored = {name: encoded(Image.fromarray(frame)) for name, frame in frames.items()}
    folder = write_folder(tmp_path / "clips", stored)

    def searched(study, *flags):
        options = ["--size", 8, "--family", "dense", "--representation", "rgb", "--jobs", 1]
        result = run(folder, "--study", tmp_path / study, "--trials", 1, "--json", *options, *flags)
        parts = json.loads((tmp_path / study / "study.json").read_text())["split"]
        is_told = "repeated-entities" in [
            note["kind"] for note in json.loads(result.stdout)["notes"]
        ]
        return all(len(set(parts[at : at + 4])) == 1 for at in range(0, 96, 4)), is_told

    assert searched("new") == searched("new") == (True, True)
    assert searched("begun", "--group", "none") == searched("begun") == (False, False)


def test_a_label_file_is_read_with_the_flag_that_its_error_names(tmp_path):
    for n in range(3):
        Image.new("L", (4, 4), n).save(tmp_path / f"{n}.png")
    (tmp_path / "labels.csv").write_text("file;angle\n0.png;1,234\n1.png;2,345\n2.png;3,456\n")
    arguments = [tmp_path, "--study", tmp_path / "study"]
    assert "--decimal" in run(*arguments).stderr
    assert "Too few images" in run(*arguments, "--decimal", ",", "--delimiter", ";").stderr


def test_yes_or_no_columns_are_searched_as_numbers_and_refused_as_labels(tmp_path):
    images, _ = pictures()
    labels = np.random.default_rng(0).integers(2, size=(60, 3))
    quick = {"study": tmp_path, "trials": 1, "n_jobs": 1, **QUICK}
    with pytest.raises(il.InputError, match=r'multilabel.*task="regression"'):
        il.search_architectures(images, labels, task="multilabel", **quick)
    il.search_architectures(images, labels, task="regression", **quick)
    resumed = il.search_architectures(images, labels, **quick)
    assert resumed.loss_unit == "relative L1"
    assert {"inferred-task", "resumed"} <= {note.kind for note in resumed.notes}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "either a data set or an example"),
        (["photos", "--example", "lanes"], "either a data set or an example"),
        (["--example", "diabetes"], "is a table"),
        (["--example", "digits", "--target", "x"], "--target cannot be set"),
        (
            ["--example", "digits", "--scheduler", " ", "--jobs", 2],
            "--scheduler or --jobs, not both",
        ),
    ],
)
def test_bad_input_exits_with_its_reason(tmp_path, arguments, reason):
    result = run(*arguments, "--study", tmp_path / "study")
    assert result.exit_code == 2
    assert reason in result.stderr
    assert not (tmp_path / "study").exists()
