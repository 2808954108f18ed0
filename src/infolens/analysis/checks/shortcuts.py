"""Labels that a cue gives away: an image's size or camera, or a sound's sample rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import entropy, rankdata
from scipy.stats.contingency import crosstab

from infolens.analysis.checks.cues import Telling, could_tell, measure, questions
from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.findings import DataWarning
from infolens.data.splits import Fold
from infolens.kinds.contents import Cue
from infolens.targets.base import Target

_ROWS_A_BIN = 25
_BINS = (4, 64)
_TYPICAL_OF_A_CLASS = 3  # A value is typical if it is this many times as common as in the rest.
_LEAST_TYPICAL_SHARE = 0.1
_MOST_MEASURED = 20
_MOST_DESCRIBED = 3
_MOST_OF_A_CLASS = 0.6  # of what it takes to tell it from the rest
_FEWEST_IN_A_HEAP = 8
_NEIGHBOURS = 2  # A heap holds more examples than so many values on each side do together.


@dataclass(frozen=True, eq=False)
class _Answers:
    """An answer for each level of a cue."""

    by_level: Floats

    def predict(self, inputs: Integers) -> Floats:
        return self.by_level[inputs]


@dataclass(frozen=True, eq=False)
class _Lookup:
    """An `Estimator` that answers as the training rows with the same of `count` levels did."""

    levels: Integers
    count: int

    def classify(self, codes: Integers) -> _Answers:
        shares = [self.regress(codes == code).by_level for code in np.unique(codes)]
        return _Answers(np.log(np.column_stack(shares)))

    def regress(self, values: Array) -> _Answers:
        """Each level's mean, as if it had one more row with the mean of all."""
        totals = np.bincount(self.levels, values, minlength=self.count) + values.mean()
        return _Answers(totals / (np.bincount(self.levels, minlength=self.count) + 1))


def _looked_up(levels: Integers, known: Target, fold: Fold) -> Floats:
    return known.fit(_Lookup(levels[fold.train], levels.max() + 1)).predict(levels[fold.held_out])


def shortcut_warnings(
    cues: Sequence[Cue],
    descriptions: Sequence[Any],
    noun: str,
    target: Target,
    groups: Integers | None,
    random_state: int,
) -> list[DataWarning]:
    """A warning for each of the `cues` in the `descriptions` that gives a part of `target` away."""
    warnings = []
    for cue in cues:
        read = [cue.read(description) for description in descriptions]
        rows = np.flatnonzero([value is not None for value in read])
        values = np.array([read[row] for row in rows])
        if len(np.unique(values)) < 2:
            continue
        asked = questions(target.take(rows))
        among = None if groups is None else groups[rows]
        trials = [(cue, values, _MOST_OF_A_CLASS * cue.natural)]
        if cue.natural:
            trials.insert(0, (replace(cue, spell=str), _recurring(values, cue.spell), 0))
        for worded, seen, least in trials:
            tellings = _tellings(_levels(seen), asked, among, random_state)
            if tellings := [telling for telling in tellings if telling.share >= least]:
                warnings.append(_warning(worded, noun, seen, tellings, asked))
                break
    return warnings


def _recurring(values: Array, spell: Callable[[Any], str]) -> Array:
    """A name for each number but zero that many examples share, and one for all the others.

    Nature spreads a quantity out. Padding, cutting and normalising heap it up on one value.
    Zero is where nature does too: no silence at all, or a peak that was clipped.
    """
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    around = np.convolve(counts, np.ones(2 * _NEIGHBOURS + 1))[_NEIGHBOURS:-_NEIGHBOURS] - counts
    heaped = (counts >= _FEWEST_IN_A_HEAP) & (counts > around) & (distinct != 0)
    names = [f"exactly {spell(value)}" for value in distinct]
    return np.asarray(np.where(heaped, names, "varying")[codes])


def _levels(values: Array) -> Integers:
    """Names as codes, and numbers as ascending bins. A common number has a bin to itself."""
    if values.dtype.kind != "U":
        bins = np.clip(len(values) // _ROWS_A_BIN, *_BINS)
        values = (rankdata(values) - 0.5) * bins // len(values)
    return np.unique(values, return_inverse=True)[1]


def _tellings(
    levels: Integers, asked: dict[str, Booleans], groups: Integers | None, random_state: int
) -> list[Telling]:
    """The subjects that the levels give away, the clearest first."""
    # Counting on all rows flatters a cue. It is quick, and spares most questions their folds.
    counted = {name: _counted_information(levels, belongs) for name, belongs in asked.items()}
    hopeful = [name for name in asked if could_tell(counted[name], asked[name])]
    hopeful.sort(key=lambda name: -counted[name])
    predictor = partial(_looked_up, levels)
    found = (
        measure(n, asked[n], predictor, groups, random_state) for n in hopeful[:_MOST_MEASURED]
    )
    tellings = sorted(filter(None, found), key=lambda telling: -telling.share)
    # Whatever marks out one class also says a little about each of the others: it is not them.
    marked = [t for t in tellings if _has_typical_levels(levels, asked[t.subject])]
    return marked or tellings[:1]


def _has_typical_levels(levels: Integers, belongs: Booleans) -> bool:
    typical = _enrichment(levels, belongs) >= _TYPICAL_OF_A_CLASS
    return bool(typical[levels[belongs]].mean() >= _LEAST_TYPICAL_SHARE)


def _counted_information(levels: Integers, belongs: Booleans) -> float:
    counts = crosstab(levels, belongs).count
    return float(
        entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1)) - entropy(counts.ravel())
    )


def _enrichment(levels: Integers, belongs: Booleans) -> Floats:
    """How many times as common each level is among the rows that belong as among the rest."""
    inside, outside = (np.bincount(levels, rows) for rows in (belongs, ~belongs))
    # Two rows are added to the rest, so that a level which hardly occurs does not stand out.
    return np.asarray(inside / inside.sum() / ((outside + 2) / (outside.sum() + 2)))


def _warning(
    cue: Cue, noun: str, values: Array, tellings: list[Telling], asked: dict[str, Booleans]
) -> DataWarning:
    facts = [
        _fact(cue, noun, values, t.subject, asked[t.subject]) for t in tellings[:_MOST_DESCRIBED]
    ]
    message = f"The {cue.name} alone {tellings[0]}. {' '.join(facts)}"
    if more := len(tellings[_MOST_DESCRIBED:]):
        message += f" It gives away {more:,} more, which the JSON result names."
    return DataWarning("shortcut", message, tuple(t.subject for t in tellings), cue.remedy)


def _fact(cue: Cue, noun: str, values: Array, subject: str, belongs: Booleans) -> str:
    """The name, or the range of numbers, that is most typical of the subject."""
    levels = _levels(values)
    enrichment = _enrichment(levels, belongs)
    typical = enrichment >= min(_TYPICAL_OF_A_CLASS, enrichment.max())
    runs = np.arange(len(typical)) if values.dtype.kind == "U" else np.cumsum(~typical)
    candidates = belongs & typical[levels]
    fullest = np.bincount(runs[levels][candidates]).argmax()
    own = np.sort(values[candidates & (runs[levels] == fullest)])
    within = (values >= own[0]) & (values <= own[-1])
    ends = sorted(set(map(cue.spell, own[[0, -1]])), key=lambda end: (len(end), end))
    phrase = cue.phrase.format(" to ".join(ends))
    return (
        f"Of the {noun}s of {subject!r}, {within[belongs].mean():.0%} {phrase}, "
        f"against {within[~belongs].mean():.0%} of the rest."
    )
