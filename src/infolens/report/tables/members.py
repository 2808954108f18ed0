"""The models in a table's blend, and what each one gets alone."""

from collections.abc import Iterator

from infolens.analysis.findings import Findings
from infolens.analysis.tables.details import TableDetails
from infolens.report.document import Block, TextTable
from infolens.report.metrics import TITLES, leading, metric_phrase, metric_text
from infolens.report.text import bit_decimals, number

_WORDING = {
    "linear": "a linear model",
    "boosting": "gradient boosting",
    "randomised boosting": "gradient boosting with random cuts",
    "quick trees": "a short run of gradient boosting or a small forest",
    "network": "a small neural network",
    "forest": "extremely randomised trees",
    "kernel": "kernel ridge regression",
}


def member_advice(details: TableDetails) -> str:
    """A sentence on the best member, if it has learnt something and was tuned."""
    if details.quick or not details.members or details.members[0].information.low <= 0:
        return ""
    best = details.members[0]
    figure = metric_phrase(*leading(best.metrics))
    return f" The best single model here was {_WORDING[best.name]}, with {figure}."


def member_blocks(findings: Findings[TableDetails]) -> Iterator[Block]:
    """Each member's weight and its own held-out figures."""
    if not (members := findings.details.members):
        return
    name, _ = leading(members[0].metrics)
    rows = [
        (
            _WORDING[member.name],
            f"{member.weight:.0%}",
            metric_text(name, member.metrics[name].value),
            number(member.information.value, bit_decimals(findings.target)),
        )
        for member in members
    ]
    caption = (
        "The members of the headline's blend, on the same held-out rows. Those that added nothing "
        "in a first trial were left out."
    )
    yield TextTable(("model", "weight", f"{TITLES[name]} alone", "bits alone"), rows, caption)
