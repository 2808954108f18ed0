"""The models in a table's blend, and what each one gets alone."""

from collections.abc import Iterator

from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.members import MemberResult
from infolens.report.document import Block, Paragraph, TextTable
from infolens.report.scores import Scores

_WORDING = {
    "linear": "a linear model",
    "boosting": "gradient boosting",
    "randomised boosting": "gradient boosting with random cuts",
    "quick trees": "a short run of gradient boosting or a small forest",
    "network": "a small neural network",
    "forest": "extremely randomised trees",
    "kernel": "kernel ridge regression",
}


def member_advice(details: TableDetails, scores: Scores) -> str:
    """A sentence on the best member, if it has learnt something and was tuned."""
    members = _with_weight(details)
    if details.quick or not members or members[0].information.low <= 0:
        return ""
    name, score = _WORDING[members[0].name], scores.phrase(members[0].metrics)
    return f" The best single model here was {name}, with {score}."


def member_blocks(details: TableDetails, scores: Scores) -> Iterator[Block]:
    """Each member's weight and its own held-out figures."""
    members = _with_weight(details)
    if len(members) == 1:
        yield Paragraph(f"All the weight went to {_WORDING[members[0].name]}.")
    elif members:
        rows = [
            (
                _WORDING[m.name],
                f"{m.weight:.0%}",
                scores.text(m.metrics),
                scores.bits(m.information),
            )
            for m in members
        ]
        caption = (
            "The members of the headline's blend, on the same held-out rows. Those that add "
            "nothing are left out."
        )
        yield TextTable(("model", "weight", f"{scores.title} alone", "bits alone"), rows, caption)


def _with_weight(details: TableDetails) -> list[MemberResult]:
    return [member for member in details.members if round(member.weight, 2)]
