import pickle
from operator import methodcaller

import numpy as np
import pytest
from PIL import ExifTags, Image

import infolens as il
from infolens.api.loading import load_image_set
from infolens.kinds.image.decoding import UnreadableError, resize
from infolens.kinds.image.levels import as_picture
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from tests.datasets.images.test_parquet import write_shard
from tests.datasets.pictures import class_folders, class_of, encoded, write_folder, write_zip

PIXELS = methodcaller("pixels")


def write_npz(root):
    images = np.zeros((40, 6, 8, 3), dtype=np.int32)
    images[..., 0] = np.arange(40)[:, None, None]
    np.savez(root / "a.npz", images=images, labels=list(map(class_of, range(40))))
    return root / "a.npz"


@pytest.mark.parametrize(
    "write",
    [
        lambda root: write_folder(root, class_folders()),
        lambda root: write_zip(root / "a", class_folders()),
        lambda root: write_shard(root / "a.parquet", range(40)),
        write_npz,
    ],
)
def test_the_source_has_every_image_at_its_own_size_in_any_order(tmp_path, write):
    data = load_images(write(tmp_path), size=2, max_samples=20)
    source = data.source
    whole = np.stack(list(source.map(PIXELS)))
    numbers = whole[:, 0, 0, 0]
    assert whole.shape == (40, 6, 8, 3)
    assert [source.target.classes[c] for c in source.target.values] == list(map(class_of, numbers))
    np.testing.assert_array_equal(numbers[source.sample], data.images[:, 0, 0, 0])
    rows = [30, 2, 2, 17]
    np.testing.assert_array_equal(list(source.map(PIXELS, rows)), whole[rows])
    assert len(set(source.map(methodcaller("digest")))) == 40
    assert {(h.width, h.height) for h in source.map(methodcaller("header"))} == {(8, 6)}


def test_a_photograph_tells_its_camera_and_is_turned_upright_at_a_reduced_scale(tmp_path):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Make: "Acme", ExifTags.Base.Orientation: 6})
    jpeg = encoded(np.zeros((80, 160, 3), np.uint8), "JPEG", exif=exif, quality=100)
    source = load_images(write_folder(tmp_path, class_folders() | {"cat/a.jpg": jpeg})).source
    [photo] = source.map(lambda original: original, np.flatnonzero(source.files == "cat/a.jpg"))
    header = photo.header()
    assert (header.format, header.mode, header.camera_make) == ("JPEG", "RGB", "Acme")
    assert header.quantisation == ((1,) * 64,) * 2
    assert photo.data() == jpeg
    assert photo.pixels().shape[:2] == (160, 80)
    assert photo.pixels(side=30).shape[:2] == (80, 40)


def test_unreadable_files_are_reported_and_class_codes_stay_those_of_the_sample(tmp_path):
    files = class_folders() | {"ant/a.png": b"?", "cat/z.png": b"?"}
    data = load_images(write_folder(tmp_path, files))
    (tmp_path / "dog/001.png").unlink()
    source = data.source
    failed = [isinstance(result, UnreadableError) for result in source.map(PIXELS)]
    assert source.files[failed].tolist() == ["cat/z.png", "dog/001.png"]
    assert source.target.classes == data.target.classes
    np.testing.assert_array_equal(source.target.values[source.sample], data.target.values)


def test_deep_originals_have_the_scale_of_the_sample(tmp_path):
    files = {f"{class_of(n)}/{n}.png": encoded(np.full((4, 4), 160 * n, "u2")) for n in range(20)}
    data = load_images(write_folder(tmp_path, files))
    np.testing.assert_array_equal(list(data.source.map(PIXELS)), data.images, strict=True)


@pytest.mark.parametrize(
    ("bands", "colour"), [([0, 100], [0, 50, 100]), ([0, 2, 10, 20, 100, 200], [1, 15, 150])]
)
def test_other_numbers_of_bands_are_averaged_in_thirds(bands, colour):
    assert as_picture(np.array([[bands]], np.uint8))[0, 0].tolist() == colour


def test_simulated_views_are_drawn_again_at_full_size():
    data = load_image_set(example="lanes", max_samples=20)
    [view] = data.source.map(PIXELS, [7])
    assert view.shape == (120, 160, 3)
    np.testing.assert_array_equal(resize(view, data.images.shape[1:3]), data.images[7])


def test_a_pickled_set_leaves_its_source_behind():
    images = np.random.default_rng(0).integers(256, size=(100, 64, 64), dtype=np.uint8)
    data = image_set_from_arrays(images, np.arange(100) % 2, size=4, max_samples=20)
    assert len(pickle.dumps(data)) < images.nbytes / 20
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(data)).images, data.images)


def test_the_public_loader_gives_class_names_and_the_given_split(tmp_path):
    files = class_folders(range(30), "train/") | class_folders(range(30, 40), "test/")
    pets = il.load_images(write_folder(tmp_path, files), size=4)
    assert pets.images.shape == (40, 3, 4, 3)
    assert pets.labels.tolist() == list(map(class_of, pets.images[:, 0, 0, 0]))
    assert {pets.files[row].split("/")[0] for row in pets.test} == {"test"}
    assert sorted([*pets.train, *pets.validation, *pets.test]) == list(range(40))
