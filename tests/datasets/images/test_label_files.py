import numpy as np
import pytest

from infolens import InputError
from infolens.kinds.image.loading import load_images
from tests.datasets.pictures import (
    assert_labels_match_pixels,
    assert_on_one_side,
    class_folders,
    class_of,
    csv,
    flat_folder,
    numbered,
    numbers_in,
    sides_of,
    told,
    write_zip,
)


@pytest.fixture
def load(tmp_path):
    return lambda files, **options: load_images(write_zip(tmp_path / "pets", files), **options)


def labels(pattern="images/{:03}.png", numbers=range(40), header="file,kind"):
    return csv(header, [f"{pattern.format(n)},{class_of(n)}" for n in reversed(numbers)])


@pytest.mark.parametrize(
    "pattern",
    [
        "images/{:03}.png",
        "./images/{:03}.png",
        "images\\{:03}.png",
        "{:03}.png",
        "{:03}.PNG",
        "{:03}",
        "images/{:03}",
        "C:\\work\\pets\\images\\{:03}.png",
    ],
)
@pytest.mark.parametrize("top", ["", "pets/"])
def test_ways_to_name_a_file(load, pattern, top):
    files = flat_folder(prefix=f"{top}images/") | {f"{top}labels.csv": labels(pattern)}
    assert_labels_match_pixels(load(files), 40)


@pytest.mark.parametrize("pattern", ["../images/{:03}.png", "{:03}.png"])
def test_a_label_file_in_a_folder_beside_the_images(load, pattern):
    assert_labels_match_pixels(load(flat_folder() | {"notes/Labels.CSV": labels(pattern)}), 40)


def test_row_numbers_are_not_taken_for_file_names(load):
    rows = [f"{row},{class_of(n)},{n:03}.png" for row, n in enumerate(range(39, -1, -1))]
    images = load(flat_folder() | {"metadata.csv": csv("id,label,picture", rows)})
    assert_labels_match_pixels(images, 40)
    assert "predicting 'label'" in told(images)


def test_a_label_file_as_a_european_spreadsheet_saves_it(load):
    text = "file;Größe\r\n" + "".join(f"{n:03}.png;{n},5\r\n" for n in range(40))
    files = flat_folder() | {"labels.csv": text.encode("cp1252")}
    with pytest.raises(InputError, match="encoding"):
        load(files)
    images = load(files, encoding="cp1252")
    assert images.target.names == ("Größe",)
    np.testing.assert_array_equal(images.target.values[:, 0], numbers_in(images) + 0.5)


def test_one_label_file_in_each_part_folder(load):
    files = {}
    for part, first in [("train", 0), ("test", 101)]:
        files |= {f"{part}/{n}.png": numbered(first + n) for n in range(20)}
        rows = [f"{n}.png,{class_of(first + n)}" for n in range(20)]
        files[f"{part}/metadata.csv"] = csv("file_name,label", rows)
    del files["train/3.png"]
    images = load(files)
    assert_labels_match_pixels(images, 39)
    assert sorted(numbers_in(images)[images.split.test]) == list(range(101, 121))


def test_a_split_column_is_respected(load):
    rows = [f"{n:03}.png,{class_of(n)},{('train', 'Valid', 'test')[n % 3]}" for n in range(40)]
    images = load(flat_folder() | {"labels.csv": csv("file,kind,split", rows)})
    np.testing.assert_array_equal(sides_of(images.split), numbers_in(images) % 3)


def test_several_targets_and_a_group(load):
    rows = [f"{n:03}.png,{n % 3},{-n},p{n // 4}" for n in range(40)]
    files = flat_folder() | {"labels.csv": csv("file,pan,tilt,person", rows)}
    images = load(files, target=["PAN", "tilt"], group="Person")
    numbers = numbers_in(images)
    np.testing.assert_array_equal(images.target.values, np.column_stack([numbers % 3, -numbers]))
    assert_on_one_side(images.split, numbers // 4)
    assert "each of 10 groups stays on one side" in told(images)
    with pytest.raises(InputError, match="`target`: pan, tilt, person"):
        load(files)
    with pytest.raises(InputError, match="tilt"):
        load(files, target=["tlit"])
    with pytest.raises(InputError, match="is the target"):
        load(files, target=["person"], group="person")


def test_class_folders_label_the_images_when_the_file_only_groups_them(load):
    rows = [f"{n:03}.png,{n // 4}" for n in range(40)]
    images = load(class_folders() | {"labels.csv": csv("file,owner", rows)}, group="owner")
    assert_labels_match_pixels(images, 40)
    assert_on_one_side(images.split, numbers_in(images) // 4)


def test_folders_can_be_the_groups(load):
    files = {f"clip{n // 4}/{n:03}.png": numbered(n) for n in range(40)}
    images = load(files | {"labels.csv": labels("{:03}.png")}, group="folder")
    assert_on_one_side(images.split, numbers_in(images) // 4)


def test_absent_unnamed_and_unlabelled_images_are_counted(load):
    text = labels(numbers=range(1, 42)).replace(b"005.png,dog", b"005.png,")
    images = load(flat_folder() | {"labels.csv": text})
    assert_labels_match_pixels(images, 38)
    assert "images/041.png: skipped: labels.csv names it, but it is absent" in told(images)
    assert "2 files skipped" in told(images)
    assert "1 image that no row names" in told(images)
    assert "1 image with no label" in told(images)


def test_a_namesake_in_another_folder_is_never_substituted(load):
    files = flat_folder(range(1, 40)) | {"other/000.png": numbered(99), "labels.csv": labels()}
    assert_labels_match_pixels(load(files), 39)
    files = flat_folder() | {"other/000.png": numbered(99), "labels.csv": labels("{:03}.png")}
    assert "000.png: skipped: labels.csv names it, but several images match" in told(load(files))


def test_a_list_of_classes_beside_class_folders_is_not_the_labels(load):
    images = load(class_folders() | {"labels.csv": csv("id,name", ["0,cat", "1,dog"])})
    assert_labels_match_pixels(images, 40)
    assert "labels.csv: not used" in told(images)


def test_a_label_file_that_leads_nowhere_is_refused(load):
    with pytest.raises(InputError, match=r"No row of labels\.csv .*'x39\.png'"):
        load(flat_folder() | {"labels.csv": labels("x{}.png")})


@pytest.mark.parametrize("first", ["000.png,cat", "000,cat"])
def test_a_label_file_without_a_header_keeps_its_first_row(load, first):
    text = labels(first.replace("000", "{:03}").removesuffix(",cat"), range(1, 40), header=first)
    assert_labels_match_pixels(load(flat_folder() | {"labels.csv": text}), 40)


def test_a_header_of_numbers_is_not_taken_for_a_row(load):
    text = labels("{:03}", header="0,1")
    assert_labels_match_pixels(load(flat_folder() | {"labels.csv": text}), 40)


def test_options_settle_an_ambiguous_label_file(load):
    text = csv("file~mass", [f"{n:03}.png~1,{n + 100}" for n in range(40)])
    images = load(flat_folder() | {"labels.csv": text}, delimiter="~", decimal=",")
    np.testing.assert_allclose(images.target.values[:, 0], 1.1 + numbers_in(images) / 1000)


def test_several_yes_or_no_columns_are_a_multilabel_target(load):
    rows = [f"{n:03}.png,{n % 2},{int(n % 3 == 0)},0" for n in range(40)]
    files = flat_folder() | {"labels.csv": csv("file,odd,third,never", rows)}
    images = load(files, target=["odd", "third", "never"], max_samples=30)
    numbers = numbers_in(images)
    assert images.target.task == "multilabel"
    expected = np.column_stack([numbers % 2, numbers % 3 == 0, 0 * numbers])
    np.testing.assert_array_equal(images.target.values, expected)
