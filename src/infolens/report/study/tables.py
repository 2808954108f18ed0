"""A search's networks as tables and in words."""

from collections.abc import Sequence

from infolens.core.notes import counted
from infolens.networks.architectures import Architecture, Conv, Dense, ResNet
from infolens.report.document import TextTable
from infolens.report.metrics import TITLES, metric_text
from infolens.report.text import number
from infolens.studies.search.losses import SHOWN_UNITS, shown_loss
from infolens.studies.search.spaces import SPACES
from infolens.studies.search.study.records import Trial, best_for_their_cost
from infolens.studies.search.study.results import SearchResult


def leading_metric(search: SearchResult) -> str:
    """The name of the metric that suits the task best. A winner always has its metrics."""
    return next(iter(search.winners[0].trial.metrics or {}))


def metric_cell(trial: Trial, name: str) -> str:
    """A trial's test metric, or a dash where an older study did not record it."""
    return metric_text(name, trial.metrics[name]["value"]) if trial.metrics else number(None)


def winners_table(search: SearchResult) -> TextTable:
    """The best network of each candidate and family."""
    caption = (
        "A candidate is a form of the images, such as rgb for the plain pixels, and a family is a "
        "kind of network. The loss on the validation images chose each network and the order."
    )
    return _networks(search, [winner.trial for winner in search.winners], caption)


def cheap_networks_table(search: SearchResult) -> TextTable:
    """The networks on the line of the chart of loss against size."""
    caption = (
        "These are the networks on the line. The study keeps the weights of only the best network "
        "of each candidate and family."
    )
    return _networks(search, best_for_their_cost(search.finished), caption)


def _networks(search: SearchResult, trials: Sequence[Trial], caption: str) -> TextTable:
    metric, best = leading_metric(search), search.winners[0].trial
    losses, sizes = ["validation loss", "test loss"], ["parameters", "multiplications"]
    header = ["candidate", "family", *losses, f"test {TITLES[metric]}", *sizes, "network"]
    rows = [
        [
            trial.name,
            trial.family,
            number(shown_loss(search.task, trial.validation_loss), 3),
            number(shown_loss(search.task, trial.test_loss), 3),
            metric_cell(trial, metric),
            number(trial.parameter_count, 0),
            number(trial.multiplications, 0),
            f"{layers_text(SPACES[trial.family].architecture(trial.parameters))}, "
            f"rate {trial.parameters['learning_rate']:.1e}",
        ]
        for trial in trials
    ]
    units = (
        f"The unit of a loss is {SHOWN_UNITS[search.task]}, and multiplications are for one image."
    )
    highlight = [row for row, trial in enumerate(trials) if trial is best]
    return TextTable(header, rows, f"{caption} {units}", highlight)


def agreements_table(search: SearchResult) -> TextTable:
    """Whether the scores foretold the order of the test losses."""
    header = ["family", "scored highest", "lowest test loss", "regret", "ρ usable", "ρ OMI"]
    rows = [
        [a.family, a.favourite, a.lowest, f"{a.regret:.1%}", number(a.usable), number(a.omi)]
        for a in search.agreements
    ]
    caption = (
        "Before the search, each candidate got two quick scores, usable information and OMI. "
        "Regret is how much higher the test loss of the candidate with the most usable "
        "information is than the lowest. The rank correlation ρ is 1 where a higher score always "
        "meant a lower loss; it needs three candidates."
    )
    return TextTable(header, rows, caption)


def layers_text(architecture: Architecture) -> str:
    """An architecture in words."""
    match architecture:
        case Dense(widths, activations):
            layers = (f"{w} {name}" for w, name in zip(widths, activations, strict=True))
            return f"{counted(len(widths), 'layer')} ({', '.join(layers)})"
        case Conv(filters, kernels, pooled, head):
            layers = (
                f"{count} filters of {side}×{side}{' with pooling' if pool else ''}"
                for count, side, pool in zip(filters, kernels, pooled, strict=True)
            )
            dense = f", then {counted(len(head), 'dense layer')} of {head[0]} units" if head else ""
            return f"{counted(len(filters), 'convolution')} ({', '.join(layers)}){dense}"
        case ResNet(filters, convolutions, side):
            depths = "+".join(map(str, convolutions))
            blocks = counted(len(convolutions), "block")
            return f"{blocks} ({depths} convolutions of {side}×{side}), from {filters} filters"
