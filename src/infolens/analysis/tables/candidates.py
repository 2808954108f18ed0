"""The groupings and timelines of a table that the search for the split tries."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from infolens.analysis.split.candidates import Candidates, Grouping, Timeline
from infolens.analysis.split.entities import MOST_COLUMNS, Levels, repeated_levels
from infolens.analysis.split.trials import YEAR, sample_groups
from infolens.analysis.tables.labelled import Labelled
from infolens.columns.fingerprints import row_fingerprints
from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.threads import unlocked_cached_property
from infolens.data.splits import Fold, fold_rows
from infolens.evaluation.engine import Learner, cross_validate
from infolens.evaluation.significance import LEAST_EFFECT, clearly_better
from infolens.kinds.tabular.dates import Date
from infolens.models.base import Training
from infolens.models.tabular import Blend
from infolens.selection.copies import canonical_order
from infolens.selection.problem import SelectionProblem
from infolens.targets.base import Target

_MOST_MODEL_COLUMNS = 40
_MOST_ENTITIES, _MOST_SCREENED, _MOST_DOUBTFUL, _MOST_DATES = 3, 6, 2, 2
_PRIOR_ROWS = 2
_FEWEST_DISTINCT, _MOST_DISTINCT = 1 / 3, 0.9  # of the rows
_BIRTH = re.compile(r"birth|born|(^|[\W_])dob($|[\W_])", re.IGNORECASE)
_LONGEST_UNSORTED = 25 * YEAR


def table_candidates(
    data: Labelled,
    dropped: pd.DataFrame | None,
    roles: Collection[str],
    seed: int,
    thinned: pd.Series | None = None,
) -> Candidates | None:
    """What may split `data`. The columns that were `dropped` from it may still name entities.

    The column `thinned` is known to, though the sample of a long table may not show it.
    """
    if data.columns.is_sparse:
        return None
    copies = None if data.repeats is None else data.repeats.originals
    learner = _QuickModel(data, seed)
    groupings = _groupings(data, dropped, learner, seed) if "group" in roles else []
    if "group" in roles and thinned is not None:
        known = _thinned_entities(thinned, learner, data.target)
        groupings = [known, *(each for each in groupings if each.columns != known.columns)]
    timelines = list(_timelines(data, learner.without_extrapolating))[:_MOST_DATES]
    groups = copies if data.groups is None else data.groups
    return Candidates(data.target, learner, groups, groupings, timelines)


@dataclass(eq=False)
class _QuickModel:
    """The quick blend on the dates, and on the other columns that tell most."""

    data: Labelled
    seed: int

    @unlocked_cached_property
    def columns(self) -> Columns:
        columns = self.data.columns
        if len(columns) > _MOST_MODEL_COLUMNS:
            sample = self.data.sample(2000, self.seed)
            relevance = SelectionProblem(sample.columns, sample.target).relevance
            order = np.argsort(np.where(columns.featured, -np.inf, -relevance), kind="stable")
            columns = columns.take(np.sort(order[:_MOST_MODEL_COLUMNS]))
        return columns.take(canonical_order(columns))

    def __call__(self, fold: Fold) -> Floats:
        return Blend(quick=True).predict(self.columns, self.data.target, fold, Training(self.seed))

    def without_extrapolating(self, fold: Fold) -> Floats:
        """The same, but a trend that goes on counts as drift, while seasons and weekdays recur.

        Further members do without the dates, which may stand in for a cause, such as the weather.
        """
        rows, known, columns = np.concatenate(fold), len(fold.train), self.columns
        frame = self.data.features[list(columns.names)].iloc[rows].reset_index(drop=True)
        for at in _dates(columns):
            features, name = columns.features(at).take(rows), columns.name(at)
            chosen = columns.kind(at).fit(features.take(np.arange(known))).encode(features)
            frame = frame.assign(**{f"{name}: {part}": x for part, x in chosen.parts.items()})
            frame[name] = _folded_back(features.parts["trend"], known)
        own = Fold(np.arange(known), np.arange(known, len(rows)))
        target, training = self.data.target.take(rows), Training(self.seed)
        dated = read_columns(frame)
        undated = dated.take(np.setdiff1d(np.arange(len(columns)), _dates(columns)))
        views = [dated, undated] if undated.modelled.any() else [dated]
        return np.dstack([Blend(quick=True).predict(v, target, own, training) for v in views])


def _folded_back(seconds: Floats, known: int) -> Floats:
    """Each date beyond the first `known` moves back by whole years, or else to the last of them."""
    first, last = np.fmin.reduce(seconds[:known]), np.fmax.reduce(seconds[:known])
    folded = seconds - YEAR * np.ceil((seconds - last) / YEAR).clip(0)
    # In whole seconds, distinct dates would be taken for an identifier.
    return np.asarray(np.where(folded < first, last, folded) / YEAR)


def _dates(columns: Columns) -> list[int]:
    featured = np.flatnonzero(columns.featured).tolist()
    return [at for at in featured if isinstance(columns.kind(at), Date)]


def _groupings(
    data: Labelled, dropped: pd.DataFrame | None, learner: Learner, seed: int
) -> list[Grouping]:
    """The likeliest entities, and the few other groupings whose levels say much of the target."""
    columns, target = data.columns, data.target
    if dropped is not None and dropped.shape[1]:
        plain = data.features.iloc[:, np.flatnonzero(~columns.featured)[:MOST_COLUMNS]]
        columns = read_columns(
            pd.concat([dropped.select_dtypes(exclude="datetime"), plain], axis=1)
        )
    # Every column is fixed among the copies of a row.
    once = np.arange(len(data)) if data.repeats is None else data.repeats.kept
    labels = np.asarray(target.values, float).reshape(len(data), -1).T
    entities, others = list[Grouping](), list[Grouping]()
    for levels in repeated_levels(columns.take_rows(once), labels[:, once], seed):
        grouping = _grouping(columns, levels)
        # A quick model is too small to memorise entities, as the user's own would.
        if levels.is_entity or grouping.name in data.columns.names:
            grouping = replace(grouping, learner=recognising(learner, target, grouping.codes))
        (entities if levels.is_entity else others).append(grouping)
    others = [*others[:_MOST_SCREENED], *_equal_inputs(data, learner)]
    others = [each for each in others if _tells(each.codes, target, seed)]
    return [*entities[:_MOST_ENTITIES], *others[:_MOST_DOUBTFUL]]


def _thinned_entities(cells: pd.Series, learner: Learner, target: Target) -> Grouping:
    codes = _with_unnamed_apart(pd.factorize(cells)[0], cells.isna().to_numpy())
    learner = recognising(learner, target, codes)
    return Grouping((str(cells.name),), codes, True, learner, thinned=True)


def _equal_inputs(data: Labelled, learner: Learner) -> Iterator[Grouping]:
    """Among coarse columns, chance makes equal rows, and so hides those of a bootstrap.

    Where most rows are distinct, a model should still not need to have seen a row's very values.
    """
    columns, usable = data.columns, np.flatnonzero(data.columns.usable)
    if data.repeats is not None or len(usable) < 2 or columns.featured.any():
        return
    codes = pd.factorize(row_fingerprints(columns.matrix, usable))[0]
    if _FEWEST_DISTINCT < codes.max() / len(codes) < _MOST_DISTINCT:
        names = tuple(map(columns.name, usable.tolist()))
        yield Grouping(names, codes, False, recognising(learner, data.target, codes))


def _grouping(columns: Columns, levels: Levels) -> Grouping:
    positions = [levels.position, *(levels.fixed.tolist() if levels.measured else [])]
    values, codes = columns.values(positions), np.zeros(columns.rows, np.int64)
    for column in values:
        codes = codes * columns.rows + pd.factorize(column, use_na_sentinel=False)[0]
        codes = pd.factorize(codes)[0]
    groups = _with_unnamed_apart(codes, np.isnan(values[0]))
    names = tuple(map(columns.name, positions))
    return Grouping(names, groups, levels.is_entity, recurs=levels.recurs)


def _with_unnamed_apart(codes: Integers, unnamed: Booleans) -> Integers:
    return np.asarray(pd.factorize(np.where(unnamed, -1 - np.arange(len(codes)), codes))[0])


def _tells(groups: Integers, target: Target, seed: int) -> bool:
    """Whether a row's group tells enough by itself for a clear loss without it."""
    rows = sample_groups(groups, np.random.default_rng(seed))
    folds = fold_rows(target.take(rows), 3, random_state=seed)
    folds = [Fold(rows[fold.train], rows[fold.held_out]) for fold in folds]
    held_out = cross_validate(partial(_group_means, target, groups), folds, target)
    return clearly_better(held_out, least=LEAST_EFFECT / 2)


def recognising(learner: Learner, target: Target, groups: Integers) -> Learner:
    """The `learner`'s blend, with the mean label of each group as a further member."""
    return lambda fold: np.dstack([learner(fold), _group_means(target, groups, fold)])


def _group_means(target: Target, groups: Integers, fold: Fold) -> Floats:
    model = target.take(fold.train).fit(_GroupMeans(groups[fold.train]))
    return model.predict(groups[fold.held_out])


@dataclass(frozen=True, eq=False)
class _Lookup:
    """A prediction for each of the `known` groups, and a last one for any other."""

    known: Integers
    predictions: Floats

    def predict(self, groups: Integers) -> Floats:
        return np.asarray(self.predictions[pd.Index(self.known).get_indexer(groups)])


@dataclass(frozen=True, eq=False)
class _GroupMeans:
    """The mean label of each of the training rows' `groups`, shrunk towards that of all."""

    groups: Integers

    def classify(self, codes: Integers) -> _Lookup:
        shares = self.regress(np.eye(codes.max() + 1)[codes])
        return replace(shares, predictions=np.log(shares.predictions))

    def regress(self, values: Floats) -> _Lookup:
        known, own, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        sums = np.zeros((len(known) + 1, *values.shape[1:])) + _PRIOR_ROWS * values.mean(axis=0)
        np.add.at(sums, own, values)
        return _Lookup(known, (sums.T / (np.append(sizes, 0) + _PRIOR_ROWS)).T)


def _timelines(data: Labelled, learner: Learner) -> Iterator[Timeline]:
    """The dates that may tell when each row arose.

    A date of birth does not. It shows in its name, or in spanning decades in no order.
    """
    columns = data.columns
    for at in _dates(columns):
        if _BIRTH.search(columns.name(at)):
            continue
        seconds = columns.values([at])[0]
        known = seconds[np.isfinite(seconds)]
        ordered = abs(np.sign(np.diff(known)).mean()) > 0.5 or (np.diff(known) >= 0).all()
        if len(known) >= 0.9 * len(seconds) and (ordered or np.ptp(known) < _LONGEST_UNSORTED):
            yield Timeline(columns.name(at), seconds, learner)
