"""The kind of a column of images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infolens.core.arrays import Array, Floats, Integers
from infolens.core.state import stored
from infolens.data.dataset import Dataset
from infolens.data.files.trees import FileTree
from infolens.data.files.types import Annotations, FileType
from infolens.kinds.contents import ContentKind, Preview, Representation
from infolens.kinds.image.annotations.documents import read_documents
from infolens.kinds.image.annotations.sidecars import read_sidecars
from infolens.kinds.image.copies.search import copy_pairs
from infolens.kinds.image.copies.thumbnails import thumbnail
from infolens.kinds.image.cues import HEADER_CUES
from infolens.kinds.image.decoding import ImageHeader, decode, read_header, resize, shrunk
from infolens.kinds.image.levels import as_picture
from infolens.kinds.image.opening import IMAGE_SUFFIXES

_LONGEST_SIDE = 448
_WORDS_FOR_DERIVED_IMAGES = frozenset(
    {"mask", "masks", "seg", "segmentation", "segmentations", "annotation", "annotations", "gt"}
    | {"thumb", "thumbnail", "thumbnails"}
)


def _annotations(tree: FileTree, images: Sequence[str]) -> list[Annotations]:
    return read_documents(tree) or list(read_sidecars(tree, images))


IMAGE_FILES = FileType("image", IMAGE_SUFFIXES, _WORDS_FOR_DERIVED_IMAGES, _annotations)


class Picture(NamedTuple):
    """A file's `header`, and its `pixels` as bytes, shrunk if they are many."""

    header: ImageHeader
    pixels: Array


def _colours(picture: Picture) -> Floats:
    """The share of the pixels in each of 64 colours, and the mean colour of each of 16 parts."""
    small = np.broadcast_to(resize(picture.pixels, (32, 32)), (32, 32, 3))
    counts = np.bincount((small // 64 @ [16, 4, 1]).ravel(), minlength=64)
    return np.concatenate([np.sqrt(counts), resize(small.copy(), (4, 4)).ravel()])


@stored("image-kind")
@dataclass(frozen=True)
class Image(ContentKind):
    """A table's column of images. A set of images alone has a modelling of its own."""

    name = noun = IMAGE_FILES.kind
    files = IMAGE_FILES
    default_backbones = ("microsoft/resnet-18", "facebook/dinov2-small")
    built_in = (Representation("colours", "a colour histogram and a tiny thumbnail", _colours),)
    cues = tuple(
        replace(cue, read=lambda picture, read=cue.read: read(picture.header))  # type: ignore[misc]
        for cue in HEADER_CUES
    )

    def open(self, content: bytes | Array) -> Picture:
        assert isinstance(content, bytes)
        pixels = as_picture(decode(content, least_side=_LONGEST_SIDE // 2).as_bytes())
        return Picture(read_header(content), shrunk(pixels, _LONGEST_SIDE))

    def for_backbones(self, opened: Picture) -> Array:
        return opened.pixels

    def describe(self, opened: Picture) -> Picture:
        return Picture(opened.header, thumbnail(opened.pixels))

    def copies(self, descriptions: Sequence[Picture]) -> Integers:
        thumbnails = np.array([each.pixels for each in descriptions])
        headers = [each.header for each in descriptions]
        return copy_pairs(thumbnails, np.arange(len(headers)), lambda r: [headers[i] for i in r])

    def changes(self, descriptions: Sequence[Picture]) -> list[str]:
        return ["resized to squares for the backbones, without cropping"] * bool(self.backbones)

    def exhibit(self, opened: Picture) -> Preview:
        return Preview(opened.pixels)


def holds_images(data: Dataset) -> bool:
    """Whether the examples are images, and not a table's rows."""
    return data.table is None and Image.name in data.contents
