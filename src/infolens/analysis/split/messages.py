"""The warnings and questions about the split."""

from infolens.analysis.split.candidates import Grouping, Timeline
from infolens.analysis.split.trials import Trial
from infolens.core.findings import DataWarning, Question
from infolens.core.options import option
from infolens.data.tables.layout import listed


def entity_warning(grouping: Grouping, noun: str) -> DataWarning:
    name, count = grouping.name, int(grouping.codes.max()) + 1
    message = (
        f"The {noun}s fall into {count:,} groups by {name}, and random folds can reward a model "
        "for recognising those. The figures here keep each group on one side of the split."
    )
    remedy = (
        f"Split your own data by {name} too, and do not use {name} as a feature. If the model will "
        f"only meet these same groups, use {option('group', 'none')}."
    )
    return DataWarning("repeated-entities", message, (name,), remedy, undermines=False)


def drift_warning(timeline: Timeline, noun: str) -> DataWarning:
    name = timeline.name
    message = (
        f"By {name}, later {noun}s follow other rules than earlier ones, which random folds hide. "
        "The figures here predict each period from those before it."
    )
    remedy = (
        f"Validate your own model on the latest {noun}s too, and retrain it as data arrives. If it "
        f"will not predict the future, use {option('time', 'none')}."
    )
    return DataWarning("drift", message, (name,), remedy, undermines=False)


def group_question(grouping: Grouping, trial: Trial, noun: str, *, decisive: bool) -> Question:
    if len(grouping.columns) == 1:
        what, how = f"values of {grouping.name}?", f"use {option('group', grouping.name)}"
    else:
        what = f"combinations of {listed(list(grouping.columns))}, which several {noun}s share?"
        how = f"add a column that names them, and give it to {option('group')}"
    message = (
        f"Will the model meet new {what} {both_figures(trial, 'for known ones', 'for new ones')} "
        f"The headline is for known ones. For new ones, {how}."
    )
    return Question("groups", message, grouping.columns, decisive)


def both_figures(trial: Trial, if_random: str, if_apart: str) -> str:
    """A sentence with the leading metric on each side of a `trial`."""
    name = next(iter(trial.random.measurements))
    random, apart = (_figure(name, h.measurements[name].value) for h in (trial.random, trial.apart))
    title = name.upper() if len(name) <= 4 else name.replace("_", " ")
    return f"A quick model's {title} is {random} {if_random}, but {apart} {if_apart}."


def _figure(metric: str, value: float) -> str:
    if metric.endswith("accuracy"):
        return f"{value:.1%}"
    return f"{value:,.0f}" if 1000 <= value < 1e15 else f"{value:.3g}"
