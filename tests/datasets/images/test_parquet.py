import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from infolens import InputError
from infolens.api.loading import load
from infolens.data.files.reading import is_file_set
from infolens.kinds.image.loading import load_images
from infolens.kinds.registry import file_types
from tests.datasets.pictures import assert_labels_match_pixels, numbered, numbers_in, told

FEATURES = {"image": {"_type": "Image"}, "label": {"names": ["dog", "cat"], "_type": "ClassLabel"}}


def write_shard(path, numbers, *, unlabelled=(), linked=()):
    table = pa.table(
        {
            "image": [
                {"bytes": None if n in linked else numbered(n), "path": f"{n}.png"} for n in numbers
            ],
            "label": [-1 if n in unlabelled else 1 - n % 2 for n in numbers],
        },
        metadata={"huggingface": json.dumps({"info": {"features": FEATURES}})},
    )
    path.parent.mkdir(exist_ok=True)
    pq.write_table(table, path, row_group_size=150)
    return path


@pytest.mark.parametrize("count", [25, 220])
def test_rows_keep_their_class_names_across_batches_and_row_groups(tmp_path, count):
    path = write_shard(tmp_path / "train-00000-of-00001.parquet", range(220))
    assert is_file_set(path, file_types())
    images = load_images(path, max_samples=count)
    assert_labels_match_pixels(images, count)
    assert [int(file.split()[-1]) for file in images.files] == numbers_in(images).tolist()


def test_shards_in_a_folder_give_the_split(tmp_path):
    write_shard(tmp_path / "data" / "train-00000-of-00002.parquet", range(15))
    write_shard(tmp_path / "data" / "train-00001-of-00002.parquet", range(15, 30))
    write_shard(tmp_path / "data" / "test-00000-of-00001.parquet", range(30, 40))
    images = load_images(tmp_path)
    assert_labels_match_pixels(images, 40)
    assert numbers_in(images)[images.split.test].tolist() == list(range(30, 40))


def test_rows_without_a_label_or_an_image_are_counted(tmp_path):
    images = load_images(write_shard(tmp_path / "a.parquet", range(30), unlabelled=[1], linked=[4]))
    assert_labels_match_pixels(images, 28)
    assert "1 image with no label" in told(images)
    assert "a.parquet row 4: skipped: the row holds no data" in told(images)


def test_plain_tables_are_not_image_sets(tmp_path):
    pq.write_table(pa.table({"a": [1, 2]}), tmp_path / "a.parquet")
    assert not is_file_set(tmp_path / "a.parquet", file_types())
    assert not is_file_set(tmp_path / "a.csv", file_types())
    with pytest.raises(InputError, match="no image column"):
        load_images(tmp_path / "a.parquet")


def test_bytes_that_nothing_describes_are_images(tmp_path):
    photos = [{"bytes": numbered(n), "path": None} for n in range(30)]
    pq.write_table(pa.table({"photo": photos, "label": list("ab") * 15}), tmp_path / "a.parquet")
    assert list(load(tmp_path / "a.parquet").kinds.values()) == ["image"]
