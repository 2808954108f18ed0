"""The candidates of a data set of files, of any kind: folders, names and a label file's columns."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from infolens.analysis.split.candidates import Grouping, Timeline
from infolens.analysis.split.search import ChosenSplit
from infolens.core.arrays import Integers
from infolens.data.dataset import Dataset
from infolens.data.files.entities import file_groupings
from infolens.data.splits import read_times


class FileCandidates:
    """The `groupings` and `timelines` of some `rows` of the files, for the open `roles`."""

    def __init__(self, data: Dataset, rows: Integers, roles: Collection[str]) -> None:
        self._codes: dict[Grouping, Integers] = {}
        for name, codes, certain in file_groupings(data) if "group" in roles else ():
            some = pd.factorize(codes[rows])[0]
            if some.max() + 1 < len(some) and not _parts_keep_apart(data, codes):
                is_column = data.others is not None and name in data.others
                named = is_column and certain
                grouping = Grouping((name,), some, certain, is_column=is_column, presumed=named)
                self._codes[grouping] = codes
        self.groupings = list(self._codes)
        columns = data.others.items() if "time" in roles and data.others is not None else ()
        self.timelines = [
            Timeline(str(name), (dates - dates.min()).dt.total_seconds().to_numpy()[rows])
            for name, dates in columns
            if dates.dtype.kind == "M" and dates.notna().all()
        ]

    def following(self, data: Dataset, split: ChosenSplit) -> Dataset:
        """All the files, with the groups and the time that were chosen among these."""
        if split.grouping is not None:
            data = replace(data, groups=self._codes[split.grouping])
        if split.timeline is not None and data.others is not None:
            name = split.timeline.name
            data = replace(data, time=read_times(data.others[name], len(data), name))
        return data


def _parts_keep_apart(data: Dataset, groups: Integers) -> bool:
    """Whether the data comes with a split that has each group on one side already."""
    if data.parts is None:
        return False
    return bool(np.all(pd.Series(data.parts).groupby(groups).nunique() == 1))
