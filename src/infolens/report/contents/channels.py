"""Which of a signal's channels a model needs, in words, on the page and in JSON."""

from typing import Any

from infolens.analysis.tables.details import TableDetails
from infolens.kinds.signal.sets import BETWEEN_CHANNELS
from infolens.report.document import Section, TextTable
from infolens.report.scores import Scores
from infolens.report.tables.columns import reason, what_redundant_means
from infolens.report.tables.wording import names_text

_NAMES_SHOWN = 10
_TERMINAL_ROWS = 25
_VERDICTS = ("essential", "undecided", "redundant", "noise", "set-aside")


def channels_needed(details: TableDetails, scores: Scores) -> str:
    """What the answer to "What should the model see?" says of the channels."""
    names = [step.name for step in details.selected]
    if not names:
        return "No channel tells enough to be picked out."
    names = [f"the correlations {name}" if name == BETWEEN_CHANNELS else name for name in names]
    figures = (
        f"{scores.phrase(details.essential.metrics)}, against "
        f"{scores.text(details.all_columns.metrics)} from all the channels"
    )
    if details.loses_much:
        return f"Keep all channels: {names_text(names, _NAMES_SHOWN)} alone give only {figures}."
    best = "Keep all channels for the best score. " * details.loses_some
    return f"{best}Essential: {names_text(names, _NAMES_SHOWN)}. That gives {figures}."


def channels_section(details: TableDetails) -> Section:
    """A verdict on every channel."""
    rows = [[each["name"], each["verdict"], each["reason"]] for each in channels_json(details)]
    pairs = f"{BETWEEN_CHANNELS!r} stands for the correlations of each pair of channels."
    caption = f"{what_redundant_means(details, 'channel')} {pairs}".strip()
    table = TextTable(("channel", "verdict", "why"), rows, caption, terminal_rows=_TERMINAL_ROWS)
    return Section("Channels", [table], in_terminal=True)


def channels_json(details: TableDetails) -> list[dict[str, Any]]:
    """The essential channels first."""
    ordered = sorted(details.verdicts, key=lambda each: _VERDICTS.index(each.verdict))
    needs_pairs = any(step.name == BETWEEN_CHANNELS for step in details.selected)
    channels = []
    for each in ordered:
        verdict, why = str(each.verdict), reason(each).replace("column", "channel")
        if needs_pairs and verdict != "essential":
            verdict, why = "undecided", "adds nothing itself, but the correlations may need it"
        channels.append({"name": each.name, "verdict": verdict, "reason": why})
    return channels
