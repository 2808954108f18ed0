"""Which files of a set are its examples, and what is told of the others."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.data.dataset import noun_of
from infolens.data.files.parts import STORAGE_WORDS
from infolens.data.files.trees import FileTree

_MOST_NAMED = 10
_NEARLY_ALL = 0.75
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]")


@dataclass(frozen=True)
class Annotations:
    """The labels that an annotation tool wrote in a format of its own.

    Attributes
    ----------
    name : str
        The path of their file, or what messages call several.
    classes : mapping
        The classes of each example, which is named as a label file might name it.
    sources : sequence of str
        The paths that were read.
    located : bool
        Whether they also tell where in an example each class occurs.
    parts : mapping
        The part of each example that has one.
    skipped : sequence of (example, reason)
    preferred : bool
        Whether they outrank other annotations of the same examples.
    """

    name: str
    classes: Mapping[str, Sequence[str]]
    sources: Sequence[str]
    located: bool
    parts: Mapping[str, str] = field(default_factory=dict)
    skipped: Sequence[tuple[str, str]] = ()
    preferred: bool = False


@dataclass(frozen=True)
class FileType:
    """The files that hold the cells of one kind of column.

    Attributes
    ----------
    kind : str
        The name of that kind.
    suffixes : tuple of str
    companions : frozenset of str
        Words that mark a file or a folder as made from other files of the set, as masks are.
    annotations : callable
        Finds the `Annotations` in a tree, given its examples.
    has_other_uses : bool
        Whether such files also hold tables or labels. They are then examples only where they are
        nearly all of a set's files.
    """

    kind: str
    suffixes: tuple[str, ...]
    companions: frozenset[str] = frozenset()
    annotations: Callable[[FileTree, Sequence[str]], Iterable[Annotations]] = lambda *_: ()
    has_other_uses: bool = False

    @property
    def noun(self) -> str:
        """What messages call one."""
        return noun_of(self.kind)

    def matches(self, name: str) -> bool:
        """Whether a file's extension, in any letter case, is one of the `suffixes`."""
        return name.lower().endswith(self.suffixes)

    def advice(self) -> str:
        """What to do with files in other formats."""
        return f"Convert the {self.noun}s to one of {', '.join(self.suffixes)}."

    def companions_among(self, paths: Collection[str]) -> list[str]:
        """The files that have another's path but for such a word: 7_mask.png, or masks/7.png."""
        marked = re.compile("|".join(self.companions) or "$^")
        keys = {path: self._key(path) for path in paths if marked.search(path.lower())}
        if not any(is_companion for _, is_companion in keys.values()):
            return []
        keys = {path: keys.get(path) or self._key(path) for path in paths}
        originals = {key for key, is_companion in keys.values() if not is_companion}
        return [path for path, (key, companion) in keys.items() if companion and key in originals]

    def _key(self, path: str) -> tuple[tuple[str, ...], bool]:
        """What a file's path shares with those of its companions, and whether it may be one."""
        *folders, name = (
            [token.lower() for token in _TOKEN.findall(step)]
            for step in path.rpartition(".")[0].split("/")
        )
        if len(name) > 2 and name[-2] in self.companions and name[-1].isdigit():
            name.pop()  # The second mask of an image is 7_mask_1.png.
        neutral = STORAGE_WORDS | self.companions
        # A folder with any other word, such as face_mask beside face, may be a class.
        kept = ["_".join(folder) for folder in folders if not neutral.issuperset(folder)]
        dropped = [word for folder in folders if neutral.issuperset(folder) for word in folder]
        key = (*kept, "_".join(word for word in name if word not in neutral))
        return key, not self.companions.isdisjoint([*dropped, *name])


def examples_among(
    name: str, paths: Collection[str], types: Sequence[FileType], fewest: int
) -> tuple[FileType, list[str]]:
    """The type that most of a set's files have, and those files.

    Under the `fewest` that are needed, they may be previews of files in a format that is not read.
    """
    found = {known: list(filter(known.matches, paths)) for known in types}
    found = {
        known: files
        for known, files in found.items()
        if known is types[0] or not known.has_other_uses or len(files) > _NEARLY_ALL * len(paths)
    }
    commonest = max(found, key=lambda known: len(found[known]))
    files = found[commonest]
    if len(files) >= fewest:
        return commonest, files
    suffixes = Counter(_suffix(path) for path in paths if not commonest.matches(path))
    [(suffix, count)] = suffixes.most_common(1) or [("", 0)]
    if not files or count >= max(fewest, 2 * len(files)):
        held = f" It holds {counted(count, 'file')} in a format that is not read ({suffix})."
        wanted = [commonest] if files else list(found)
        nouns, advice = " or ".join(f"{t.noun}s" for t in wanted), [t.advice() for t in wanted]
        raise InputError(
            f"There are {'too few' if files else 'no'} {nouns} in {name}."
            + (" ".join([held, *advice]) if count else " Check the path.")
        )
    return commonest, files


def ignored_notes(paths: Collection[str]) -> list[Note]:
    """Count the files that are neither examples nor labels."""
    if not paths:
        return []
    suffixes = ", ".join(suffix for suffix, _ in Counter(map(_suffix, paths)).most_common(5))
    message = f"{counted(len(paths), 'file')} of other types ignored ({suffixes})"
    return [Note("ignored-files", "files", message)]


def skipped_notes(skipped: Sequence[tuple[str, str]]) -> list[Note]:
    """Name the first few (file, reason) pairs, and count them all."""
    if not skipped:
        return []
    named = [
        Note("skipped-file", file, f"skipped: {reason}") for file, reason in skipped[:_MOST_NAMED]
    ]
    rest = f", of which {_MOST_NAMED} are named" if len(skipped) > _MOST_NAMED else ""
    return [
        *named,
        Note("skipped-files", "files", f"{counted(len(skipped), 'file')} skipped{rest}"),
    ]


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower() or "no extension"
