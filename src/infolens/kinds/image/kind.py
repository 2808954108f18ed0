"""The kind of a column of images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from infolens.core.state import stored
from infolens.data.dataset import Dataset
from infolens.data.files.trees import FileTree
from infolens.data.files.types import Annotations, FileType
from infolens.kinds.base import Kind
from infolens.kinds.image.annotations.documents import read_documents
from infolens.kinds.image.annotations.sidecars import read_sidecars
from infolens.kinds.image.opening import IMAGE_SUFFIXES

_WORDS_FOR_DERIVED_IMAGES = frozenset(
    {"mask", "masks", "seg", "segmentation", "segmentations", "annotation", "annotations", "gt"}
    | {"thumb", "thumbnail", "thumbnails"}
)


def _annotations(tree: FileTree, images: Sequence[str]) -> list[Annotations]:
    return read_documents(tree) or list(read_sidecars(tree, images))


IMAGE_FILES = FileType("image", IMAGE_SUFFIXES, _WORDS_FOR_DERIVED_IMAGES, _annotations)


@stored("image-kind")
@dataclass(frozen=True)
class Image(Kind):
    """Images are no values of a frame. They are a data set's `contents`, which networks read."""

    name: ClassVar[str] = IMAGE_FILES.kind
    has_features: ClassVar[bool] = False
    files: ClassVar[FileType | None] = IMAGE_FILES


def holds_images(data: Dataset) -> bool:
    """Whether the examples are images."""
    return Image.name in data.contents
