"""Small image sets whose pixels tell which image they are, so that tests can check the labels."""

import io
import zipfile

import numpy as np
from PIL import Image


def encoded(image, format="PNG", **options):
    if isinstance(image, np.ndarray):
        image = Image.fromarray(image)
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def numbered(number, shape=(6, 8)):
    """A PNG whose red channel is `number`."""
    return encoded(np.full((*shape, 3), (number, 0, 255), dtype=np.uint8))


def numbers_in(image_set):
    return image_set.images[:, 0, 0, 0].astype(int)


def class_of(number):
    return ("cat", "dog")[number % 2]


def class_folders(numbers=range(40), prefix=""):
    return {f"{prefix}{class_of(n)}/{n:03}.png": numbered(n) for n in numbers}


def flat_folder(numbers=range(40), prefix="images/"):
    return {f"{prefix}{n:03}.png": numbered(n) for n in numbers}


def csv(header, rows):
    return "\n".join([header, *rows, ""]).encode()


def assert_labels_match_pixels(image_set, count):
    labels = [image_set.target.classes[code] for code in image_set.target.values]
    assert labels == [class_of(number) for number in numbers_in(image_set)]
    assert len(labels) == len(image_set.files) == count


def write_folder(root, files):
    root.mkdir(exist_ok=True)
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def write_zip(root, files):
    path = root.with_suffix(".zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return path


def told(result):
    return "\n".join(map(str, result.notes))


def sides_of(split):
    """For each row 0, 1 or 2, having checked that the parts are a partition."""
    parts = split.train, split.validation, split.test
    rows = np.concatenate(parts)
    assert sorted(rows) == list(range(len(rows)))
    assert all(len(part) for part in parts)
    return np.repeat([0, 1, 2], [len(part) for part in parts])[np.argsort(rows)]


def assert_on_one_side(split, groups):
    assert len(set(zip(groups, sides_of(split), strict=True))) == len(set(groups))
