"""Choosing between class folders and the tables that also name the examples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.data.dataset import Roles
from infolens.data.files.labels.columns import default_targets, named_as_labels
from infolens.data.files.labels.discovery import LabelFinder
from infolens.data.files.labels.files import ANNOTATED_COLUMN, LabelFile
from infolens.data.files.labels.folders import ClassFolders
from infolens.data.files.parts import without_part, words_of
from infolens.data.tables.reading import find_column

_WORDS_FOR_LABELS = {"label", "labels", "ground", "truth"}
_WORDS_FOR_SOURCES = {"patient", "subject", "study", "video", "clip", "camera", "site", "location"}
_WORDS_FOR_CLASSES = {"class", "label", "category", "species"}


def find_label_files(finder: LabelFinder, folders: ClassFolders, roles: Roles) -> list[LabelFile]:
    """The files that give the labels, or none if the folders do."""
    if standard := finder.standard():
        return standard
    tables = _among_other_tables(finder, folders, roles)
    asked = [name for name in roles.columns() if name.lower() not in ("folder", ANNOTATED_COLUMN)]
    if tables and (asked or any(map(_claims_to_label, tables))):
        return tables
    annotated = finder.annotated()
    if not tables and ANNOTATED_COLUMN not in roles.target and _outrank(folders, annotated):
        choice = option("target", ANNOTATED_COLUMN)
        finder.set_aside(annotated[0].path, f"the folders give the labels; {choice} changes that")
        return []
    for table in tables if annotated else ():
        finder.set_aside(table.path, f"the labels are in {annotated[0].path}")
    return finder.without_rivals(annotated) or tables


def _outrank(folders: ClassFolders, annotated: Sequence[LabelFile]) -> bool:
    """Whether annotated files lie in class folders, as they do not in seq1/ and seq2/."""
    labels = {n: folders.labels[n] for f in annotated for n in f.examples if n in folders.labels}
    if annotated and folders.are_classes() and len(labels) < len(folders.labels) / 10:
        return True  # The numbers in a list of classes can match the names of files by chance.
    if not replace(folders, labels=labels).are_classes():
        return False
    classes = {
        name for file in annotated for cell in file.columns[ANNOTATED_COLUMN] for name in cell
    }
    return len(classes) == 1 or len({tuple(words_of(name)) for name in labels.values()}) > 1


def _among_other_tables(
    finder: LabelFinder, folders: ClassFolders, roles: Roles
) -> list[LabelFile]:
    """The label files among tables that have no standard name. Class folders may outrank them."""
    files = finder.others()
    asked = [name for name in roles.columns() if name.lower() != "folder"]
    if fitting := [file for file in files if asked and _has_columns(file, asked)]:
        return finder.without_rivals(fitting)
    if folders.are_classes() and not _overrule(files, folders):
        for file in files:
            choice = option("labels", file.path)
            finder.set_aside(file.path, f"the folders give the labels; {choice} changes that")
        return []
    asked_for = finder.asked_for(files)
    clear = [file for file in files if default_targets(file.columns, asked_for)]
    return finder.without_rivals(files, preferred=clear)


def _has_columns(file: LabelFile, names: Sequence[str]) -> bool:
    try:
        return all(find_column(file.columns, name) for name in names)
    except InputError:
        return False


def _overrule(files: Sequence[LabelFile], folders: ClassFolders) -> bool:
    """Whether the files claim to label most files, and in other ways than the folders do.

    So it is where each folder holds one patient or one camera.
    """
    claims = list(filter(_claims_to_label, files))
    covered = {name for file in claims for name in file.examples}
    agreed = any(_repeats_folders(file, folders) for file in claims)
    return len(covered) > len(folders.labels) / 2 and not agreed


def _claims_to_label(file: LabelFile) -> bool:
    """Whether a column is named as labels are, or the file is, as train.csv is."""
    words = without_part(PurePosixPath(file.path).name.partition(".")[0])
    return bool(named_as_labels(file.columns)) or _WORDS_FOR_LABELS.issuperset(words)


def _repeats_folders(file: LabelFile, folders: ClassFolders) -> bool:
    """Whether a column that could hold classes has a value of its own for each folder."""
    names = [folders.labels.get(name) for name in file.examples]
    columns = (list(map(str, file.columns[c])) for c in file.columns if not names_an_id(c))
    return any(
        len(set(zip(names, cells, strict=True))) == len(set(names)) == len(set(cells)) > 1
        for cells in columns
    )


def names_a_source(column: str) -> bool:
    """Whether a column tells where a file came from, as clip does and site_class does not."""
    words = set(words_of(column))
    return bool(words & _WORDS_FOR_SOURCES) and not words & _WORDS_FOR_CLASSES


def names_an_id(column: str) -> bool:
    """Whether a column names a source or an ID, as lesion_id does and class_id does not."""
    words = set(words_of(column))
    return names_a_source(column) or ("id" in words and not words & _WORDS_FOR_CLASSES)
