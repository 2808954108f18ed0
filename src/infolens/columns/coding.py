"""What the numbers in a matrix of cells stand for, and how other cells get the same numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import compress
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.cluster.spreading import overlapped
from infolens.core.errors import InputError
from infolens.core.progress import Progress, silent, tracked
from infolens.core.state import stored
from infolens.kinds.base import Features, Kind, refuse_cells
from infolens.kinds.tabular.plain import Number

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_TRUTH = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_LABELS_A_STEP = 500
_EXTRACTING = Lock()  # Folds run in threads, and ask for the same labels.


@stored("codebook")
@dataclass(frozen=True, eq=False)
class Codebook:
    """The `codes` of a column's `count` labels. It holds `digests`, and not the labels' text."""

    digests: Array
    codes: Integers
    count: int

    @classmethod
    def of(cls, names: list[str], kept: Sequence[int]) -> "Codebook":
        """The book for those of the `names` that are at the `kept` positions."""
        codes = {_plainly(names[code]): code for code in kept}
        codes |= {names[code]: code for code in kept}
        return cls(_digests(list(codes)), np.array(list(codes.values()), np.int64), len(names))

    def find(self, names: list[str]) -> Integers:
        """The code of each name. Those that are not in the book get free codes of their own."""
        found = self._codes_of(names)
        unknown = np.flatnonzero(found < 0)
        found[unknown] = self._codes_of([_plainly(names[i]) for i in unknown])
        return np.where(found < 0, self.count + np.arange(len(names)), found)

    def _codes_of(self, names: list[str]) -> Integers:
        """Each name's code, or −1."""
        if not len(self.digests):
            return np.full(len(names), -1)
        wanted = _digests(names)
        places = self._order.take(
            self.digests.searchsorted(wanted, sorter=self._order), mode="clip"
        )
        return np.where(self.digests[places] == wanted, self.codes[places], -1)

    @cached_property
    def _order(self) -> Integers:
        return np.argsort(self.digests)


@dataclass(eq=False)
class LabelFeatures:
    """The features of a column's distinct `labels`, each extracted when it is first needed."""

    kind: Kind
    labels: pd.Series
    codes: Integers
    _known: Integers = field(default_factory=lambda: np.zeros(0, np.int64), init=False)
    _features: Features | None = field(default=None, init=False)

    def of(self, codes: Floats, progress: Progress = silent) -> Features:
        """Those of the cells with these `codes`."""
        places = pd.Index(self.codes.astype(float)).get_indexer(codes)
        with _EXTRACTING:
            new = np.setdiff1d(places[places >= 0], self._known)
            if len(new) or self._features is None:
                runs = np.array_split(new, 1 + len(new) // _LABELS_A_STEP)
                # An embedding may come from a cluster, whose workers need several runs at once.
                each = overlapped if self.kind.has_embedding else map
                found = each(self.kind.extract, (self.labels.iloc[run] for run in runs))
                pieces = list(tracked(found, f"Encoding {self.labels.name}", progress, len(runs)))
                self._features = Features.joined([*filter(None, [self._features]), *pieces])
                self._known = np.append(self._known, new)
            features, known = self._features, self._known
        return features.take(pd.Index(known).get_indexer(places))


@stored("coding")
@dataclass(frozen=True, eq=False)
class Coding:
    """What it takes to give another table's cells the same numbers, by column position.

    A categorical column's codes are positions in its `values`, or are looked up in a `Codebook`.
    A column of whole numbers that are too large for a float is counted from its entry in `origins`.
    Columns other than plain numbers have `kinds`, and the labels of some kinds have `features`.
    """

    values: dict[int, Any] = field(default_factory=dict)
    origins: dict[int, int] = field(default_factory=dict)
    kinds: dict[int, Kind] = field(default_factory=dict)
    features: dict[int, LabelFeatures] = field(default_factory=dict)

    def names(self, position: int) -> list[str]:
        """The text of each of a categorical column's values."""
        return _as_text(self.values[position])

    def take(self, positions: Integers | Sequence[int]) -> "Coding":
        """The coding of some of the columns."""
        places = np.asarray(positions, np.int64)

        def moved(entries: dict[int, Any]) -> dict[int, Any]:
            kept = np.flatnonzero(np.isin(places, list(entries))).tolist() if entries else []
            return {new: entries[int(places[new])] for new in kept}

        return Coding(*map(moved, (self.values, self.origins, self.kinds, self.features)))

    def forgetting(self, columns: Booleans) -> "Coding":
        """The same without features, or the values of some columns: there may be millions."""
        values = {at: () if columns[at] else known for at, known in self.values.items()}
        return Coding(values, self.origins, self.kinds)

    def read(self, frame: pd.DataFrame) -> tuple[Floats, "Coding"]:
        """Another table's matrix, and its coding, which has the features of its own labels."""
        matrix, features = np.empty(frame.shape, order="F"), {}
        plain = np.array([isinstance(t, np.dtype) and t.kind in "biuf" for t in frame.dtypes], bool)
        plain[[*self.kinds, *self.origins]] = False
        matrix[:, plain] = frame.iloc[:, plain].to_numpy(np.float64)
        plain[plain] = ~np.isinf(matrix[:, plain]).any(axis=0)
        for position in np.flatnonzero(~plain).tolist():
            cells, kind = frame.iloc[:, position], self.kinds.get(position, Number())
            if position not in self.values:
                matrix[:, position] = self._numbers(position, kind, cells)
                continue
            rows, labels = factorised(cells)
            labels = kind.read(labels)
            codes = self._codebook(position).find(_as_text(labels))
            matrix[:, position] = np.append(codes, np.nan)[rows]
            if kind.has_features:
                distinct, first = np.unique(codes, return_index=True)
                features[position] = LabelFeatures(kind, labels.iloc[first], distinct)
        return matrix, Coding(self.values, self.origins, self.kinds, features)

    def unseen(self, position: int, cells: pd.Series) -> tuple[int, list[str]]:
        """How many of a column's `cells` have labels that the earlier table lacked, and those."""
        rows, labels = factorised(cells)
        names, book = _as_text(labels), self._codebook(position)
        is_unseen = book.find(names) >= book.count
        return int(np.append(is_unseen, False)[rows].sum()), list(compress(names, is_unseen))

    def _numbers(self, position: int, kind: Kind, cells: pd.Series) -> Floats:
        present = cells.notna().to_numpy()
        read, numbers = kind.read(cells[present]), np.full(len(cells), np.nan)
        if position in self.origins:
            read = read.astype(object) - self.origins[position]
        numbers[present] = read.to_numpy(np.float64, na_value=np.nan)
        remedy = "Replace it with a number, or with NaN."
        refuse_cells(cells, np.isinf(numbers), "finite numbers", remedy)
        return numbers

    def _codebook(self, position: int) -> Codebook:
        if isinstance(known := self.values[position], Codebook):
            return known
        return Codebook.of(self.names(position), range(len(known)))


def factorised(cells: pd.Series) -> tuple[Integers, pd.Series]:
    """Each cell's position among the distinct ones, or −1 where it is missing, and those."""
    try:
        codes, values = pd.factorize(cells)
    except TypeError as error:
        raise InputError(
            f"Column {cells.name} holds lists or other containers. Give each cell one value."
        ) from error
    return codes, pd.Series(values, dtype=values.dtype, name=cells.name)


def _as_text(values: Any) -> list[str]:
    """A gap turns a column of integers into floats, so 1.0 must be the same value as 1."""
    values = values.tolist() if isinstance(values, pd.Series | pd.Index) else values
    return [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values]


def _plainly(name: str) -> str:
    """One spelling for "True", "TRUE" and "yes", and one for "1" and "1.0"."""
    found = _WHOLE_NUMBER.fullmatch(name)
    return found[1] if found else _TRUTH.get(name.lower(), name)


def _digests(names: list[str]) -> Array:
    hashes = (blake2b(name.encode(errors="surrogatepass"), digest_size=8) for name in names)
    return np.frombuffer(b"".join(each.digest() for each in hashes), "<u8")
