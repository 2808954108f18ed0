"""One data set for tables and files, with labels or without."""

import json
from operator import methodcaller

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from infolens import InputError
from infolens.api.loading import ReadingOptions, load, load_image_set
from infolens.data.dataset import Roles
from infolens.data.files.reading import read_files
from infolens.data.files.types import FileType
from infolens.data.splits import split_rows
from infolens.kinds.image.decoding import UnreadableError
from infolens.kinds.image.originals import originals
from infolens.kinds.image.source import map_in_threads
from infolens.targets.reading import make_target
from tests.datasets.images.test_parquet import write_shard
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
    write_folder,
    write_zip,
)

N = np.arange(40)
FACTS = pd.DataFrame(
    {
        "kind": list(map(class_of, N)),
        "day": [f"{2060 - n}-01" for n in N],
        "mass": N % 10,
        "owner": N // 2,
        "remark": "none",
    }
)
ROLES = {"time": "DAY", "weight": "mass", "group": "owner", "drop": "remark"}


def as_table(root):
    FACTS.assign(x=N).to_csv(root / "t.csv", index=False)
    return root / "t.csv"


def as_label_file(root):
    labels = FACTS.assign(file=N).to_json(orient="records", lines=True)
    return write_zip(root / "set", flat_folder() | {"facts.jsonl": labels})


def as_parquet(root):
    FACTS.assign(image=[{"bytes": numbered(n), "path": ""} for n in N]).to_parquet(
        root / "a.parquet"
    )
    return root / "a.parquet"


@pytest.mark.parametrize("write", [as_table, as_label_file, as_parquet])
def test_columns_play_the_same_roles_wherever_they_are(tmp_path, write):
    data = load(write(tmp_path), target="kind" if write is as_table else None, **ROLES)
    kept = N[N % 10 > 0]
    assert data.roles == Roles(("kind",), "owner", "day", "mass", ("remark",))
    assert list(data.inputs) == (["day", "x"] if write is as_table else ["image"])
    np.testing.assert_array_equal(data.rows, kept)
    np.testing.assert_array_equal(data.groups, kept // 2)
    np.testing.assert_allclose(data.target.weights, kept % 10 / 5)
    assert (np.diff(data.time) < 0).all()


def test_images_are_weighted_and_split_forward(tmp_path):
    images = load_image_set(as_label_file(tmp_path), target="kind", time="day", weight="mass")
    numbers = numbers_in(images)
    np.testing.assert_allclose(images.target.weights, numbers % 10 / 5)
    assert (np.diff(sides_of(images.split)[np.argsort(-numbers)]) >= 0).all()
    assert list(images.source.data.others) == ["owner", "remark"]


@pytest.mark.parametrize("groups", [None, np.arange(100) // 7, np.arange(100) % 3])
def test_a_forward_split_keeps_times_and_groups_apart(groups):
    time = np.arange(100) // 5
    split = split_rows(make_target(np.arange(100) % 2), groups=groups, time=time)
    parts = split.train, split.validation, split.test
    assert [(time[p] >= low).all() for p, low in zip(parts, (0, 12, 15), strict=True)] == [True] * 3
    assert (time[split.train].max() < 12, time[split.validation].max() < 15) == (True, True)
    if groups is None:
        assert list(map(len, parts)) == [60, 15, 25]
    else:
        assert sum(len(set(groups[part])) for part in parts) == len(set(groups))


def test_files_of_any_type_are_found(tmp_path):
    files = {f"{class_of(n)}/{n}.wav": bytes([n]) for n in range(30)} | {"cover.png": b""}
    data = read_files(write_folder(tmp_path, files), [FileType("sound", (".wav",))], Roles())
    numbers = [read()[0] for read in data.contents["sound"](data.rows)]
    assert [data.target.spelt(row) for row in range(30)] == list(map(class_of, numbers))


def numbers_read(data):
    results = map_in_threads(methodcaller("pixels"), originals(data))
    return [None if isinstance(one, UnreadableError) else one[0, 0, 0] for one in results]


def test_without_labels_every_example_keeps_its_row(tmp_path):
    arrays = [np.full((4 + n, 5, 3), n, np.uint8) for n in range(3)]
    np.savez(tmp_path / "a.npz", images=np.stack([array[:4] for array in arrays]))
    flat = write_folder(tmp_path / "flat", flat_folder(range(3), "") | {f"{n}.pdf": b"" for n in N})
    rows = csv("file,label", ["002.png,", "gone.png,cat", "000.png,dog"])
    listed = write_zip(tmp_path / "listed", flat_folder(range(3)) | {"labels.csv": rows})
    for data, expected in [
        (flat, [0, 1, 2]),
        (write_zip(tmp_path / "classes", class_folders(range(3))), [0, 2, 1]),
        (listed, [2, None, 0, 1]),
        (write_shard(tmp_path / "a.parquet", range(3), unlabelled=[0], linked=[1]), [0, None, 2]),
        (tmp_path / "a.npz", [0, 1, 2]),
        (flat / "001.png", [1]),
        ([flat / "002.png", "gone.png"], [2, None]),
        (arrays, [0, 1, 2]),
        (arrays[2], [2]),
    ]:
        assert numbers_read(load(data, labelled=False)) == expected
    named = load(listed, labelled=False, reading=ReadingOptions(labels="labels.csv"))
    assert named.examples.tolist() == ["images/002.png", "gone.png", "images/000.png"]
    assert load(pd.DataFrame({"y": [1, None]}), labelled=False).examples.tolist() == [1, 2]


@pytest.fixture
def images_of(tmp_path):
    return lambda files, **options: load_image_set(write_zip(tmp_path / "set", files), **options)


@pytest.mark.parametrize(
    ("table", "group"), [(False, "folder"), (True, "clip"), (True, None), (True, "folder")]
)
def test_clips_within_class_folders_are_groups_and_no_classes(images_of, table, group):
    files = {f"{class_of(n)}/clip{n % 10}/{n}.png": numbered(n) for n in N}
    labels = {"labels.csv": csv("file,clip", [f"{name},{name.split('/')[1]}" for name in files])}
    images = images_of(files | (labels if table else {}), group=group)
    assert_labels_match_pixels(images, 40)
    if group:
        assert len(set(images.groups)) == 10
        assert_on_one_side(images.split, numbers_in(images) % 10)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("{0}/{0} ({1}).png", "{0}/{0} ({1})_mask.png"),
        ("{0}/{1}.png", "{0}/{1}_mask_1.tif"),
        ("{0}/img{1}.png", "{0}/Mask{1}.png"),
        ("{0}/images/{1}.png", "{0}/masks/{1}.png"),
        ("images/{0}/{1}.png", "segmentations/{0}/{1}.png"),
    ],
)
def test_masks_are_no_examples(images_of, image, mask):
    files = {image.format(class_of(n), n): numbered(n) for n in N}
    images = images_of(files | {mask.format(class_of(n), n): numbered(n + 101) for n in N})
    assert_labels_match_pixels(images, 40)
    assert "40 files made from other images left out" in told(images)


@pytest.mark.parametrize("name", ["{}/{}.png", "{0}/{0}_{1}.png"])
@pytest.mark.parametrize("classes", [("face", "face_mask"), ("mask", "no_mask")])
def test_a_mask_may_be_a_class(images_of, classes, name):
    files = {name.format(classes[n % 2], n // 2): numbered(n) for n in N}
    assert images_of(files).target.counts() == dict.fromkeys(classes, 20)


@pytest.mark.parametrize("prefix", ["", "train/"])
def test_letters_that_only_sort_the_classes_are_passed_through(images_of, prefix):
    names = ["alley", "attic", "barn", "t_shirt"]
    files = {f"{prefix}{names[n % 4][0]}/{names[n % 4]}/{n}.png": numbered(n) for n in N}
    files[f"{prefix}t/tent/a.png"] = numbered(99)
    assert images_of(files).target.classes == (*names, "tent")
    signs = {f"{'AB'[n % 2]}/{'AB'[n % 2]}_{n % 8}/{n}.png": numbered(n) for n in N}
    assert images_of(signs).target.classes == ("A", "B")


def test_a_dev_part_validates(images_of):
    rows = [f"{n},{class_of(n)},{('train', 'dev', 'test')[n % 3]}" for n in N]
    images = images_of(flat_folder() | {"labels.csv": csv("file,kind,split", rows)})
    np.testing.assert_array_equal(sides_of(images.split), numbers_in(images) % 3)


TAGS = [["a"] * (n % 2) + ["b"] * (n % 3 == 0) for n in range(40)]


@pytest.mark.parametrize(
    ("name", "text", "task"),
    [
        ("t.csv", csv("id,tags", [f"{n},{'|'.join(TAGS[n])}" for n in N]), "multilabel"),
        ("t.csv", csv("id,tags", [f"{n},{tag}" for n in N for tag in TAGS[n] or [""]]), None),
        ("t.csv", csv("id,a,b", [f"{n},{n % 2 or ''},{'' if n % 3 else 1}" for n in N]), None),
        (
            "t.jsonl",
            "\n".join(json.dumps({"id": n, "tags": TAGS[n] or None}) for n in range(40)),
            None,
        ),
    ],
    ids=["cells", "rows", "ticks", "lists"],
)
def test_an_image_may_have_none_of_the_labels(images_of, name, text, task):
    images = images_of(flat_folder() | {name: text}, task=task)
    assert len(images.files) == 40
    assert images.target.values.tolist() == [[n % 2, n % 3 == 0] for n in numbers_in(images)]


def test_several_targets_may_be_words_for_yes_and_no():
    frame = pd.DataFrame({"x": N, "a": np.where(N % 2, "yes", "no"), "b": N % 3 == 0})
    target = load(frame, target=["a", "b"]).target
    np.testing.assert_array_equal(target.values, np.column_stack([N % 2, N % 3 == 0]))
    with pytest.raises(InputError, match="'maybe'"):
        load(frame.replace("no", "maybe"), target=["a", "b"])


def test_numbers_that_look_like_times_name_files_and_stay_targets(images_of):
    stamps = 1_700_000_000 + 4000 * N
    files = {f"{stamps[n]}.png": numbered(n) for n in N}
    rows = [f"{stamps[n]},{class_of(n)}" for n in N]
    assert_labels_match_pixels(images_of(files | {"labels.csv": csv("timestamp,kind", rows)}), 40)
    frame = pd.DataFrame({"timestamp": stamps, "wait": pd.to_timedelta(N + 0.5, "min")})
    np.testing.assert_array_equal(load(frame, target="timestamp").target.values[:, 0], stamps)
    np.testing.assert_array_equal(load(frame, target="wait").target.values[:, 0], 60 * N + 30)


def test_a_row_group_of_images_is_not_held_whole(tmp_path):
    rng = np.random.default_rng(0)
    cells = [{"bytes": rng.bytes(10_000), "path": ""} for _ in range(3000)]
    options = {"use_dictionary": False, "write_batch_size": 16}
    pq.write_table(pa.table({"image": cells}), tmp_path / "a.parquet", **options)
    data, before = load(tmp_path / "a.parquet", labelled=False), pa.total_allocated_bytes()
    held = max(pa.total_allocated_bytes() for _ in originals(data, np.arange(0, 3000, 100)))
    assert held - before < 10**7
