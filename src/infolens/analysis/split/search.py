"""Choosing the split: entities stay whole, and folds run forward where the data drifts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Literal

from infolens.analysis.split.candidates import Candidates, Grouping, Timeline
from infolens.analysis.split.messages import drift_warning, entity_warning, group_question
from infolens.analysis.split.trials import Trial, try_grouping, try_timeline
from infolens.core.findings import Audit
from infolens.data.dataset import Dataset
from infolens.data.splits import joined_groups
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.significance import LEAST_EFFECT, clearly_better

# Keeping entities whole costs next to nothing, so a small loss is reason enough.
_LEAST_FOR_ENTITIES = 0.01
_LEAST_DRIFT = 0.05
# Drift rests on one fit a side, and the test knows nothing of the luck of training.
_CAUTION_FOR_DRIFT = 20


@dataclass(frozen=True, eq=False)
class ChosenSplit:
    """How an analysis splits its data.

    Attributes
    ----------
    kind : str
        "given" is the data's own parts. Forward folds also keep any groups whole.
    column : str or None
        The column behind that kind of split.
    grouping, timeline : Grouping or Timeline, or None
        What was inferred.
    identifiers : tuple of str
        The columns that name entities. Models must not see them, whatever the split.
    audit : Audit
        The warnings and questions.
    on_random_folds : HeldOut or None
        What the cheap learner got there, if the split was inferred.
    """

    kind: Literal["random", "grouped", "forward", "given"] = "random"
    column: str | None = None
    grouping: Grouping | None = None
    timeline: Timeline | None = None
    identifiers: tuple[str, ...] = ()
    audit: Audit = field(default_factory=Audit)
    on_random_folds: HeldOut | None = None

    @property
    def inferred(self) -> bool:
        return self.grouping is not None or self.timeline is not None


def open_roles(data: Dataset) -> set[str]:
    """Which of "group" and "time" are to be inferred.

    A given validation part is the user's own answer to drift.
    """
    given = {"group": data.groups, "time": data.parts if data.time is None else data.time}
    return {role for role, values in given.items() if values is None} - {*data.roles.declined}


def choose_split(data: Dataset, candidates: Candidates | None, noun: str, seed: int) -> ChosenSplit:
    """The user's split, with whatever it leaves open settled by trials of the `candidates`."""
    split, roles = _as_given(data), open_roles(data)
    if candidates is None:
        return split
    if "group" in roles:
        split = _with_groups(split, candidates, noun, seed)
    if split.grouping is not None:
        groups = joined_groups(split.grouping.codes, candidates.groups)
        candidates = replace(candidates, groups=groups)
    return _with_time(split, candidates, noun, seed) if "time" in roles else split


def _as_given(data: Dataset) -> ChosenSplit:
    if data.time is not None:
        return ChosenSplit("forward", data.roles.time)
    if data.groups is not None:
        return ChosenSplit("grouped", data.roles.group)
    return ChosenSplit() if data.parts is None else ChosenSplit("given", data.roles.split)


def _with_groups(split: ChosenSplit, candidates: Candidates, noun: str, seed: int) -> ChosenSplit:
    """Group by the entities that flatter most. Failing any, ask about the other groupings.

    Forecasts are often for known entities, so with a given time there is only the question.
    """
    tried = cache(partial(try_grouping, candidates, seed=seed))

    def worst(groupings: Sequence[Grouping], least: float) -> tuple[Grouping, Trial] | None:
        trials = ((each, tried(each)) for each in groupings)
        clear = [(each, t) for each, t in trials if t and t.flatters(least, len(groupings))]
        return max(clear, key=lambda pair: pair[1].loss, default=None)

    entities = [each for each in candidates.groupings if each.entities and split.kind != "forward"]
    named = dict.fromkeys(each.name for each in entities if each.is_column)
    split = replace(split, identifiers=tuple(named))
    if found := worst(entities, _LEAST_FOR_ENTITIES):
        grouping, trial = found
        return replace(
            split,
            kind="grouped",
            column=grouping.name,
            grouping=grouping,
            audit=Audit([entity_warning(grouping, noun)]),
            on_random_folds=trial.random,
        )
    for each in entities:
        # Near twins with other labels can hide a faint signal from random folds.
        blind = each.presumed and tried(each)
        if each.thinned or (blind and not clearly_better(blind.random, least=0)):
            return replace(split, kind="grouped", column=each.name, grouping=each)
    others = [each for each in candidates.groupings if each not in entities]
    grave = worst(others, LEAST_EFFECT)
    # A smaller loss is worth a question where one column names groups that may well be new.
    single = [each for each in others if len(each.columns) == 1 and not each.recurs]
    if found := grave or worst(single, LEAST_EFFECT / 2):
        question = group_question(*found, noun, decisive=bool(grave) and not found[0].recurs)
        return replace(split, audit=Audit(questions=[question]))
    return split


def _with_time(split: ChosenSplit, candidates: Candidates, noun: str, seed: int) -> ChosenSplit:
    """Run forward along the first date that shows drift."""
    for timeline in candidates.timelines:
        trial = try_timeline(candidates, timeline, seed)
        if trial and trial.flatters(_LEAST_DRIFT, _CAUTION_FOR_DRIFT * len(candidates.timelines)):
            return replace(
                split,
                kind="forward",
                column=timeline.name,
                timeline=timeline,
                audit=split.audit + Audit([drift_warning(timeline, noun)]),
                on_random_folds=split.on_random_folds or trial.random,
            )
    return split
