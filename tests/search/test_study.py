import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import optuna
import pytest
import torch
from optuna.storages.journal import JournalFileBackend, JournalStorage

import infolens as il
from infolens.data.splits import Split
from infolens.kinds.image.loading import image_set_from_arrays
from infolens.networks.training import DivergedError
from infolens.report.page import page_html
from infolens.report.study.document import study_document
from infolens.studies.ranking import candidates
from infolens.studies.search import trial as trial_module
from infolens.studies.search.model_files import read_model, save_model
from infolens.studies.search.study.journal import Journal
from tests.search.studies import image_set, journal_lines, outcomes, pictures, search


@pytest.fixture
def copy(undisturbed, tmp_path):
    return shutil.copytree(undisturbed.folder, tmp_path / "copy")


def test_extending_a_study_gives_what_one_long_run_would(undisturbed, tmp_path):
    for trials in (3, 12, 18):
        result = search(tmp_path, trials)
        assert len(journal_lines(tmp_path)) == trials
    assert outcomes(result) == outcomes(undisturbed)
    assert outcomes(search(tmp_path, 2)) == outcomes(undisturbed)


def test_optuna_opens_the_trials(undisturbed):
    storage = JournalStorage(JournalFileBackend(str(undisturbed.folder / "trials.log")))
    study = optuna.load_study(study_name="rgb/dense", storage=storage)
    best = undisturbed.winners[0].trial
    assert (study.best_value, study.best_params) == (best.validation_loss, best.parameters)


def test_only_the_best_model_is_kept(undisturbed):
    assert list((undisturbed.folder / "models").iterdir()) == list(undisturbed.table.model)
    assert undisturbed.table.validation_loss[0] == undisturbed.trials.validation_loss.min()


def test_progress_tells_the_best_so_far(copy, undisturbed):
    heard = []
    search(copy, 19, progress=lambda *event: heard.append(event))
    bits = undisturbed.table.validation_loss[0] / np.log(2)
    best = f"best so far: rgb, dense, loss {bits:.3f} (bits)"
    assert heard[0] == ("Searching", 18, 19, best)
    assert heard[-1][:3] == ("Searching", 19, 19)


def other_data(**changes):
    return {"data": replace(image_set(), **changes)}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"random_state": 1}, "other settings: seed 0, now 1"),
        ({"sampler": "tpe"}, "sampler gp-hedge, now tpe"),
        ({"top": 1}, "top not set, now 1"),
        ({"families": ["dense", "conv"]}, "families dense, now conv, dense"),
        ({"representations": ["dct"]}, "representations rgb, now dct"),
        (other_data(images=255 - image_set().images), "other data: the pixels changed"),
        (other_data(target=image_set().target.take(np.arange(60) - 1)), "the labels changed"),
        (other_data(groups=np.arange(60) // 2), "the groups changed"),
        ({"data": image_set_from_arrays(*pictures(side=5))}, "60 of 4x4x3, now 60 of 5x5x3"),
    ],
)
def test_other_data_or_settings_are_refused_with_the_reason(copy, change, reason):
    with pytest.raises(il.InputError, match=reason):
        search(copy, 19, **change)
    assert len(journal_lines(copy)) == 18


def test_a_study_keeps_its_split_when_the_images_would_be_split_otherwise(tmp_path, undisturbed):
    search(tmp_path, 1)
    resumed = search(tmp_path, 2, **other_data(split=Split(*np.split(np.arange(60), 3))))
    assert outcomes(resumed) == outcomes(undisturbed)[:2]
    assert resumed.guess_loss == undisturbed.guess_loss
    assert any("kept from the study's first run" in note.message for note in resumed.notes)


def test_images_that_are_left_out_of_the_split_stay_out_on_resuming(tmp_path):
    split = Split(np.arange(30), np.arange(30, 40), np.arange(40, 55))
    begun = search(tmp_path, 1, **other_data(split=split))
    assert json.loads((tmp_path / "study.json").read_text())["split"].endswith("233333")
    assert search(tmp_path, 1).guess_loss == begun.guess_loss


def test_a_study_of_the_top_candidates_outlives_a_change_of_the_built_in_ones(
    tmp_path, monkeypatch
):
    for built_in in (("rgb", "dct"), ("rgb", "dct", "ycbcr")):
        monkeypatch.setattr(candidates, "DEFAULT_CANDIDATES", built_in)
        result = search(tmp_path, 1, representations=None, top=1)
        assert any("best 1 of 2 candidates" in note.message for note in result.notes)


@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        ("study.json", '{"format": 2}', "format 2.*Upgrade"),
        ("study.json", '{"format": 1', "damaged"),
        ("trials.log", "nonsense\nand more\n", "Cannot read the trials"),
    ],
)
def test_a_newer_or_damaged_study_is_refused(copy, file, text, reason):
    (copy / file).write_text(text)
    with pytest.raises(il.InputError, match=reason):
        search(copy, 18)
    assert (copy / file).read_text() == text


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").touch()
    for folder, reason in [(tmp_path, "other files"), (tmp_path / "thesis.txt", "Cannot keep")]:
        with pytest.raises(il.InputError, match=reason):
            search(folder, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_half_a_line_in_the_journal_costs_that_trial_alone(copy, undisturbed):
    (copy / "trials.log").write_bytes((copy / "trials.log").read_bytes()[:-40])
    assert outcomes(search(copy, 18)) == outcomes(undisturbed)
    assert len(journal_lines(copy)) == 18


@pytest.mark.parametrize("recorded", [False, True])
def test_stopping_between_the_model_and_its_record_is_harmless(tmp_path, monkeypatch, recorded):
    append = Journal.append

    def interrupted(journal, trial):
        if recorded:
            append(journal, trial)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "append", interrupted)
        with pytest.raises(KeyboardInterrupt):
            search(tmp_path, 1)
    assert search(tmp_path, 1).table.test_loss[0] == il.load_model(tmp_path).test_loss


def fail_first(monkeypatch, *errors):
    """Let the next trainings raise these errors, one each."""
    remaining, run_experiment = list(errors), trial_module.run_experiment

    def unreliable(*arguments):
        if remaining:
            raise remaining.pop(0)
        return run_experiment(*arguments)

    monkeypatch.setattr(trial_module, "run_experiment", unreliable)


def test_failed_trials_get_the_penalty_and_a_diverged_one_keeps_it(tmp_path, monkeypatch):
    fail_first(monkeypatch, MemoryError("no room\nat all"), DivergedError("the loss was NaN"))
    result = search(tmp_path, 11)
    failed = result.trials.dropna(subset="failure")
    assert list(failed.failure) == ["MemoryError: no room", "it diverged: the loss was NaN"]
    assert list(failed.validation_loss) == pytest.approx([10 * math.log(3)] * 2)
    assert len(result.trials) == 11
    assert [note.kind for note in result.notes].count("failed-trials") == 2
    assert list(search(tmp_path, 11).trials.dropna(subset="failure").number) == [1]


def test_a_passing_lack_of_memory_leaves_no_trace_after_resuming(
    tmp_path, monkeypatch, undisturbed
):
    fail_first(monkeypatch, *[torch.OutOfMemoryError("CUDA out of memory.")] * 11)
    with pytest.raises(il.InputError, match=r"All 11 trials .* out of memory.*tries them again"):
        search(tmp_path, 11)
    assert outcomes(search(tmp_path, 11)) == outcomes(undisturbed)[:11]
    lines = journal_lines(tmp_path)
    assert outcomes(search(tmp_path, 11)) == outcomes(undisturbed)[:11]
    assert journal_lines(tmp_path) == lines


def test_models_follow_a_journal_that_is_cut_back_past_its_best_trial(copy, undisturbed):
    kept = undisturbed.winners[0].trial.number
    assert kept > 0
    text = (copy / "trials.log").read_text()
    (copy / "trials.log").write_text(text[: text.index(journal_lines(copy)[kept])])
    with pytest.raises(il.InputError, match="has lost the trial"):
        il.load_model(copy)

    result = search(copy, 1)
    assert outcomes(result) == outcomes(undisturbed)[:kept]
    assert [note.kind for note in result.notes].count("repaired-models") == 2
    assert list((copy / "models").iterdir()) == list(result.table.model)
    assert il.load_model(copy).validation_loss == result.trials.validation_loss.min()


def test_a_best_model_that_the_journal_lacks_gives_way_to_one_that_it_has(copy, undisturbed):
    stranger = Path(__file__).parent / "study-format-1" / "best-model.npz"
    save_model(
        replace(read_model(stranger), validation_loss=-1.0),
        copy / "best-model.npz",
    )
    with pytest.warns(il.InfolensWarning, match="has lost the trial"):
        assert il.load_model(copy).test_loss == undisturbed.winners[0].trial.test_loss
    (copy / "trials.log").unlink()
    assert il.load_model(copy).validation_loss == -1


def test_the_test_rows_steer_nothing(tmp_path):
    data = image_set()
    images, labels = data.images.copy(), data.target.values.copy()
    images[data.split.test], labels[data.split.test] = 255, 0
    spoilt = replace(data, images=images, target=replace(data.target, values=labels))
    options = {"representations": ["rgb", "dct", "ycbcr"], "top": 1}
    a, b = (
        search(tmp_path / "a", 11, data, **options),
        search(tmp_path / "b", 11, spoilt, **options),
    )
    assert outcomes(a) == outcomes(b)
    assert a.winners[0].score == b.winners[0].score
    assert a.table.test_loss[0] != b.table.test_loss[0]
    scores = json.loads((tmp_path / "a" / "study.json").read_text())["scores"]
    assert set(a.trials.name) == {max(scores, key=lambda score: score["information"])["name"]}


def test_a_study_of_format_1_still_resumes(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "study-format-1", tmp_path / "study")
    images, labels = pictures()
    assert (il.load_model(folder).predict(images) == labels).mean() > 0.9
    before = journal_lines(folder)
    assert len(search(folder, 3).finished) == 3
    assert journal_lines(folder)[:2] == before


def test_a_study_of_format_1_gets_sizes_and_the_metrics_of_its_models(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "study-format-1", tmp_path / "study")
    result = search(folder, 2)
    best, other = result.finished
    assert best.metrics["accuracy"]["value"] > 0.9
    assert other.metrics is None
    assert other.parameter_count > other.multiplications > 0
    assert "Loss against size" in page_html(study_document(result))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"trials": 0}, "`trials` must be a whole number"),
        ({"top": 0.5}, "`top` must be a whole number"),
        ({"families": "resnets"}, "Did you mean 'resnet'"),
        ({"families": []}, "at least one family"),
        ({"representations": ["rbg"]}, "Unknown representation"),
        ({"sampler": "hedge"}, "Did you mean 'gp-hedge'"),
        ({"n_jobs": 0}, "Cannot run 0 workers"),
        ({"device": "abacus"}, "cannot use the device"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, reason):
    with pytest.raises(il.InputError, match=reason):
        search(tmp_path / "study", **{"trials": 1} | options)
    assert not (tmp_path / "study").exists()
