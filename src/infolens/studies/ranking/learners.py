"""One candidate with one family, trained again and again to look into the data."""

from dataclasses import replace

from infolens.core.arrays import Floats
from infolens.data.splits import Fold
from infolens.evaluation.engine import Learner
from infolens.models.base import Family, Training
from infolens.models.networks import length_for
from infolens.studies.ranking.candidates import Candidate
from infolens.studies.ranking.problems import Problem

# One model is trained here and not dozens, so it can afford to train for longer than in a race.
_LENGTH = 2


def make_learner(
    problem: Problem, candidate: Candidate, family: Family, device: str, random_state: int
) -> Learner:
    """A learner that fits the candidate anew each time. With fewer rows it takes as many steps."""
    rows = len(problem.train)

    def learn(fold: Fold) -> Floats:
        view = candidate(replace(problem, train=fold.train, held_out=fold.held_out))
        length = _LENGTH * length_for(rows) * max(rows / len(fold.train), 1)
        return family.predict(view, problem.target, fold, Training(random_state, length, device))

    return learn
