"""What a way of modelling offers to the search for the split."""

from collections.abc import Sequence
from dataclasses import dataclass

from infolens.core.arrays import Floats, Integers
from infolens.evaluation.engine import Learner
from infolens.targets.base import Target


@dataclass(frozen=True, eq=False)
class Grouping:
    """A way in which examples may belong together.

    Attributes
    ----------
    columns : tuple of str
        The one name that the option `group` takes for it or, if nothing names the groups, the
        several columns that their examples share.
    codes : ndarray of shape (n,)
        Each example's group, from 0.
    entities : bool
        Whether the groups are individuals, such as patients, that will be new in use. Others, such
        as shops, may recur, so they only ever raise a question.
    learner : Learner or None
        One that can recognise these groups, if the common one is too weak to.
    is_column : bool
        Whether options take its name, as they do not for the folders or stems of files.
    presumed : bool
        Whether the groups stay whole even if the cheap learner learns nothing, and so cannot tell.
    recurs : bool
        Whether the same groups are likely in use, so that the headline does not hang on new ones.
    thinned : bool
        Whether a sample has broken the groups up, so that no trial can clear them.
    """

    columns: tuple[str, ...]
    codes: Integers
    entities: bool
    learner: Learner | None = None
    is_column: bool = True
    presumed: bool = False
    recurs: bool = False
    thinned: bool = False

    @property
    def name(self) -> str:
        return self.columns[0]


@dataclass(frozen=True, eq=False)
class Timeline:
    """A column of dates, as `seconds` for each example. A missing date is NaN.

    It has a `learner` of its own where the dates are inputs.
    """

    name: str
    seconds: Floats
    learner: Learner | None = None


@dataclass(frozen=True, eq=False)
class Candidates:
    """Ways to split some examples, and a cheap `learner` that takes any fold of them.

    The `groups` stay whole in any case: they are the user's own, or copies.
    """

    target: Target
    learner: Learner
    groups: Integers | None = None
    groupings: Sequence[Grouping] = ()
    timelines: Sequence[Timeline] = ()
