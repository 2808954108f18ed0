"""From a path or an array straight to an `ImageSet`."""

from typing import Any

from infolens.core.files import PathOrText
from infolens.core.options import given, refuse_options
from infolens.core.progress import Progress, silent
from infolens.data.dataset import Roles
from infolens.data.files.reading import read_files
from infolens.kinds.image.arrays import array_dataset
from infolens.kinds.image.kind import IMAGE_FILES
from infolens.kinds.image.npz import is_npz, read_npz
from infolens.kinds.image.sets import DEFAULT_SAMPLES, ImageSet, image_set
from infolens.kinds.image.sizes import Size


def load_images(
    path: PathOrText,
    *,
    target: Any = (),
    task: str | None = None,
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    drop: Any = (),
    size: Size | None = None,
    max_samples: int | None = DEFAULT_SAMPLES,
    random_state: int = 0,
    progress: Progress = silent,
    **reading: Any,
) -> ImageSet:
    """`image_set` of `read_npz` or of `read_files`, which takes the `reading` options."""
    roles = Roles.asked(target, drop, group=group, time=time, weight=weight)
    if is_npz(path):
        refuse_options(given(labels=reading.get("labels")), "an .npz, which holds its own labels")
        data = read_npz(path, roles, task)
    else:
        data = read_files(path, [IMAGE_FILES], roles, task, **reading)
    return image_set(
        data, size=size, max_samples=max_samples, random_state=random_state, progress=progress
    )


def image_set_from_arrays(
    images: Any,
    y: Any,
    *,
    size: Size = "native",
    max_samples: int | None = None,
    random_state: int = 0,
    **labelling: Any,
) -> ImageSet:
    """`image_set` of `array_dataset`, by default with every image at its own size."""
    data = array_dataset(images, y, **labelling)
    return image_set(data, size=size, max_samples=max_samples, random_state=random_state)
