"""The split behind an analysis: in its verdict, its JSON and its commands."""

from collections.abc import Mapping
from typing import Any

from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details
from infolens.analysis.split.search import ChosenSplit
from infolens.core.units import nats_per
from infolens.evaluation.metrics import is_beyond
from infolens.report.commands import also_dropping
from infolens.report.metrics import TITLES, leading, metric_text, metrics_json
from infolens.report.text import shortened


def both_splits(findings: Findings[Details]) -> str:
    """One sentence with the headline's figure and that of random folds, if the splits differ."""
    headline, random, split = findings.headline, findings.on_random_folds, findings.split
    if headline is None or random is None:
        return ""
    name, metric = leading(headline.metrics)
    if name not in random.metrics:
        return ""
    honest, flattered = (metric_text(name, each.value) for each in (metric, random.metrics[name]))
    if split.kind == "grouped":
        sides = f"for a new {split.column or 'group'}", "for one that is already in the data"
    elif split.kind == "forward":
        sides = f"forward in time, by {split.column}", "on random folds"
    else:
        sides = "on the given split", "on random folds"
    text = f"The {TITLES[name]} is {honest} {sides[0]}, and {flattered} {sides[1]}."
    if split.audit.warnings and not is_beyond(name, random.metrics[name].value, metric):
        text += " Random folds do not clearly flatter this model, but they may flatter yours."
    return text


def flattery(findings: Findings[Details]) -> str:
    """A sentence, if random folds score beyond the headline's interval and no warning says why."""
    headline, random, split = findings.headline, findings.on_random_folds, findings.split
    if headline is None or random is None or split.audit.warnings:
        return ""
    name, metric = leading(headline.metrics)
    if (theirs := random.metrics.get(name)) is None or not is_beyond(name, theirs.value, metric):
        return ""
    how = f"by {shortened(split.column, 40)}" if split.column else "this way"
    return f"Random folds flatter a model here, so keep splitting {how}."


def split_json(findings: Findings[Details]) -> dict[str, Any]:
    """The keys `split` and `on_random_folds` of `task`."""
    split, random = findings.split, findings.on_random_folds
    return {
        "split": {"kind": split.kind, "column": split.column, "inferred": split.inferred},
        "on_random_folds": random
        and {
            "information": random.information.value / nats_per("bits"),
            "metrics": metrics_json(random.metrics),
        },
    }


def with_split(options: Mapping[str, Any], split: ChosenSplit) -> dict[str, Any]:
    """The `options` of an analysis, and those that ask for the split that it inferred."""
    options = dict(options)
    if split.grouping is not None and split.grouping.is_column:
        options["group"] = split.grouping.name
    if split.timeline is not None:
        options["time"] = split.timeline.name
    if unused := [name for name in split.identifiers if name != options.get("group")]:
        options["drop"] = also_dropping(options, unused)
    return options
