"""The essential columns, the command that writes them, and the verdict on every other column."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import pandas as pd

from infolens.analysis.findings import Findings
from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.verdicts import ColumnVerdict
from infolens.core.notes import counted, joined
from infolens.core.options import on_command_line, option
from infolens.report.commands import also_dropping, command_line, free_name, remedies
from infolens.report.document import Block, Code, NameList, Paragraph, TextTable
from infolens.report.metrics import metric_text
from infolens.report.scores import Scores
from infolens.report.tables.charts import curve_chart
from infolens.report.tables.column_sets import gain_curve, score_of
from infolens.report.tables.wording import all_of, left_out, names_text
from infolens.report.text import number
from infolens.selection.usable.method import DISCOVERY_RATE

_PAGE_ROWS = 200
_TERMINAL_ROWS, _ASIDE_ROWS = 10, 25
_NAMES_SHOWN = 5
_UNSAVED_TABLE = "table.csv"
_FOR_SELECT = {"task", "group", "time", "drop", "weight", "together", "kinds", "random_state"}
_FOR_SELECT |= {"encoding", "delimiter", "decimal", "sheet", "no_header", "transpose", "backbones"}
_DERIVED = (
    "A column that follows from others can still be essential, if it spares the models the work of "
    "deriving it."
)
_UNDER_A_LEAK = (
    "A model that has the leak needs little else. So this page does not say which columns matter, "
    "where the model is weak, which labels are wrong or whether more data would help."
)
_NAMES_GROUPS = "names groups, so no model sees it"
_REASONS = {
    "adds": "tells what no other essential column does",
    "leaks": "gives the target away, unless it is known in advance",
    "beside-a-leak": "related to the target; run again without the leak",
    "needs-partner": "tells far more together with {} than alone",
    "in-a-set": "kept together with {}",
    "repeats": "adds nothing clear given {}",
    "helps-full-models": "quick models gain nothing by it, but the full ones do, so keep it",
    "adds-little": "adds nothing clear to the essential columns",
    "noise": "no more use than a random column",
    "constant": "the same value in every row",
    "identifier": "an identifier: nearly every row has its own value",
    "declared-identifier": "an identifier, as asked",
}


def reason(column: ColumnVerdict) -> str:
    """Why the column got its verdict."""
    wording = _REASONS[column.ground]
    if column.ground == "repeats" and len(column.because) > _NAMES_SHOWN:
        return wording.format("the essential columns")
    return wording.format(names_text(column.because, _NAMES_SHOWN)) if column.because else wording


def what_redundant_means(details: TableDetails, noun: str) -> str:
    """For the caption of the verdicts on columns or channels, if it applies to any."""
    if all(each.verdict != "redundant" for each in details.verdicts):
        return ""
    related = f"A redundant {noun} is related to the target, alone or together with others, but"
    if details.loses_some:
        return (
            f"{related} adds nothing clear by itself. Here the {noun}s that are not essential add "
            "up to a better score, so do not drop them all."
        )
    return f"{related} the essential ones already tell what it does."


def select_command(findings: Findings[TableDetails], options: Mapping[str, Any]) -> str:
    """The command that selects the essential columns of an analysis with these `options` again."""
    options = {**options, **remedies(findings.audit, options)}
    shared = {name: value for name, value in options.items() if name in _FOR_SELECT}
    if "baseline" in options:
        shared["drop"] = also_dropping(options, [options["baseline"]])
    data = options["data"] if _has_file(options) else _UNSAVED_TABLE
    target = findings.target.names
    names = [step.name for step in findings.details.selected]
    if findings.details.quick and names and not findings.audit.blamed("leak"):
        shared = {name: value for name, value in shared.items() if name != "together"}
        shared |= {"keep": names, "n_features": len(names)}
    out = free_name("essential.csv", options)
    return command_line("select", {"data": data, "target": target, **shared, "out": out})


def _has_file(options: Mapping[str, Any]) -> bool:
    return isinstance(options.get("data"), str | PathLike)


def essential_blocks(
    findings: Findings[TableDetails], options: Mapping[str, Any]
) -> Iterator[Block]:
    """The essential columns in their order, with the gain curve and the command."""
    if not findings.details.selected:
        return
    scores = Scores.of(findings)
    reached = {
        point.columns: (scores.text(point.metrics), scores.bits(point.information))
        for point in gain_curve(findings.details)
    }
    unscored = number(None), number(None)
    steps = list(zip(findings.details.selected, findings.details.agreement, strict=True))[
        :_PAGE_ROWS
    ]
    rows: list[tuple[str, ...]] = [
        (f"{at}", step.name, *reached.get(at, unscored), f"{folds} of {findings.details.folds}")
        for at, (step, folds) in enumerate(steps, start=1)
    ]
    header: tuple[str, ...] = (
        "step",
        "column",
        f"{scores.title} so far",
        "bits so far",
        "folds that agree",
    )
    scored = "All steps but the last are scored"
    if len(reached) < len(findings.details.selected):
        scored = "Only some steps are scored, and all but the last"
    caption = (
        f"This list was chosen on all the rows. To score a step, each of {findings.details.folds} "
        "folds chose as many columns on its training rows alone. Where few folds chose a column, "
        f"another would serve about as well. {scored} by quicker models."
    )
    if len(reached) < 2:  # Columns that are empty but for the last row would only puzzle.
        header, rows = (*header[:2], header[-1]), [(*row[:2], row[-1]) for row in rows]
        caption = "This list was chosen on all the rows, and each fold chose as many columns again."
    yield TextTable(
        header,
        rows,
        caption + left_out(len(findings.details.selected), len(rows)),
        terminal_rows=_TERMINAL_ROWS,
    )
    yield Paragraph(f"{_comparison(findings.details)} {doubt_of_last(findings.details)}".strip())
    yield from (
        Paragraph(_carriers(column)) for column in findings.details.verdicts if column.parts
    )
    if len(findings.details.curve) > 1:
        yield curve_chart(findings.details, scores)
    if len(findings.details.selected) >= len(findings.details.modelled):
        return
    if not on_command_line():
        yield Code(f"columns = {[step.name for step in findings.details.selected]!r}")
        return
    saving = "" if _has_file(options) else f"Save the table as {_UNSAVED_TABLE}. "
    this = "For a smaller but weaker model, this" if findings.details.loses_some else "This"
    caption = f"{saving}{this} writes the essential columns and the target to a file."
    yield Code(select_command(findings, options), caption)


def _carriers(column: ColumnVerdict) -> str:
    """The parts of a date or a text that the models use."""
    shares = joined([f"{share:.0%} from its {part}" for part, share in column.parts.items()])
    text = f"The models see {column.name} in parts. Of what it tells them, they get {shares}."
    if "trend" in column.parts:
        text += " The trend is the date as one running number."
    if column.words:
        text += f" The most telling words are {joined([f'“{word}”' for word in column.words])}."
    return text + " Your own model needs the same parts."


def _comparison(details: TableDetails) -> str:
    """How the figures of the essential columns and of all columns stand to each other."""
    loss, whole = details.loss, f"{all_of(len(details.modelled))} columns"
    if len(details.selected) >= len(details.modelled):
        return "They are all the columns, so the figures are those of the whole table."
    if details.loses_much:
        return f"Together, {whole} tell clearly more, so keep the rest too."
    if details.loses_some:
        return f"They tell most of what {whole} do. For the best score, keep the others too."
    if loss.high < 0:
        return f"They tell more than {whole} do, because the others distract the models."
    return f"They tell as much as {whole} do, within the margin of chance."


def doubt_of_last(details: TableDetails) -> str:
    """A sentence, if held-out rows do not bear out the last of the essential columns."""
    if (point := details.as_good) is None:
        return ""
    first = "first alone scores" if point.columns == 1 else f"first {point.columns:,} score"
    return f"The {first} as well as {all_of(len(details.selected))}, so the rest are in doubt."


def verdict_blocks(details: TableDetails, leaks: Sequence[str] = ()) -> Iterator[Block]:
    """Every column by name: the essential ones in their order, then the rest by their verdict."""
    steps = {step.name: at for at, step in enumerate(details.selected)}
    kinds = ["leak", "essential", "undecided", "redundant", "noise", "set-aside"]
    verdicts = [column.given(leaks) for column in details.verdicts]
    columns = sorted(verdicts, key=lambda c: (kinds.index(c.verdict), steps.get(c.name, 0)))
    # What was set aside is named even in a table that is too wide to list.
    aside = [column for column in columns[_PAGE_ROWS:] if column.verdict == "set-aside"]
    shown = {column.name: column for column in (*columns[:_PAGE_ROWS], *aside[:_ASIDE_ROWS])}
    doubts = {} if leaks else _doubts(details) | _against_the_test(details)
    rows = [
        (c.name, c.kind, c.verdict.replace("-", " "), doubts.get(c.name) or reason(c))
        for c in shown.values()
    ]
    rows += [(name, "group", "set aside", _NAMES_GROUPS) for name in details.group_columns]
    terms = [what_redundant_means(details, "column"), _DERIVED * (len(details.selected) > 1)]
    said = [_tally(details, columns, kinds), *([_UNDER_A_LEAK] if leaks else terms)]
    caption = f"{' '.join(filter(None, said))} {option('kinds')} changes a kind."
    header = ("column", "read as", "verdict", "why")
    yield TextTable(header, rows, caption)
    others: dict[tuple[str, str], list[str]] = {}
    for column in columns:
        if column.name not in shown:
            others.setdefault((column.verdict, column.kind), []).append(column.name)
    for (verdict, kind), names in others.items():
        title = f"{counted(len(names), 'more column')} read as {kind}: {verdict.replace('-', ' ')}"
        yield NameList(title, names)


def _doubts(details: TableDetails) -> dict[str, str]:
    """What stands in for the reason of each essential column that held-out rows do not bear out."""
    if (point := details.as_good) is None:
        return {}
    doubt = "in doubt: held-out rows score as well without it"
    return {step.name: doubt for step in details.selected[point.columns :]}


def _against_the_test(details: TableDetails) -> dict[str, str]:
    """The reason of each column whose verdict is not what its own p-value suggests."""
    tested = tested_columns(details)
    passes = dict(zip(tested["name"], tested["q_value"] <= DISCOVERY_RATE, strict=True))
    reasons = {}
    for column in (each for each in details.verdicts if each.name in passes):
        if column.verdict == "redundant" and not passes[column.name]:
            reasons[column.name] = (
                f"not significant alone, but related by another test; {reason(column)}"
            )
        elif column.verdict == "noise" and passes[column.name]:
            reasons[column.name] = "significant alone, but probably a false discovery"
    return reasons


def tested_columns(details: TableDetails) -> pd.DataFrame:
    """The `features` that have a p-value."""
    return details.features[details.features["type"].isin(["discrete", "continuous"])]


def alone_blocks(findings: Findings[TableDetails]) -> Iterator[Block]:
    """What models get from each text, list or date when they see nothing else."""
    details = findings.details
    alone = {each.name: score_of(details, [each.name]) for each in details.verdicts if each.alone}
    if not alone:
        return
    scores = Scores.of(findings)
    baseline = metric_text(scores.name, scores.metric(details.all_columns.metrics).blind)
    rows = [
        (
            title,
            scores.text(usable.metrics),
            scores.span(usable.metrics),
            scores.bits(usable.information),
        )
        for title, usable in (*alone.items(), ("all the columns", details.all_columns))
    ]
    caption = (
        f"The baseline gets {baseline}. Where the full models were not fitted to a column alone, "
        "quicker ones stand in. A column that should tell nothing alone, such as half of a pair of "
        "texts, holds a shortcut if it does."
    )
    yield TextTable(("column", scores.title, "95% interval", "bits"), rows, caption)


def _tally(details: TableDetails, columns: Sequence[ColumnVerdict], kinds: list[str]) -> str:
    verdicts = [column.verdict for column in columns if column.verdict != "set-aside"]
    counts = [f"{verdicts.count(kind):,} {kind}" for kind in kinds if kind in verdicts]
    tally = f"Of {counted(len(verdicts), 'feature column')}: {joined(counts)}."
    if aside := len(columns) - len(verdicts) + len(details.group_columns):
        tally += f" {counted(aside, 'more is', 'more are')} set aside, and in no count of columns."
    return tally
