"""The trials that a study still owes, handed out batch by batch as results come back."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from infolens.studies.search.executors.local import Failure
from infolens.studies.search.losses import penalty_loss
from infolens.studies.search.sampler.cube import Parameters
from infolens.studies.search.spaces import SPACES, fits
from infolens.studies.search.study.costs import candidate_shape
from infolens.studies.search.study.folder import Study
from infolens.studies.search.study.proposals import Allowed, batch_of, propose, seed_for
from infolens.studies.search.study.records import CandidateAndFamily, Trial, best_trial
from infolens.studies.search.trial import Success, TrainingJob


class Agenda:
    """Keeps `queue` filled until each of the `pairs` has so many `trials` in `study`.

    A pair waits for its own batch alone, so the other pairs keep the workers busy meanwhile.
    """

    def __init__(
        self, study: Study, pairs: Sequence[CandidateAndFamily], trials: int, device: str
    ) -> None:
        self._study, self._trials, self._device = study, trials, device
        self._penalty = penalty_loss(study.data)
        self._open: dict[TrainingJob, Trial] = {}
        # Pairs take turns, so that a search that is cut short has seen some of each.
        turns = zip_longest(*(self._next_jobs(pair) for pair in pairs))
        self.queue = deque(job for turn in turns for job in turn if job is not None)

    def settle(self, job: TrainingJob, result: Success | Failure) -> None:
        """Record a job's result, and queue its pair's next batch if this one is complete."""
        trial, model = self._open.pop(job), None
        if isinstance(result, Failure):
            trial = replace(trial, failure=result.reason, retry=not result.repeatable)
        elif (loss := result.model.validation_loss) >= self._penalty:
            trial = replace(trial, failure=f"it diverged: its best validation loss was {loss:.3g}")
        else:
            model = result.model
            trial = replace(
                trial,
                validation_loss=loss,
                test_loss=model.test_loss,
                metrics=result.metrics,
                epochs=result.epochs,
                seconds=result.seconds,
            )
        self._study.record(trial, model)
        if all(other.pair != trial.pair for other in self._open.values()):
            self.queue.extend(self._next_jobs(trial.pair))

    def _next_jobs(self, pair: CandidateAndFamily) -> list[TrainingJob]:
        """The jobs that the pair needs next, which count as open from now on."""
        name, family = pair
        jobs = {}
        for trial in self._owed_trials(pair):
            design = SPACES[family].architecture(trial.parameters)
            seed = seed_for(self._study.settings.seed, family, trial.number)
            job = TrainingJob(name, design, trial.parameters["learning_rate"], seed, self._device)
            jobs[job] = trial
        self._open |= jobs
        return list(jobs)

    def _owed_trials(self, pair: CandidateAndFamily) -> list[Trial]:
        """The pair's best trial if its model is missing, or else the rest of its current batch."""
        finished = {trial.number: trial for trial in self._study.trials if trial.pair == pair}
        best = best_trial(finished.values())
        if best is not None and not (self._study.folder / best.model_file).exists():
            return [self._untrained(pair, best.number, best.parameters, best.sampler_notes)]
        first = next((number for number in range(self._trials) if number not in finished), None)
        if first is None:
            return []
        batch, settings = batch_of(first), self._study.settings
        numbers = range(batch.start, min(batch.stop, self._trials))
        history = [finished[number] for number in range(batch.start)]
        proposals = propose(
            pair[1], history, len(numbers), settings.sampler, settings.seed, self._size_check(pair)
        )
        return [
            self._untrained(pair, number, parameters, notes)
            for number, (parameters, notes) in zip(numbers, proposals, strict=True)
            if number not in finished
        ]

    def _untrained(
        self, pair: CandidateAndFamily, number: int, parameters: Parameters, notes: Parameters
    ) -> Trial:
        return Trial(*pair, number, parameters, self._penalty, sampler_notes=notes)

    def _size_check(self, pair: CandidateAndFamily) -> Allowed:
        name, family = pair
        images, target = self._study.data.images, self._study.data.target
        shape = candidate_shape(name, images)
        outputs, pixels = target.outputs, math.prod(images.shape[1:3])
        return lambda setting: fits(SPACES[family].architecture(setting), shape, outputs, pixels)
