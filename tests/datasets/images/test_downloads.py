"""The layouts in which public image sets come."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from infolens import InputError, analyze
from infolens.data import limits
from infolens.kinds.image.loading import load_images
from tests.datasets.pictures import (
    assert_labels_match_pixels,
    class_folders,
    class_of,
    csv,
    flat_folder,
    numbered,
    numbers_in,
    sides_of,
    told,
    write_folder,
    write_zip,
)

TRAIN, TEST = range(30), range(30, 40)


@pytest.fixture
def load(tmp_path):
    return lambda files, **options: load_images(write_zip(tmp_path / "pets", files), **options)


def labels(numbers=TRAIN, header="id,kind", name="{:03}"):
    return csv(header, [f"{name.format(n)},{class_of(n)}" for n in numbers])


def lines(records):
    return "\n".join(map(json.dumps, records)).encode()


def assert_tested_on(images, numbers):
    assert sorted(numbers_in(images)[images.split.test]) == list(numbers)


def test_a_competition_is_labelled_by_its_training_table(load):
    files = flat_folder(TRAIN, "train_images/") | flat_folder(TEST, "test_images/")
    files |= {"train.csv": labels(), "sample_submission.csv": labels(TEST)}
    images = load(files | {"test.csv": csv("id", [f"{n:03}" for n in TEST])})
    assert_labels_match_pixels(images, 30)
    assert "2 classes ('cat', 'dog'), from column 'kind' of train.csv" in told(images)
    assert "10 images that no row names left out, such as test_images/030.png" in told(images)


def test_the_sample_submission_tells_which_column_is_the_target(load):
    rows = [f"{n:03},{n % 2},{n // 2 % 2},1,{n + 0.5}" for n in TRAIN]
    files = flat_folder(TRAIN, "train/") | flat_folder(TEST, "test/")
    files["train.csv"] = csv("id,eyes,face,near,charm", rows)
    files["test.csv"] = csv("id,eyes,face,near", [f"{n:03},0,1,1" for n in TEST])
    images = load(files | {"sample_submission.csv": csv("id,charm", ["030,0"])})
    np.testing.assert_array_equal(images.target.values[:, 0], numbers_in(images) + 0.5)


@pytest.mark.parametrize("name", ["trainLabels.csv", "labels.csv"])
def test_test_images_with_the_same_names_are_not_taken_for_training_images(load, name):
    namesakes = {f"test/{n:03}.png": numbered(101 + n) for n in range(50)}
    files = flat_folder(range(1, 30), "train/") | namesakes | {name: labels()}
    assert_labels_match_pixels(load(files), 29)


def test_masks_are_neither_a_class_nor_the_images_that_a_table_names(load):
    masks = {f"masks/{n:03}.png": numbered(101 + n) for n in TRAIN}
    assert_labels_match_pixels(load(flat_folder(TRAIN) | masks | {"study.csv": labels()}), 30)


def test_a_table_for_each_part_gives_the_split(load):
    images = load(flat_folder() | {"meta/train.csv": labels(), "meta/val.csv": labels(TEST)})
    assert_labels_match_pixels(images, 40)
    assert_tested_on(images, TEST)


@pytest.mark.parametrize(
    ("folder", "header"), [("images_part_{}", "id,dx"), ("patient {}", "id,label")]
)
def test_folders_that_are_no_classes_give_way_to_a_table(load, folder, header):
    files = {f"{folder.format(n // 10)}/{n:03}.png": numbered(n) for n in TRAIN}
    assert_labels_match_pixels(load(files | {"study.csv": labels(header=header)}), 30)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("credits.csv", csv("file,author", [f"{n:03}.png,a{n % 3}" for n in range(40)])),
        ("train_folds.csv", csv("file,fold", [f"{n:03}.png,{n % 5}" for n in range(40)])),
        ("birds.csv", csv("file,label", [f"{n:03}.png,{n % 2}" for n in range(40)])),
        ("metadata.jsonl", lines({"file_name": f"{n:03}.png", "text": f"{n}"} for n in range(40))),
        ("classes.csv", csv("id,label", [f"{n},c{n}" for n in range(6)])),
        ("broken.csv", b"\xff\xfe\0"),
    ],
)
def test_class_folders_outrank_other_tables(load, name, table):
    images = load(class_folders() | {name: table})
    assert_labels_match_pixels(images, 40)
    assert "from the folders' names" in told(images)
    assert f"{name}: not used" in told(images)


def test_a_target_or_a_group_picks_the_table_that_has_it(load):
    table = csv("file,author", [f"{n:03}.png,a{n % 5}" for n in range(40)])
    files = class_folders() | {"credits.csv": table}
    assert len(load(files, target=["author"]).target.classes) == 5
    assert_labels_match_pixels(load(files, group="author"), 40)


def test_rival_tables_are_settled_by_naming_one(load, tmp_path):
    wrong = csv("id,kind", [f"{n:03},{n % 3}" for n in TRAIN])
    files = flat_folder(TRAIN) | {"a/first.csv": wrong, "a/second.csv": labels()}
    with pytest.raises(InputError, match=r"Both a/first\.csv and a/second\.csv.*labels="):
        load(files)
    assert_labels_match_pixels(load(files, labels="second.csv"), 30)
    (tmp_path / "outside.txt").write_bytes(labels())
    assert_labels_match_pixels(load(files, labels=tmp_path / "outside.txt"), 30)
    with pytest.raises(InputError, match=r"no label file third\.csv.*holds 'a/first\.csv'"):
        load(files, labels="third.csv")


def test_a_named_file_in_the_set_finds_images_from_its_own_folder(tmp_path):
    files = flat_folder(TRAIN, "a/") | {f"b/{n:03}.png": numbered(n + 1) for n in TRAIN}
    root = write_folder(tmp_path, files | {"a/list.csv": labels()})
    assert_labels_match_pixels(load_images(root, labels=root / "a/list.csv"), 30)


def test_one_hot_columns_in_each_part_are_classes_even_if_a_part_lacks_one(load):
    files = flat_folder(TRAIN, "train/") | flat_folder(TEST, "valid/")
    rows = [f"{n:03}.png, {1 - n % 2}, {n % 2}, 0" for n in TRAIN]
    files["train/_classes.csv"] = csv("filename, cat, dog, eel", rows)
    rows = [f"{n:03}.png, {n % 2}, {1 - n % 2}" for n in TEST]
    images = load(files | {"valid/_classes.csv": csv("filename, dog, cat", rows)})
    assert_labels_match_pixels(images, 40)
    assert_tested_on(images, TEST)


def test_json_lines_label_the_images(load):
    records = [{"file_name": f"{n:03}.png", "label": class_of(n), "box": [1, n]} for n in TRAIN]
    files = flat_folder(TRAIN, "train/") | {"train/metadata.jsonl": lines(records)}
    assert_labels_match_pixels(load(files), 30)
    with pytest.raises(InputError, match=r"metadata\.jsonl is not JSON Lines"):
        load(files | {"train/metadata.jsonl": lines(records)[:-5]})


def tags(n):
    n = int(n)
    return ["a"] * (n % 2 == 0) + ["b"] * (n % 3 == 0) + ["c"] * (n % 6 in (1, 5))


def hot(n, no=0):
    return [1 if tag in tags(n) else no for tag in "abc"]


@pytest.mark.parametrize(
    ("name", "table", "task"),
    [
        ("t.csv", csv("id,a,b,c", [",".join(map(str, [n, *hot(n)])) for n in TRAIN]), None),
        ("t.csv", csv("id,a,b,c", [",".join(map(str, [n, *hot(n, -1)])) for n in TRAIN]), None),
        ("t.csv", csv("id,tags", [f"{n},{' '.join(tags(n))}" for n in TRAIN]), "multilabel"),
        ("t.csv", csv("id,tags", [f"{n},{'|'.join(tags(n))}" for n in TRAIN]), "multilabel"),
        ("t.csv", csv("id,class", [f"{n},{tag}" for n in TRAIN for tag in tags(n)]), None),
        ("t.jsonl", lines({"id": n, "labels": tags(n)} for n in TRAIN), None),
        ("t.jsonl", lines({"id": n, "labels": hot(n)} for n in TRAIN), None),
    ],
)
def test_ways_to_write_several_labels(load, name, table, task):
    images = load(flat_folder(TRAIN) | {name: table}, task=task)
    assert images.target.task == "multilabel"
    assert images.target.values.tolist() == list(map(hot, numbers_in(images)))
    assert len(images.files) == 30


def test_classes_that_look_like_lists_of_labels_are_pointed_out(load):
    table = csv("id,tags", [f"{n},{' '.join(tags(n))}" for n in TRAIN])
    images = load(flat_folder(TRAIN) | {"t.csv": table})
    assert "'a b' is read as one class; task=\"multilabel\" reads it as 2 labels" in told(images)


def test_lists_of_class_codes_in_parquet_are_named_labels(tmp_path):
    features = {"labels": {"feature": {"names": ["a", "b", "c"]}, "_type": "Sequence"}}
    columns = {
        "image": [{"bytes": numbered(n), "path": None} for n in TRAIN],
        "labels": [np.flatnonzero(hot(n)) for n in TRAIN],
    }
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table(columns, metadata=metadata), tmp_path / "a.parquet")
    target = load_images(tmp_path / "a.parquet").target
    assert (target.names, target.values.tolist()) == (("a", "b", "c"), list(map(hot, TRAIN)))


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("Training Set", "TestSet"),
        ("trainset", "testset"),
        ("train2017", "val2017"),
        ("train/images", "test/images"),
        ("train_clean", "test_blurred"),
    ],
)
def test_part_folders_need_only_contain_their_part(load, train, test):
    images = load(class_folders(TRAIN, f"{train}/") | class_folders(TEST, f"{test}/"))
    assert_labels_match_pixels(images, 40)
    assert_tested_on(images, TEST)


@pytest.mark.parametrize(
    "classes",
    [("test tube", "train station"), ("bullet_train", "steam_train"), ("invalid", "valid")],
)
def test_classes_may_contain_the_name_of_a_part(load, classes):
    files = {f"{classes[n % 2]}/{n}.png": numbered(n) for n in TRAIN}
    assert load(files).target.classes == classes


@pytest.mark.parametrize("others", [{}, {"extra/a.png": numbered(99)}])
def test_parts_are_never_taken_for_classes(load, others):
    with pytest.raises(InputError, match="have no labels"):
        load(flat_folder(TRAIN, "train_images/") | flat_folder(TEST, "test_images/") | others)


@pytest.mark.parametrize("folder", ["val/images", "test/unknown", "test1", "unlabeled"])
def test_a_part_without_labels_is_left_out(load, folder):
    files = {f"train/{class_of(n)}/images/{n}.png": numbered(n) for n in TRAIN}
    images = load(files | flat_folder(TEST, f"{folder}/"))
    assert_labels_match_pixels(images, 30)
    assert "10 images" in told(images)


@pytest.mark.parametrize(
    ("images", "labels"), [("{}_images", "{}_labels"), ("x_{}", "y_{}"), ("{}X", "{}Y")]
)
def test_an_npz_with_arrays_for_each_part(tmp_path, images, labels):
    arrays = {}
    for side, part in enumerate(["train", "val", "test"]):
        numbers = np.arange(10 * side, 10 * side + 10, dtype=np.uint8)
        arrays[images.format(part)] = np.broadcast_to(numbers[:, None, None], (10, 4, 4))
        arrays[labels.format(part)] = numbers[:, None] % 2
    np.savez(tmp_path / "a.npz", **arrays)
    data = load_images(tmp_path / "a.npz")
    np.testing.assert_array_equal(sides_of(data.split), numbers_in(data) // 10)
    np.testing.assert_array_equal(data.target.values, numbers_in(data) % 2)
    del arrays[labels.format("test")]
    np.savez(tmp_path / "a.npz", **arrays)
    assert f"{images.format('test')}: no labels" in told(load_images(tmp_path / "a.npz"))


@pytest.mark.parametrize(("name", "suffix"), [("{}.DCM", ".dcm"), ("IM{}", "no extension")])
def test_a_format_that_is_not_read_is_named(load, name, suffix):
    files = {f"{class_of(n)}/{name.format(n)}": b"?" for n in TRAIN}
    with pytest.raises(InputError, match=rf"30 files in a format .*\({suffix}\).*Convert.*\.png"):
        load(files | {"preview.png": numbered(0)})


def test_a_lone_image_is_not_taken_for_a_table(tmp_path):
    (tmp_path / "a.png").write_bytes(numbered(0))
    with pytest.raises(InputError, match="a folder"):
        analyze(tmp_path / "a.png")


def test_a_table_too_large_to_search_can_still_be_named(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SEARCHED_TABLE_BYTES", 10)
    files = flat_folder(TRAIN) | {"all.csv": labels()}
    with pytest.raises(InputError, match=r"all\.csv: it is over the limit"):
        load(files)
    assert_labels_match_pixels(load(files, labels="all.csv"), 30)


def test_a_test_table_without_the_label_column_tells_which_that_is(load):
    files = flat_folder(TRAIN, "train/") | flat_folder(TEST, "test/")
    files["train.csv"] = csv("id,site,kind", [f"{n},s{n % 3},{class_of(n)}" for n in TRAIN])
    images = load(files | {"test.csv": csv("id,site", [f"{n},s{n % 3}" for n in TEST])})
    assert_labels_match_pixels(images, 30)
    assert "from column 'kind' of train.csv" in told(images)


@pytest.mark.parametrize("mark", [0, -1])
def test_placeholders_in_a_test_table_are_no_labels(load, mark):
    files = flat_folder() | {"train.csv": csv("id,label", [f"{n},{n % 2}" for n in TRAIN])}
    images = load(files | {"test.csv": csv("id,label", [f"{n},{mark}" for n in TEST])})
    assert sorted(numbers_in(images)) == list(TRAIN)
    assert "10 images with no label" in told(images)


def test_a_folder_for_each_patient_is_no_class_though_a_column_repeats_it(load):
    files = {f"train_images/{n // 4}/{n:03}.png": numbered(n) for n in TRAIN}
    rows = [f"{n // 4},{n:03},{class_of(n)}" for n in TRAIN]
    files["train.csv"] = csv("patient_id,image_id,kind", rows)
    assert_labels_match_pixels(load(files | {"sample_submission.csv": labels(TEST)}), 30)


def test_of_two_tables_on_the_same_images_the_one_with_a_clear_label_is_used(load):
    facts = csv("id,age,sex", [f"{n},{n + 20},m" for n in TRAIN])
    images = load(flat_folder(TRAIN) | {"facts.csv": facts, "truth.csv": labels()})
    assert_labels_match_pixels(images, 30)
    assert "facts.csv: not used: truth.csv gives the labels" in told(images)
