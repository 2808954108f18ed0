"""A search from start to end: open the study, score the candidates, and run the trials."""

import platform
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.core.progress import Progress, silent
from infolens.kinds.image.sets import ImageSet
from infolens.studies.ranking.compare import compare
from infolens.studies.ranking.problems import problem_without_test_rows
from infolens.studies.search.executors.workers import Executor, cluster_executor, local_executor
from infolens.studies.search.losses import SHOWN_UNITS, guess_loss, penalty_loss, shown_loss
from infolens.studies.search.study.agenda import Agenda
from infolens.studies.search.study.costs import measured_trials
from infolens.studies.search.study.folder import Study, open_study
from infolens.studies.search.study.records import CandidateScore, best_trial
from infolens.studies.search.study.results import SearchResult, find_agreements, find_winners
from infolens.studies.search.study.settings import make_settings, searched_pairs, whole_number


def run_search(
    data: ImageSet,
    folder: Path,
    *,
    trials: int,
    representations: Sequence[str] | None = None,
    families: Sequence[str] | None = None,
    top: int | None = None,
    sampler: str = "gp-hedge",
    n_jobs: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    random_state: int = 0,
    progress: Progress = silent,
) -> SearchResult:
    """Begin, resume or extend the study in `folder`. See `search_architectures`."""
    trials = whole_number("trials", trials, least=1)
    channels = data.images.shape[-1]
    settings, notes = make_settings(representations, families, top, sampler, random_state, channels)
    workers = _workers(n_jobs, scheduler, device, folder, progress)
    with workers as executor, open_study(folder, data, settings) as study:
        if not study.scores:
            # On a cluster, `device` is that of the workers, which this machine may lack.
            _begin(study, device if scheduler is None else "auto", progress)
        if study.trials:
            resumed = f"resumed with {counted(len(study.trials), 'trial')}"
            notes += (Note("resumed", "study", resumed),)
        run_trials(study, trials, device, executor, progress)
        return _result(study, notes)


def run_trials(
    study: Study, trials: int, device: str, executor: Executor, progress: Progress
) -> None:
    """Bring every pair of an open study to so many `trials`."""
    pairs = searched_pairs(study.settings, study.scores)

    def report() -> None:
        done = sum(trial.number < trials for trial in study.trials)
        progress("Searching", done, trials * len(pairs), _standing(study))

    study.reopen_passing_failures(trials)
    report()
    agenda = Agenda(study, pairs, trials, device)
    with closing(executor(study.data, agenda.queue)) as results:
        for job, result in results:
            agenda.settle(job, result)
            report()


def _workers(
    n_jobs: int | None, scheduler: str | None, device: str, folder: Path, progress: Progress
) -> AbstractContextManager[Executor]:
    if scheduler is None:
        return nullcontext(local_executor(n_jobs, device))
    if n_jobs is not None:
        either = f"{option('scheduler')} or {option('n_jobs')}"
        raise InputError(f"A cluster decides its own workers. Give {either}, not both.")
    name = f"infolens {platform.node()}:{folder.resolve()}"
    return cluster_executor(scheduler, name, device, progress)


def _begin(study: Study, device: str, progress: Progress) -> None:
    """Score the candidates without the test rows, since the scores may steer the search."""
    settings = study.settings
    comparison = compare(
        problem_without_test_rows(study.data),
        settings.representations,
        settings.families,
        device=device,
        random_state=settings.seed,
        progress=progress,
    )
    scores = [
        CandidateScore(placing.name, family, rank, placing.information.value, placing.omi.score)
        for family, ranking in comparison.rankings.items()
        for rank, placing in enumerate(ranking.placings, start=1)
    ]
    notes, candidates = list(comparison.notes), len({score.name for score in scores})
    if settings.top is not None and settings.top < candidates:
        chosen = f"each family's best {settings.top} of {candidates} candidates"
        message = f"{chosen}, by usable information on the validation rows"
        notes.append(Note("top-candidates", "top", message))
    study.begin(scores, notes)


def _standing(study: Study) -> str:
    best = best_trial(study.trials)
    if best is None:
        return ""
    task = study.data.target.task
    loss = f"loss {shown_loss(task, best.validation_loss):.3f} ({SHOWN_UNITS[task]})"
    return f"best so far: {best.name}, {best.family}, {loss}"


def _result(study: Study, notes: tuple[Note, ...]) -> SearchResult:
    data = study.data
    trials = tuple(sorted(measured_trials(study), key=lambda trial: (trial.pair, trial.number)))
    failed = Counter((t.failure, t.retry) for t in trials if t.failure is not None).most_common()
    winners = find_winners(trials, study.scores)
    if not winners:
        (reason, retry), _ = failed[0]
        remedy = "repeat the command, which tries them again" if retry else "begin a new study"
        raise InputError(
            f"All {counted(len(trials), 'trial')} in {study.folder} failed, most often so: "
            f"{reason}. Remove the cause, and {remedy}."
        )
    failures = []
    for (reason, retry), count in failed:
        message = f"{count:,} failed and got the penalty loss of {penalty_loss(data):.3g}"
        again = ", until resuming the search tries them again" if retry else ""
        failures.append(Note("failed-trials", "trials", f"{message}{again}: {reason}"))
    return SearchResult(
        name=data.name,
        task=data.target.task,
        guess_loss=guess_loss(data),
        folder=study.folder,
        finished=trials,
        winners=winners,
        agreements=find_agreements(winners),
        notes=(*data.notes, *notes, *study.notes, *failures),
        test_rows=len(data.split.test),
    )
