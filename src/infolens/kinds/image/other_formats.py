"""The files of a set that are not read: what they are, and how to convert those that are images."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.data import limits
from infolens.kinds.image.file_trees import FileTree
from infolens.kinds.image.opening import IMAGE_SUFFIXES, is_image_name


class OtherFormat(NamedTuple):
    """A format that is not read, the `ending` of its files' names, and a `remedy`."""

    name: str
    ending: str
    remedy: str


_AS_NPZ = "and save them with numpy.savez(path, images=..., labels=...)"
_DICOM = OtherFormat(
    "DICOM", r"\.(dcm|dicom|ima)", "Convert them to 16-bit PNG, with dcmj2pnm +on2 or pydicom"
)
_IMAGE_FORMATS = (
    _DICOM,
    OtherFormat("NIfTI", r"\.nii(\.gz)?", "Convert the slices you need to TIFF, with nibabel"),
    OtherFormat("ITK", r"\.(mha|mhd|nrrd)", "Convert the slices you need to TIFF, with SimpleITK"),
    OtherFormat("HEIC", r"\.hei[cf]", "Convert them to JPEG, with heif-convert or pillow-heif"),
    OtherFormat(
        "camera raw", r"\.(cr[23]|nef|arw|dng|orf|raf|rw2)", "Convert them to TIFF, with rawpy"
    ),
    OtherFormat("FITS", r"\.(fits?|fts)", "Convert them to TIFF, with astropy and tifffile"),
    OtherFormat("slide", r"\.(svs|ndpi|mrxs)", "Convert tiles of them to PNG, with OpenSlide"),
    OtherFormat("microscope", r"\.(czi|nd2|lif)", "Convert them to TIFF, with bfconvert"),
    OtherFormat(
        "graphics", r"\.(svg|psd|exr|jxl|tga|eps)", "Convert them to PNG, with ImageMagick"
    ),
    OtherFormat("video", r"\.(mp4|avi|mov|mkv|webm)", "Convert frames to JPEG, with ffmpeg"),
    OtherFormat("IDX", r"idx\d[-.]ubyte(\.gz)?", f"Read the arrays with torchvision, {_AS_NPZ}"),
)
# These may just as well hold a table.
_FORMATS = (
    *_IMAGE_FORMATS,
    OtherFormat("PDF", r"\.pdf", "Convert their pages to PNG, with pdftoppm"),
    OtherFormat("NumPy", r"\.np[yz]", f"Stack the images, {_AS_NPZ}"),
    OtherFormat("HDF5", r"\.(h5|hdf5)", f"Read the arrays with h5py, {_AS_NPZ}"),
    OtherFormat("MATLAB", r"\.mat", f"Read the arrays with scipy.io.loadmat, {_AS_NPZ}"),
    OtherFormat(
        "pickle", r"data_batch_\d+|\.(pkl|pickle|pt)", f"If you trust them, load them, {_AS_NPZ}"
    ),
    OtherFormat("TFRecord", r"\.tfrec(ords?)?[-\dof]*", f"Read them with TensorFlow, {_AS_NPZ}"),
    OtherFormat("Arrow", r"\.arrow", "Convert them with the to_parquet method of the data set"),
    OtherFormat("archive", r"\.(zip|7z|rar|tar|tgz|tar\.[bgx]z2?)", "Unpack them first"),
)
_ANY_FORMAT = re.compile(
    "|".join(f"(?P<f{n}>{known.ending})$" for n, known in enumerate(_FORMATS)), re.IGNORECASE
)
_DICOM_MARK = slice(128, 132)


def format_of(path: str) -> OtherFormat | None:
    """The format that a file's name tells, if it may hold images and is not read."""
    match = _ANY_FORMAT.search(path)
    return _FORMATS[int(match.lastgroup[1:])] if match and match.lastgroup else None


def holds_pictures(name: str) -> bool:
    """Whether a file's name tells that it holds pictures, in a format that is read or not."""
    return is_image_name(name) or format_of(name) in _IMAGE_FORMATS


def lone_file_error(name: str) -> InputError:
    """The refusal of a file that is given in place of a set."""
    message = f"{name} is not an image set. Give a folder, .zip, .npz or .parquet."
    if known := format_of(name):
        message += f" {known.name} files are not read. {known.remedy}."
    return InputError(message)


def images_in(name: str, tree: FileTree) -> list[str]:
    """The image files. A set whose images are in another format is refused by that one's name."""
    images = [path for path in tree if is_image_name(path)]
    if len(images) >= limits.MIN_IMAGES:
        return images
    found = _by_format(tree) or _dicom_without_suffix(tree)
    known, paths = max(found.items(), key=lambda item: len(item[1]), default=(None, []))
    if known and len(paths) > len(images):
        raise InputError(
            f"{name} holds {counted(len(paths), f'{known.name} file')}, such as {paths[0]}, and "
            f"that format is not read. {known.remedy}."
        )
    if not images:
        raise InputError(
            f"There are no images in {name}. Give a folder or zip that holds files ending in "
            f"{', '.join(IMAGE_SUFFIXES)}."
        )
    return images


def other_files_notes(paths: Iterable[str]) -> list[Note]:
    """Count the files that are not images, and name the formats of those that may be."""
    others = [path for path in paths if not is_image_name(path)]
    if not others:
        return []
    suffixes = Counter(PurePosixPath(path).suffix.lower() or "no extension" for path in others)
    kinds = ", ".join(suffix for suffix, _ in suffixes.most_common(5))
    message = f"{counted(len(others), 'file')} of other types ignored ({kinds})"
    notes = [Note("ignored-files", "files", message)]
    for known, files in _by_format(others).items():
        if len(files) > 1:  # A lone one is more likely a manual or a model than an image.
            message = f"{len(files):,} files are in a format that is not read. {known.remedy}"
            notes.append(Note("unread-format", known.name, message))
    return notes


def _by_format(paths: Iterable[str]) -> dict[OtherFormat, list[str]]:
    found: dict[OtherFormat, list[str]] = {}
    for path in paths:
        if known := format_of(path):
            found.setdefault(known, []).append(path)
    return found


def _dicom_without_suffix(tree: FileTree) -> dict[OtherFormat, list[str]]:
    """Scanners name their files IM0001 or 1.2.840.7, so one of those is looked into."""
    bare = [path for path in tree if not PurePosixPath(path).suffix[1:2].isalpha()]
    try:
        is_dicom = bare and tree[bare[len(bare) // 2]]()[_DICOM_MARK] == b"DICM"
    except OSError:
        return {}
    return {_DICOM: bare} if is_dicom else {}
