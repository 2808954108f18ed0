"""What a study's networks cost to run, and how well they do in the user's metric."""

from dataclasses import replace

from infolens.core.arrays import Array
from infolens.networks.modules import footprint
from infolens.representations.transformer import Representation
from infolens.studies.search.model import input_shape
from infolens.studies.search.model_files import read_model
from infolens.studies.search.spaces import SPACES
from infolens.studies.search.study.folder import Study
from infolens.studies.search.study.records import Trial, best_of_each_pair
from infolens.studies.search.trial import metrics_on_test_rows


def candidate_shape(name: str, images: Array) -> tuple[int, ...]:
    """The (channels, height, width) that a network gets from a candidate of these images."""
    return input_shape(Representation(name).fit(images[:2]), images.shape[1:])


def measured_trials(study: Study) -> list[Trial]:
    """The study's trials, each with the size of its network.

    Older journals hold no metrics. Those of their trials that still have a model get them from it.
    """
    data, best = study.data, best_of_each_pair(study.trials)
    shapes = {name: candidate_shape(name, data.images) for name in {t.name for t in study.trials}}

    def measured(trial: Trial) -> Trial:
        if trial.metrics is None and trial in best:
            model = read_model(study.folder / trial.model_file)
            trial = replace(trial, metrics=metrics_on_test_rows(model, data))
        architecture = SPACES[trial.family].architecture(trial.parameters)
        size = footprint(architecture, shapes[trial.name], data.target.outputs)
        return replace(trial, parameter_count=size.parameters, multiplications=size.multiplications)

    return list(map(measured, study.trials))
