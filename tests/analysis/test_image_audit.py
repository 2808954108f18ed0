import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image
from scipy.ndimage import gaussian_filter
from scipy.stats import entropy
from sklearn.datasets import load_digits

import infolens as il
from infolens.analysis.checks.images.audit import audit_images
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from infolens.studies.ranking.problems import image_problem
from tests.datasets.pictures import assert_on_one_side, encoded, write_folder
from tests.photographs import EDITS, edited, photographs

CLASSES = np.array(["daisy", "rose", "tulip"])
LABELS = CLASSES[np.arange(150) % 3]
ROSES = np.flatnonzero(LABELS == "rose")


def jpeg(image, **options):
    return encoded(image, "JPEG", **options)


def audit_of(images, labels, **options):
    return audit_images(image_set_from_arrays(images, labels, **options))[1]


def kinds(audit):
    return [warning.kind for warning in audit.warnings]


def marked(images, rows, opacity=0.5, top=25, left=22):
    """Some of the images with a small white logo."""
    logo = opacity * np.random.default_rng(0).integers(2, size=(6, 9, 1))
    images = images.copy()
    place = np.s_[top : top + 6, left : left + 9]
    for row in rows:
        images[row][place] = (1 - logo) * images[row][place] + logo * 255
    return images


def test_sound_images_get_no_warning_and_no_issue():
    audit = audit_of(photographs(150), LABELS)
    assert not audit.warnings
    assert not audit.issues


def test_copies_outside_the_sample_are_found_across_a_given_split(tmp_path):
    images = [Image.fromarray(pixels) for pixels in photographs(80)]
    files = {
        f"{'train' if n < 60 else 'test'}/{LABELS[n]}/{n}.png": encoded(image)
        for n, image in enumerate(images)
    }
    expected = {}
    for n, (how, edit) in enumerate(EDITS.items()):
        copy = f"test/{LABELS[n]}/{how}.jpg"
        files[copy], expected[copy] = jpeg(edit(images[n])), f"train/{LABELS[n]}/{n}.png"
    _, audit, evidence = audit_images(load_images(write_folder(tmp_path, files), max_samples=24))
    assert {issue.example: issue.other for issue in audit.issues} == expected
    assert all(issue.example.split("/")[-1][:-4] in issue.detail for issue in audit.issues)
    assert kinds(audit) == ["near-duplicates"]
    assert "4 held-out images" in audit.warnings[0].message
    _, original, copy = next(pair for pair in evidence.pairs if "resized" in pair[2].file)
    assert (original.picture.shape, copy.picture.shape) == ((32, 32, 3), (20, 20, 3))


@pytest.mark.parametrize(
    "labels", [LABELS[:41], np.arange(41.0) % 3 + 0.5, np.eye(4)[np.arange(41) % 3] + [0, 0, 0, 1]]
)
def test_a_copy_with_another_label_is_a_conflict(labels):
    images = photographs(41)
    images[[39, 40]] = edited(images[0], "re-encoded"), edited(images[2], "re-encoded")
    audit = audit_of(images, labels)
    assert kinds(audit) == ["near-duplicates", "conflicting-labels"]
    conflicts = [issue for issue in audit.issues if issue.kind == "conflicting-labels"]
    assert [(issue.example, issue.other) for issue in conflicts] == [("row 40", "row 2")]


@pytest.mark.parametrize("labels", [["left"] * 20 + ["right"] * 20, np.repeat([-0.5, 0.5], 20)])
def test_a_label_may_change_in_the_mirror(labels):
    images = photographs(20)
    audit = audit_of(np.concatenate([images, images[:, :, ::-1]]), labels)
    assert kinds(audit) == ["near-duplicates"]


def test_copies_across_groups_have_one_count():
    images = photographs(60)
    images[::10] = np.roll(images[1::10], 1, axis=0)  # Each group repeats two of the one before.
    images[2::10] = [edited(image, "brighter") for image in np.roll(images[3::10], 1, axis=0)]
    data = image_set_from_arrays(images, np.arange(60) % 2, groups=np.arange(60) // 10)
    data, audit, evidence = audit_images(data)
    assert audit.warnings[0].message.startswith(f"{evidence.copies} of 60 images")
    [left_out] = (note.message for note in data.notes if note.kind == "dropped-duplicates")
    assert not any(map(str.isdigit, left_out))


def test_copies_within_a_group_are_listed_without_a_warning():
    images = photographs(60)
    images[3] = edited(images[0], "brighter")
    audit = audit_of(images, LABELS[:60], groups=np.arange(60) // 6)
    assert (kinds(audit), len(audit.issues)) == ([], 1)


def test_a_crop_joins_the_side_of_its_original():
    images = photographs(60, 48)
    split = image_set_from_arrays(images, LABELS[:60]).split
    whole, part = split.train[0], split.test[0]
    images[part] = Image.fromarray(images[whole]).crop((8, 2, 46, 40)).resize((48, 48))
    embeddings = np.random.default_rng(0).normal(size=(60, 30))
    embeddings[part] = embeddings[whole] + 0.1
    data = image_set_from_arrays(images, LABELS[:60])
    assert part in image_problem(data).held_out
    data, audit, _ = audit_images(data, embeddings)
    assert audit.issues[0] == (f"row {part}", "near-duplicates", f"row {whole}", "cropped")
    assert (part in data.split.train) == (whole in data.split.train)


def test_flips_and_quarter_turns_are_copies_and_stay_on_one_side():
    images = photographs(24)
    laid = [
        np.rot90(each, turns, (1, 2)) for each in (images, images[:, ::-1]) for turns in range(4)
    ]
    saved = [edited(image, "re-encoded") for image in np.concatenate(laid[1:])]
    shown = np.tile(np.arange(24), 8)
    data, audit, _ = audit_images(image_set_from_arrays([*images, *saved], LABELS[shown]))
    assert [issue.other for issue in audit.issues] == [f"row {row}" for row in shown[24:]]
    assert {issue.detail for issue in audit.issues} == {"turned", "flipped", "mirrored"}
    assert_on_one_side(data.split, shown)


def test_blurred_surfaces_under_the_same_light_are_no_copies():
    rng = np.random.default_rng(0)
    light = gaussian_filter(rng.normal(size=(30, 64, 64)), (0, 30, 7), mode="wrap")
    texture = gaussian_filter(rng.normal(size=(60, 64, 64)), (0, 1, 1))
    images = 25 * np.tile(light, (2, 1, 1)) / light.std() + 3 * texture / texture.std()
    images = np.uint8((images + np.repeat([110, 130], 30)[:, None, None]).clip(0, 230))
    audit = audit_of(np.concatenate([images, images[:1] + 20]), [*"a" * 30, *"b" * 30, "a"])
    assert list(audit.issues) == [("row 60", "near-duplicates", "row 0", "brighter")]


def test_the_original_is_the_version_that_shows_no_edit(tmp_path):
    images = [Image.fromarray(pixels) for pixels in photographs(40)]
    files = {f"{LABELS[n]}/photo{n}.png": encoded(image) for n, image in enumerate(images)}
    copies = {
        "daisy/a.png": encoded(images[0].resize((64, 64))),
        "daisy/b.jpg": jpeg(images[0]),
        "daisy/flip.png": encoded(EDITS["mirrored"](images[0])),
        "daisy/again_photo0.png": encoded(images[0]),
    }
    data, audit, _ = audit_images(load_images(write_folder(tmp_path, files | copies)))
    others = {issue.example: issue.other for issue in audit.issues}
    assert others == dict.fromkeys(copies, "daisy/photo0.png")
    assert audit.warnings[0].message.startswith("4 of 44 images")
    assert not {"duplicates", "near-copies"} & {note.kind for note in data.notes}


def test_the_original_has_the_commoner_encoding_even_among_many_copies(tmp_path):
    images = [Image.fromarray(pixels) for pixels in photographs(30)]
    files = {f"{LABELS[n]}/photo{n}.png": encoded(image) for n, image in enumerate(images)}
    copies = {f"{LABELS[n]}/{n}.jpg": jpeg(images[n]) for n in range(6)}
    _, audit, _ = audit_images(load_images(write_folder(tmp_path, files | copies)))
    assert {issue.example for issue in audit.issues} == set(copies)


def with_camera(image):
    tags = Image.Exif()
    tags[ExifTags.Base.Make] = "Acme"
    return jpeg(image, exif=tags)


@pytest.mark.parametrize(
    ("save", "words"),
    [
        (lambda image: jpeg(image.resize((12, 12))), "100% have a longer side of 12 pixels"),
        (lambda image: jpeg(image.resize((20, 10))), "about 2.0 times as wide"),
        (lambda image: encoded(image), "are PNG files"),
        (lambda image: jpeg(image.convert("L")), "stored as grey"),
        (lambda image: jpeg(image, quality=40), "quality 40"),
        (with_camera, "name Acme"),
    ],
)
def test_a_header_that_gives_a_class_away_is_named_with_its_bits(tmp_path, save, words):
    files = {
        f"{label}/{n}.jpg": (save if label == "rose" else jpeg)(Image.fromarray(pixels))
        for n, (label, pixels) in enumerate(zip(LABELS, photographs(60, 20), strict=False))
    }
    (warning,) = audit_images(load_images(write_folder(tmp_path, files)))[1].warnings
    assert (warning.kind, warning.subjects) == ("shortcut", ("rose",))
    assert words in warning.message
    bits = float(warning.message.split(" bits")[0].split()[-1])
    assert bits == pytest.approx(entropy([1, 2], base=2), abs=0.04)


@pytest.mark.parametrize(
    ("rows", "options", "place"),
    [
        (ROSES, {}, "at the bottom right"),
        (ROSES, {"opacity": 0.1, "top": 1, "left": 1}, "at the top left"),
        (ROSES[::2], {}, "at the bottom right"),
        (ROSES, {"top": 13, "left": 12}, "in the middle"),
    ],
)
def test_a_mark_is_named_and_mapped(rows, options, place):
    data = image_set_from_arrays(marked(photographs(150), rows, **options), LABELS)
    _, audit, evidence = audit_images(data)
    (warning,) = audit.warnings
    assert (warning.subjects, warning.undermines) == (("rose",), True)
    assert place in warning.message
    ((mark, example),) = evidence.marks
    down, across = np.unravel_index(mark.bits.argmax(), mark.bits.shape)
    assert -1 <= down - options.get("top", 25) <= 6
    assert -1 <= across - options.get("left", 22) <= 9
    assert example.file in {f"row {row}" for row in rows}


def test_a_frame_is_called_a_frame():
    images = photographs(150)
    images[ROSES, :2] = images[ROSES, -2:] = images[ROSES, :, :2] = images[ROSES, :, -2:] = 0
    (warning,) = audit_of(images, LABELS).warnings
    assert "a fixed frame" in warning.message


def test_marks_give_away_numbers_and_yes_or_no_labels_with_groups():
    images, groups = marked(photographs(150), range(120, 150)), np.arange(150) % 10
    (warning,) = audit_of(
        images, pd.Series(np.arange(150) / 10, name="age"), groups=groups
    ).warnings
    assert warning.subjects == ("age from 12 to 14.9",)
    labels = pd.DataFrame({"old": np.arange(150) >= 120, "rose": LABELS == "rose"})
    (warning,) = audit_of(images, labels, groups=groups).warnings
    assert warning.subjects == ("old",)


def test_a_mark_on_every_class_tells_nothing():
    assert not audit_of(marked(photographs(150), range(0, 150, 2)), LABELS).warnings


def test_a_subject_with_a_fixed_place_is_no_mark():
    digits = load_digits()
    images = [Image.fromarray(np.uint8(15 * d)).resize((28, 28)) for d in digits.images[:600]]
    assert "shortcut" not in kinds(audit_of(np.array(images), digits.target[:600]))


def test_warnings_lead_the_verdict_and_the_page_shows_their_evidence(tmp_path):
    images = marked(photographs(90), ROSES[:30])
    images[3] = edited(images[0], "mirrored")
    analysis = il.analyze(images, LABELS[:90], representations=["rgb"], score="omi", progress=False)
    assert [warning.kind for warning in analysis.warnings] == ["shortcut", "near-duplicates"]
    assert analysis.issues.to_numpy().tolist() == [
        ["row 3", "near-duplicates", "row 0", "mirrored"]
    ]
    analysis.to_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for words in (
        "Do not rely on these figures",
        "What each pixel alone tells",
        "a copy (mirrored)",
    ):
        assert words in page
