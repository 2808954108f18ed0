"""What the one analysis needs from a way of modelling a data set.

Columns of any kind are modelled together, by `tables`. A kind may bring a way of its own for a data
set that has nothing else, as images do with backbones and networks.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from infolens.analysis.split.candidates import Candidates
from infolens.analysis.split.search import ChosenSplit
from infolens.columns.typed import Columns
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.core.progress import Progress, silent
from infolens.core.units import nats_per
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.data.splits import Fold, group_codes, joined_groups
from infolens.evaluation.calibration import Calibration
from infolens.evaluation.engine import HeldOut, Learner, cross_validate
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.selection_bias import beats
from infolens.kinds.contents import Preview
from infolens.models.pipelines.base import FullPipeline
from infolens.targets.base import Target


@dataclass(frozen=True)
class Run:
    """The settings that every analysis has. With `every_example`, none is left unevaluated."""

    max_samples: int | None = None
    every_example: bool = False
    random_state: int = 0
    progress: Progress = silent
    goal: float | None = None


class Sample(NamedTuple):
    """The examples that models saw: their `names`, and their `positions` in the user's data.

    Copies of an example share one of the `groups`.
    """

    names: Array
    positions: Integers
    target: Target
    groups: Array | None


class Kept(NamedTuple):
    """The model that the user keeps."""

    pipeline: FullPipeline
    calibration: Calibration


@dataclass(frozen=True, eq=False, kw_only=True)
class EvaluatedModel:
    """A model, with its predictions of examples that it never saw.

    Attributes
    ----------
    refit : callable
        Trains the same model on all the examples, for the user to keep.
    at_refit_size : callable
        Held-out predictions from about as many examples as `refit` has, if the folds had far fewer.
    learner : Learner or None
        Trains it on any fold, for the learning curve. A model that is too slow to repeat has none.
    learner_name : str
        What the learner trains, where that is not quite this model.
    """

    name: str
    held_out: HeldOut = field(repr=False)
    refit: Callable[[Progress], FullPipeline] = field(repr=False)
    at_refit_size: Callable[[Progress], HeldOut | None] = field(default=lambda _: None, repr=False)
    learner: Learner | None = field(default=None, repr=False)
    learner_name: str = ""

    @property
    def information(self) -> Estimate:
        """In bits."""
        return self.held_out.information / nats_per("bits")

    def kept(self, progress: Progress) -> Kept:
        """The refitted model, with its calibration."""
        pipeline = self.refit(progress)
        return Kept(pipeline, (self.at_refit_size(progress) or self.held_out).calibration())


_AnyModel = TypeVar("_AnyModel", bound=EvaluatedModel)


def best_of(models: Iterable[_AnyModel | None]) -> _AnyModel | None:
    """The best of those `models` that there are. Of equals, it is the first."""

    def better(best: _AnyModel, model: _AnyModel) -> _AnyModel:
        return model if beats(model.held_out, best.held_out) else best

    present = list(filter(None, models))
    return reduce(better, present) if present else None


class Evaluated(NamedTuple):
    """A `model`'s predictions of some of a `sample`, and `previews` of rows: pictures or text."""

    model: str
    held_out: HeldOut
    sample: Sample
    previews: Callable[[Integers], Sequence[Preview | str]] = lambda rows: ()
    notes: Sequence[Note] = ()


class Membership(NamedTuple):
    """For each of the `examples`: its final group, and why it was `dropped`, or else "".

    A copy is dropped in favour of its original, even where the analysis kept the two together.
    """

    examples: Array
    groups: Array | None
    dropped: Array

    def of(self, data: Dataset) -> tuple[Integers, Array]:
        """Each row's group and reason. One that the analysis never saw has only its given group."""
        place = {name: at for at, name in enumerate(self.examples.tolist())}
        seen = np.array([place.get(name, -1) for name in data.examples.tolist()])
        codes, alone = group_codes(self.groups, len(self.examples)), -1 - np.arange(len(data))
        groups = pd.factorize(alone if codes is None else np.where(seen >= 0, codes[seen], alone))[
            0
        ]
        if (seen < 0).any():
            groups = joined_groups(groups, group_codes(data.groups, len(data)))
        return groups, np.where(seen >= 0, self.dropped[seen], "").astype(object)


class CopyOfOld(NamedTuple):
    """A `row` of new examples, the training example that is its `original`, and `how` they differ.

    A `conflict` of their labels is told in words.
    """

    row: int
    original: str | int
    how: str
    conflict: str = ""


class Details:
    """What one way of modelling adds to the findings. A report has sections for each subclass."""

    @property
    def rough_information(self) -> Estimate:
        """The bits that were estimated without a model, where none was trained."""
        return Estimate(0, 0, 0)


class Modelling(ABC):
    """One data set on its way through the analysis, which calls these methods in their order."""

    noun: str
    """What one example is called."""

    repeats_headline = False
    """Whether `on_random_folds` evaluates the headline's own model, and no quicker one."""

    run: Run
    device: str | None = None

    def needed_columns(self) -> Sequence[str]:
        """The columns that new examples must have."""
        return ()

    def threads(self) -> AbstractContextManager[None]:
        """The context within which all the work is done."""
        return nullcontext()

    def split_candidates(self, roles: Collection[str]) -> Candidates | None:
        """The groupings and timelines to try. `roles` holds "group", "time" or both."""
        return None

    def use_split(self, split: ChosenSplit) -> None:  # noqa: B027
        """From now on, follow what was inferred from those candidates."""

    @abstractmethod
    def evaluate(self) -> Sequence[EvaluatedModel]:
        """The models among which the headline's is chosen."""

    def other_runs(self) -> Sequence[HeldOut]:
        """Those that lost an earlier choice, and so count in the selection bias."""
        return ()

    def on_random_folds(self, model: EvaluatedModel) -> HeldOut | None:
        """What a model like the headline's gets on folds that heed neither groups nor time."""
        return None

    def membership(self) -> Membership:
        sample = self.sample
        return Membership(sample.names, sample.groups, np.full(len(sample.names), "", object))

    @property
    @abstractmethod
    def target(self) -> Target:
        """The labels that the report describes."""

    @property
    @abstractmethod
    def sample(self) -> Sample: ...

    @property
    @abstractmethod
    def folds(self) -> Sequence[Fold]:
        """The folds of the sample."""

    @property
    def curve_folds(self) -> Sequence[Fold]:
        """Those of them that the learning curve may use."""
        return self.folds

    @property
    def examples_left_out(self) -> int:
        """How many are of no use to any model, as synthetic rows are."""
        return 0

    @property
    def examples_seen(self) -> int:
        """How many examples the models could learn from, in one fold or another."""
        return len(self.sample.target)

    def leading_columns(self) -> Sequence[str]:
        """The names of the input columns that can describe a segment, the most relevant first."""
        return ()

    @abstractmethod
    def audit(self, best: HeldOut | None) -> tuple[Audit, Sequence[Note]]:
        """The faults of the data. `best` holds the headline's predictions."""

    def examples(self, model: EvaluatedModel) -> Evaluated:
        """The predictions in which to look for wrong labels. `model` has a learner."""
        sample, held_out = self.sample, model.held_out
        wanted = sum(len(fold.held_out) for fold in self.folds)
        if not self.run.every_example or len(held_out.rows) >= wanted:
            return Evaluated(model.name, held_out, sample)
        assert model.learner is not None
        held_out = cross_validate(
            model.learner, self.folds, sample.target, sample.groups, self.run.progress
        )
        return Evaluated(model.learner_name or model.name, held_out, sample)

    @abstractmethod
    def details(self, best: HeldOut | None) -> tuple[Details, Sequence[Note]]:
        """All else that was found, and all that was inferred, sampled or skipped on the way."""

    @abstractmethod
    def copies_in(self, test: NewExamples) -> Sequence[CopyOfOld]:
        """The labelled `test` examples that repeat any of the training examples."""

    def synthetic_in(self, test: NewExamples) -> Integers:
        """The labelled `test` examples that were made out of others."""
        return np.arange(0)

    @abstractmethod
    def side_by_side(self, rows: Integers, new: Dataset) -> Columns | Floats:
        """Features of some `rows` of the sample and then of `new` examples, without their labels.

        They are columns, which a report can name, or else an embedding.
        """

    def previews_of(self, new: Dataset) -> Sequence[Preview | str]:
        """A picture or some text for each of a few new examples."""
        return ()
