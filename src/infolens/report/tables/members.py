"""The models in a table's blend, and what each one gets alone."""

from collections.abc import Iterator

from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.members import MemberResult
from infolens.evaluation.metrics import direction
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
    members = _listed(details, scores)
    if details.quick or not members or members[0].information.low <= 0:
        return ""
    name, score = _WORDING[members[0].name], scores.phrase(members[0].metrics)
    return f" The best single model here was {name}, with {score}."


def member_blocks(details: TableDetails, scores: Scores) -> Iterator[Block]:
    """Each member's weight and its own held-out figures."""
    members = _listed(details, scores)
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


def _listed(details: TableDetails, scores: Scores) -> list[MemberResult]:
    """Those with a weight, the best in the leading metric first."""
    members, name = (m for m in details.members if round(m.weight, 2)), scores.name
    return sorted(members, key=lambda member: -direction(name) * member.metrics[name].value)
