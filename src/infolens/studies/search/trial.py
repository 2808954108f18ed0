"""One trial: train one network on one candidate. This is all that a worker runs."""

import time
from dataclasses import dataclass
from typing import Any

from infolens.evaluation.metrics import with_interval
from infolens.kinds.image.sets import ImageSet
from infolens.models.fitted_networks import BuiltInNetwork
from infolens.models.pipelines.pixels import ImageForm
from infolens.networks.architectures import Architecture
from infolens.networks.examples import choose_device
from infolens.networks.experiment import run_experiment
from infolens.networks.schedules import Schedule
from infolens.networks.training import DivergedError
from infolens.studies.search.executors.local import Failure
from infolens.studies.search.model import SearchedNetwork, input_shape


@dataclass(frozen=True)
class TrainingJob:
    """What to train."""

    candidate: str
    architecture: Architecture
    learning_rate: float
    seed: int = 0
    device: str = "auto"


@dataclass(frozen=True)
class Success:
    """The best epoch's model, which knows its losses, its test metrics, and what training took."""

    model: SearchedNetwork
    metrics: dict[str, dict[str, Any]]
    epochs: int
    seconds: float


def run_trial(data: ImageSet, job: TrainingJob) -> Success | Failure:
    """Train by the paper's schedule. Whatever goes wrong in the training is the job's failure."""
    choose_device(job.device)  # A missing device would fail every job, so it stops the search.
    start = time.perf_counter()
    try:
        outcome = run_experiment(
            data, job.candidate, job.architecture, Schedule(job.learning_rate), job.seed, job.device
        )
    except DivergedError as error:
        return Failure(f"it diverged: {error}", repeatable=True)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}".strip().splitlines()[0])
    seconds = time.perf_counter() - start
    network = BuiltInNetwork.of(
        outcome.network,
        data.target.outputs,
        outcome.scale,
        architecture=job.architecture,
        input_shape=input_shape(outcome.representation, data.images.shape[1:]),
    )
    model = SearchedNetwork.of(
        ImageForm(data.images.shape[1:], data.images.dtype.name, data.white, data.pixel_range),
        outcome.representation,
        network,
        classes=data.target.classes,
        targets=data.target.names,
        validation_loss=outcome.validation_loss,
        test_loss=outcome.test_loss,
    )
    return Success(model, metrics_on_test_rows(model, data), outcome.epochs, seconds)


def metrics_on_test_rows(model: SearchedNetwork, data: ImageSet) -> dict[str, dict[str, Any]]:
    """The metrics of the model's own answers, without calibration, as JSON holds them."""
    rows = data.split.test
    answers = model.fitted.predict(model.view(data.images[rows]).joined()).astype(float)
    groups = None if data.groups is None else data.groups[rows]
    metrics = {
        name: with_interval(name, measured, groups)
        for name, measured in data.target.take(rows).metrics(answers).items()
    }
    return {
        name: {
            "value": float(m.value),
            "interval": list(map(float, m.interval)),
            "blind": float(m.blind),
        }
        for name, m in metrics.items()
    }
