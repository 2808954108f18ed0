"""The groups of new examples, beside those of the training examples."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from infolens.analysis.split.search import ChosenSplit
from infolens.core.arrays import Booleans, Integers
from infolens.core.findings import Audit, DataWarning
from infolens.data.dataset import Dataset
from infolens.data.files.entities import file_groupings


class Entities(NamedTuple):
    """A code for each `old` and each `new` example, by the `name` of what groups them."""

    name: str
    old: Integers
    new: Integers

    @property
    def known(self) -> Booleans:
        """Which new examples share a group with old ones."""
        return np.isin(self.new, self.old)


def entities_of(
    old: Dataset, new: Dataset, split: ChosenSplit, groups: Integers
) -> Entities | None:
    """The given or inferred groups, if the `new` examples tell theirs.

    `groups` are those that the analysis gave the `old` examples.
    """
    if old.groups is not None and new.groups is not None:
        name, keys = old.roles.group or "group", pd.DataFrame(np.append(old.groups, new.groups))
    elif split.grouping is None:
        return None
    elif old.table is None or new.table is None:
        return _entities_of_files(old, new, split.grouping.name, groups)
    elif set(columns := list(split.grouping.columns)) <= set(new.table.frame):
        # An ID that the user dropped is no input, but still in the table.
        sides = old.table.frame[columns].iloc[old.rows], new.table.frame[columns].iloc[new.rows]
        name, keys = split.grouping.name, pd.concat(sides)
    else:
        return None
    codes = keys.astype(object).groupby(list(keys), sort=False).ngroup().to_numpy(float)
    alone = len(codes) + np.arange(len(codes))
    return Entities(
        name, *np.split(np.where(codes >= 0, codes, alone).astype(np.int64), [len(old)])
    )


def _entities_of_files(old: Dataset, new: Dataset, name: str, groups: Integers) -> Entities | None:
    """Of the groupings of that `name` among all the files, the one most like the `groups`."""
    whole = old.joined(new)
    # The labels only rule out groupings, so the new files can borrow any.
    whole = replace(whole, target=old.labels.take(np.arange(len(whole)) % len(old)))
    if old.others is not None and new.others is not None:
        whole = replace(whole, others=pd.concat([old.others, new.others], join="inner"))
    found = [each.codes for each in file_groupings(whole) if each.name == name]
    if not found:
        return None
    codes = max(found, key=lambda codes: adjusted_rand_score(groups, codes[: len(old)]))
    return Entities(name, *np.split(codes, [len(old)]))


def shared_entities_audit(entities: Entities | None, split: ChosenSplit, noun: str) -> Audit:
    """Where the headline is for new entities, a test set of known ones answers another question."""
    if entities is None or split.kind == "forward" or not entities.known.any():
        return Audit()
    message = (
        f"{entities.known.sum():,} of the {len(entities.new):,} test {noun}s share their "
        f"{entities.name!r} with training {noun}s. The test figure includes them, so it is too "
        "good for a new one."
    )
    remedy = f"Go by the headline, or draw a test set that has each {entities.name!r} to itself."
    warning = DataWarning("repeated-entities", message, (entities.name,), remedy, undermines=False)
    return Audit([warning])
