"""A small information-gain tree, whose questions are put in the table's own words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeClassifier

from infolens.analysis.tables.labelled import Labelled
from infolens.columns.encoder import MISSING_LEVEL, fit_encoder
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.information.measures.targets import target_codes

_MOST_LEAVES = 7
_DEPTH = 3
_MOST_COLUMNS = 50


@dataclass(frozen=True)
class Branch:
    """The rows that meet a `condition` and those of the branches above it.

    Attributes
    ----------
    depth : int
        0 at the root, whose condition is empty.
    outcome : str or float
        The commonest answer, with its `share`; or the median, whose share is None.
    gain : float or None
        The bits that this branch's own split gains on its rows. None at a leaf.
    """

    depth: int
    condition: str
    rows: int
    outcome: str | float
    share: float | None
    gain: float | None


def grow_tree(data: Labelled, positions: Integers) -> tuple[Branch, ...]:
    """The branches from the root down, depth first. A numeric target is split as quantile bins."""
    if not len(positions):
        return ()
    columns = data.columns.take(positions := positions[:_MOST_COLUMNS])
    encoder = fit_encoder(columns)
    # The tree can ask about a number, which may be missing, or about a category's common value.
    indicated = slice(len(encoder.numeric) + len(encoder.gaps), None)
    inputs = np.hstack([columns.values(encoder.numeric).T, encoder.raw(columns)[:, indicated]])
    owners = [*encoder.numeric, *encoder.owners[indicated]]
    levels = [None] * len(encoder.numeric) + encoder.indicated
    # It sees ranks, since its float32 would merge values such as time stamps.
    x = rankdata(inputs, axis=0, nan_policy="omit")
    model = DecisionTreeClassifier(
        criterion="entropy",
        max_depth=_DEPTH,
        max_leaf_nodes=_MOST_LEAVES,
        min_samples_leaf=max(5, len(data) // 200),
        min_impurity_decrease=4 / len(data),
        random_state=0,
    ).fit(x, target_codes(data.target.as_column()))
    tree, members = model.tree_, model.decision_path(x).toarray().T.astype(bool)
    bits = tree.impurity * tree.n_node_samples

    def walk(node: int, depth: int, condition: str) -> Iterator[Branch]:
        left, right, rows = tree.children_left[node], tree.children_right[node], members[node]
        gain = (bits[node] - bits[left] - bits[right]) / rows.sum() if left >= 0 else None
        yield Branch(depth, condition, int(rows.sum()), *data.target.take(rows).typical(), gain)
        if left >= 0:
            asked, sides = tree.feature[node], (members[left], members[right])
            column = data.features.iloc[:, positions[owners[asked]]]
            if (level := levels[asked]) is None:
                low, high = _about_a_number(column, inputs[:, asked], *sides)
            else:
                low, high = _about_a_level(column, level, members[left])
            yield from walk(left, depth + 1, low)
            yield from walk(right, depth + 1, high)

    return tuple(walk(0, 0, ""))


def _about_a_level(column: pd.Series, level: str, others: Booleans) -> tuple[str, str]:
    """In words, the two sides of a split between one `level` and the rows of the `others`."""
    name, rest = column.name, column[others].unique()
    level = "missing" if level == MISSING_LEVEL else level
    other = f"is {rest[0]}" if len(rest) == 1 and pd.notna(rest[0]) else f"is not {level}"
    return f"{name} {other}", f"{name} is {level}"


def _about_a_number(
    column: pd.Series, values: Floats, low: Booleans, high: Booleans
) -> tuple[str, str]:
    """In words, what sends a row to the `low` or the `high` side of a split on a number."""
    name, gaps = column.name, np.isnan(values)
    if gaps[high].all():
        return f"{name} is given", f"{name} is missing"
    if gaps[low].all():
        return f"{name} is missing", f"{name} is given"
    edge = column.iat[int(np.where(low & ~gaps, values, -np.inf).argmax())]
    if isinstance(edge, bool | np.bool_):
        words = f"{name} is false", f"{name} is true"
    else:
        text = f"{edge:.7g}" if isinstance(edge, float) else str(edge)
        text = text.removesuffix(" 00:00:00") if isinstance(edge, pd.Timestamp) else text
        words = f"{name} ≤ {text}", f"{name} > {text}"
    below, above = (" or missing" if gaps[side].any() else "" for side in (low, high))
    return words[0] + below, words[1] + above
