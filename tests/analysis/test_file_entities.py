from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from infolens.analysis.split.candidates import Candidates
from infolens.analysis.split.files import FileCandidates
from infolens.analysis.split.search import choose_split
from infolens.data.dataset import Dataset
from infolens.data.files.entities import file_groupings
from infolens.targets.reading import make_target
from tests.analysed import analysed, json_of
from tests.datasets.pictures import encoded, write_folder
from tests.photographs import photographs

ENTITY, SHOT = np.divmod(np.arange(96), 4)
LABELS = np.array(["cat", "dog"])[ENTITY % 2]
EDITS = ["", "_flip", "_rot_90", "_aug3"]
QUICKLY = {"score": "omi", "representations": ["rgb"], "size": 8}


def names(pattern):
    return [
        pattern.format(
            label=label, e=e, shot=shot, edit=EDITS[shot], n=n, in_class=e // 2 * 4 + shot
        )
        for n, (label, e, shot) in enumerate(zip(LABELS, ENTITY, SHOT, strict=True))
    ]


def files(pattern="{n}.wav", **fields):
    target = make_target(LABELS, None)
    return Dataset.of_contents("set", "audio", names(pattern), [], target=target, **fields)


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/clip{e}/{shot}.jpg",
        "{label}/clip{e}_frame00{shot}.jpg",
        "{label}/IMG_{e}{edit}.jpg",
        "{label}/my_best_holiday_photo_{e}{edit}.jpg",
        "{label}/leaf{e}_jpg.rf.{n:032x}.jpg",
        "{label}_speaker{e}_{shot}.wav",
    ],
)
def test_entities_are_read_from_folders_and_stems(pattern):
    (grouping,) = file_groupings(files(pattern))
    np.testing.assert_array_equal(grouping.codes, ENTITY)


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/{in_class:04}.png",
        "{label}.{in_class}.jpg",
        "{label}/IMG_{n}.jpg",
        "images/{label}_photo_{n}.jpg",
    ],
)
def test_the_class_and_a_running_number_are_no_entities(pattern):
    assert not file_groupings(files(pattern))


def test_only_a_column_that_names_a_source_is_surely_an_entity():
    others = pd.DataFrame(
        {
            "person": ENTITY,
            "pose": SHOT,
            "pan": 15 * (np.arange(96) % 13),
            "weight": ENTITY // 2 / 7,
            "breed": [f"breed {entity % 12}" for entity in ENTITY],
        }
    )
    found = {each.name: each.certain for each in file_groupings(files(others=others))}
    assert found == {"person": True, "breed": False}


def test_entities_that_a_given_split_keeps_apart_are_not_tried():
    data, rows = files("{label}/clip{e}/{shot}.jpg"), np.arange(96)
    for held_out, expected in ((ENTITY > 17, 0), (SHOT == 3, 1)):
        parted = replace(data, parts=np.where(held_out, "val", "train"))
        assert len(FileCandidates(parted, rows, {"group"}).groupings) == expected


def test_a_named_entity_stays_whole_where_the_trial_learns_nothing():
    data = files(others=pd.DataFrame({"person": ENTITY}))
    groupings = FileCandidates(data, np.arange(96), {"group"}).groupings
    for confidence, kind in ((0.5, "grouped"), (0.9, "random")):
        chances = np.log(np.where(np.eye(2)[ENTITY % 2], confidence, 1 - confidence))
        offered = Candidates(data.labels, lambda fold, p=chances: p[fold.held_out], None, groupings)
        split = choose_split(data, offered, "clip", 0)
        assert (split.kind, list(split.audit.warnings)) == (kind, [])


def test_frames_of_clips_with_arbitrary_classes_are_split_by_clip(tmp_path):
    scenes = photographs(24, 24)
    frames = [scenes[e, 4:20, shot : shot + 16] for e, shot in zip(ENTITY, SHOT, strict=True)]
    paths = names("{label}/clip{e}/{shot}.png")
    stored = (encoded(Image.fromarray(frame)) for frame in frames)
    folder = write_folder(tmp_path, dict(zip(paths, stored, strict=True)))
    analysis = analysed(folder, **QUICKLY)
    split = json_of(analysis)["task"]["split"]
    assert split == {"kind": "grouped", "column": "folder", "inferred": True}
    assert "repeated-entities" in [warning.kind for warning in analysis.warnings]
    members = analysis._findings.membership
    clips = [name.split("/")[1] for name in members.examples]
    np.testing.assert_array_equal(pd.factorize(members.groups)[0], pd.factorize(np.array(clips))[0])
    assert json_of(analysed(folder, group="none", **QUICKLY))["task"]["split"]["kind"] == "random"


def test_images_run_forward_where_a_date_of_the_label_file_shows_drift(tmp_path):
    day, bright = np.arange(300), np.random.default_rng(0).integers(2, size=300)
    images = photographs(300, 8) // 2 + np.uint8(100 * bright)[:, None, None, None]
    table = pd.DataFrame({"file": [f"{n}.png" for n in day], "label": bright ^ (day >= 150)})
    table["taken"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(4 * day, "D")
    stored = {f"{n}.png": encoded(Image.fromarray(image)) for n, image in enumerate(images)}
    folder = write_folder(tmp_path, stored | {"labels.csv": table.to_csv(index=False).encode()})
    analysis = analysed(folder, "label", **QUICKLY)
    assert json_of(analysis)["task"]["split"]["kind"] == "forward"
    assert any("running forward" in note.message for note in analysis.notes)


def test_a_test_image_whose_edit_lies_in_training_is_left_out(tmp_path):
    images = [Image.fromarray(pixels) for pixels in photographs(60, 16)]
    stored = {
        f"{'train' if n < 40 else 'test'}/{LABELS[4 * (n % 2)]}/{n}.png": encoded(image)
        for n, image in enumerate(images)
    }
    stored["train/cat/flip.png"] = encoded(images[50].transpose(Image.Transpose.FLIP_TOP_BOTTOM))
    options = {"families": ["linear"], "representations": ["rgb"], "effort": "minimal", "size": 4}
    issues = analysed(write_folder(tmp_path, stored), **options).issues
    copies = issues[issues["kind"] == "near-duplicates"]
    assert copies[["example", "other"]].to_numpy().tolist() == [
        ["test/cat/50.png", "train/cat/flip.png"]
    ]
