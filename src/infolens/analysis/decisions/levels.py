"""The model's metrics for each level of a column, and the columns that stand in for that one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.analysis.decisions.thresholds import error_rates
from infolens.columns.encoder import MISSING_LEVEL
from infolens.columns.typed import ID_NAME, read_columns
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.metrics import Metric
from infolens.information.measures.ranking import rank_columns
from infolens.selection.usable.method import DISCOVERY_RATE
from infolens.targets.classes import Classes

_MOST_LEVELS, _MOST_CODES, _MOST_VALUES, _RANGES = 50, 31, 12, 5
_OTHER_LEVELS = "(all others)"
_MOST_RANKED = 20_000
_LEAST_SHARE, _MOST_PROXIES = 0.05, 10


@dataclass(frozen=True)
class Level:
    """The held-out `examples` of one `level`, and the model's `metrics` on them."""

    level: str
    examples: int
    metrics: Mapping[str, Metric]


@dataclass(frozen=True)
class Proxy:
    """A `column` that tells this `share` of another's entropy."""

    column: str
    share: float


@dataclass(frozen=True)
class Breakdown:
    """The `levels` of a `column`, and its `proxies` among the model's inputs."""

    column: str
    levels: tuple[Level, ...]
    proxies: tuple[Proxy, ...]


def break_down(
    cells: pd.Series, held_out: HeldOut, columns: pd.DataFrame, random_state: int
) -> Breakdown:
    """`cells` and the other `columns` have a row for each held-out one."""
    levels = _levels(cells)
    found = []
    for code, name in enumerate(levels.categories):
        rows = np.flatnonzero(levels.codes == code)
        metrics = held_out.metrics_on(rows) | error_rates(held_out, rows)
        found.append(Level(name, len(rows), metrics))
    others = columns.drop(columns=cells.name, errors="ignore")
    return Breakdown(str(cells.name), tuple(found), _proxies(levels, others, random_state))


def _levels(cells: pd.Series) -> pd.Categorical:
    """Quantities are cut into ranges, and the rarest of very many levels are pooled."""
    if _is_quantity(cells):
        ranges = cells.groupby(np.ceil(cells.rank(pct=True) * _RANGES))
        names = ranges.transform("min").map(_spelt) + " to " + ranges.transform("max").map(_spelt)
    else:
        names = cells.astype(object).map(_spelt)
    names = names.where(names.isin(names.value_counts().index[:_MOST_LEVELS]), _OTHER_LEVELS)
    names = names.mask(cells.isna(), MISSING_LEVEL)
    order = cells if cells.dtype.kind in "biufMm" else names
    return pd.Categorical(names, pd.unique(names[order.sort_values().index]))


def _is_quantity(cells: pd.Series) -> bool:
    """An ID is none, and a few dozen whole numbers are as likely to be sites or hours."""
    if cells.dtype.kind not in "iufMm" or ID_NAME.search(str(cells.name)):
        return False
    is_whole = cells.dtype.kind in "iuf" and not (cells.dropna() % 1).any()
    return bool(cells.nunique() > (_MOST_CODES if is_whole else _MOST_VALUES))


def _spelt(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if value % 1 else f"{value:z.15g}"
    return str(value).removesuffix(" 00:00:00")


def _proxies(levels: pd.Categorical, columns: pd.DataFrame, seed: int) -> tuple[Proxy, ...]:
    if columns.empty or len(levels.categories) < 2:
        return ()
    rows = np.random.default_rng(seed).permutation(len(levels))[:_MOST_RANKED]
    codes = levels.codes[rows].astype(np.int64)
    target = Classes(("level",), codes, levels=tuple(levels.categories)).without_empty_classes()
    ranking = rank_columns(read_columns(columns.iloc[rows]), target, random_state=seed).table
    clear = ranking[(ranking["q_value"] <= DISCOVERY_RATE) & (ranking["share"] >= _LEAST_SHARE)]
    return tuple(map(Proxy, clear["name"], clear["share"]))[:_MOST_PROXIES]
