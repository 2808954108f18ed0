"""The analysis of a table, and a selection of its columns, as documents."""

from collections.abc import Iterator

from infolens.analysis.tables.findings import TableFindings
from infolens.analysis.tables.relations import INTERACTIONS, PAIR_COLUMNS
from infolens.analysis.tables.selection import TableSelection
from infolens.analysis.tables.tree import Branch
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.diagnosis import diagnosis_sections
from infolens.report.document import Block, Code, Document, Paragraph, Section, TextTable, Verdict
from infolens.report.metrics import metric_blocks
from infolens.report.tables.charts import redundancy_chart, view_chart
from infolens.report.tables.columns import essential_blocks, verdict_blocks
from infolens.report.tables.verdict import key_figures, table_verdict
from infolens.report.tables.wording import decimals, error_text, left_out
from infolens.report.text import number, one_line, quantity, shortened, task_of
from infolens.selection.usable.method import DISCOVERY_RATE

_PAGE_ROWS = 50
_SELECTION_ROWS = 500


def table_document(findings: TableFindings) -> Document:
    """The whole report on a table."""
    sections = [
        Section("The essential columns", list(essential_blocks(findings)), in_terminal=True),
        Section("A verdict on every column", list(verdict_blocks(findings)), in_terminal=True),
        Section("How good the model is", metric_blocks(findings.held_out)),
        Section("Each column alone", list(_ranking(findings))),
        Section("Interactions", list(_interactions(findings))),
        Section("Redundancy", list(_redundancy(findings))),
        Section("A small tree", list(_tree(findings))),
        Section("The rows in two dimensions", [view_chart(findings.view)] if findings.view else []),
        *diagnosis_sections(findings.diagnosis),
        Section("Error bounds", list(_bounds(findings)), folded=True),
        Section("How this was measured", [Paragraph(_method(findings))], folded=True),
    ]
    return Document(
        title=findings.name,
        subtitle=_subtitle(
            findings.samples,
            len(findings.features),
            task_of(findings.target.task, findings.target.names),
        ),
        verdict=table_verdict(findings),
        figures=key_figures(findings),
        sections=[section for section in sections if section.blocks],
        notes=findings.notes,
    )


def selection_document(selection: TableSelection) -> Document:
    """The columns that one method selected."""
    steps = selection.selected
    rows = [
        (f"{i}", step.name, number(step.gain, 4) if abs(step.gain) < 100 else quantity(step.gain))
        for i, step in enumerate(steps[:_SELECTION_ROWS], start=1)
    ]
    header = ("step", "column", f"gain ({selection.gain_unit})")
    table = TextTable(
        header, rows, left_out(len(steps), len(rows)).strip(), terminal_rows=len(rows)
    )
    advice = (
        "These gains are no model's score. To learn how good a model gets, and whether a column "
        "leaks the target, run infolens analyze on the table."
    )
    verdict = Verdict(
        f"Selected {len(steps):,} of {counted(selection.columns, 'column')}.", [advice]
    )
    if not steps:
        advice = f"Ask for a number with {option('n_features')} to get the best ones anyway."
        verdict = Verdict("No column does better than random probes.", [advice], "caution")
    return Document(
        title=selection.name,
        subtitle=_subtitle(
            selection.samples, selection.columns, task_of(selection.task, selection.targets)
        ),
        verdict=verdict,
        sections=[Section(f"Selected by {selection.method}", [table], True)] if steps else [],
        notes=selection.notes,
    )


def _subtitle(rows: int, columns: int, task: str) -> str:
    return f"{counted(rows, 'row')} and {counted(columns, 'column')}; {task}"


def _ranking(findings: TableFindings) -> Iterator[Block]:
    features, places = findings.features, decimals(findings) + 1
    rows = [
        (
            row.name,
            row.type,
            number(row.information, places),
            "< 0.001" if row.p_value < 0.001 else number(row.p_value, 3),
            "yes" if row.q_value <= DISCOVERY_RATE else "no",
        )
        for row in features[features["type"] != "text"].head(_PAGE_ROWS).itertuples()
    ]
    significant = int((features["q_value"] <= DISCOVERY_RATE).sum())
    caption = (
        f"Significant at a false-discovery rate of {DISCOVERY_RATE:.0%}: "
        f"{significant:,} of {counted(len(features), 'column')}. These figures are estimated from "
        "the values with no model, so they differ from the held-out ones. They take a date as one "
        "number, and leave out free text."
    )
    header = ("column", "type", "information (bits)", "p-value", "significant")
    yield TextTable(header, rows, caption + left_out(len(features), len(rows)))


def _interactions(findings: TableFindings) -> Iterator[Block]:
    if not findings.interactions:
        yield Paragraph(
            "No pair of the leading columns tells clearly more than the sum of its two."
        )
        return
    places = decimals(findings) + 1
    rows = [
        (*pair.names, number(pair.information, places), number(pair.synergy, places))
        for pair in findings.interactions
    ]
    header = ("column", "with", "together (bits)", "beyond their sum (bits)")
    caption = (
        f"The strongest pairs that tell more together than apart, among at most {PAIR_COLUMNS} "
        "leading columns. Numbers are counted in a few ranges."
    )
    if len(rows) == INTERACTIONS:
        caption += " Weaker pairs are not kept, but mutual_information in Python measures any pair."
    yield TextTable(header, rows, caption)


def _redundancy(findings: TableFindings) -> Iterator[Block]:
    if len(findings.redundancy.names) > 1:
        yield redundancy_chart(findings.redundancy)


def _tree(findings: TableFindings) -> Iterator[Block]:
    if len(findings.tree) > 1:
        lines = (_branch(branch, findings) for branch in findings.tree)
        caption = (
            "Each split is the one that gains most information. The figures describe the rows "
            "that the tree was grown on, not held-out ones."
        )
        yield Code("\n".join(lines), caption)


def _branch(branch: Branch, findings: TableFindings) -> str:
    if isinstance(branch.outcome, str):
        outcome = f"{branch.share:.0%} are {shortened(branch.outcome, 30)}"
    else:
        outcome = f"median {quantity(branch.outcome)}"
    line = f"{shortened(branch.condition or 'all', 70)}: {counted(branch.rows, 'row')}, {outcome}"
    if branch.gain is not None:
        line += f"; its split gains {number(branch.gain, decimals(findings))} bits"
    return "│ " * branch.depth + one_line(line)


def _bounds(findings: TableFindings) -> Iterator[Block]:
    if findings.bounds is None:
        return
    upper = error_text(findings, findings.bounds.best_at_most)
    fano = error_text(findings, findings.bounds.at_this_information)
    yield Paragraph(
        f"The best possible classifier gets at most {upper} of rows wrong. That is Hellman and "
        "Raviv's bound, from the low end of the interval. It is often loose: the models here get "
        f"{error_text(findings, findings.best.error)} wrong."
    )
    yield Paragraph(
        f"A model that extracts only the information found here gets at least {fano} wrong, by "
        "Fano's inequality. This is no floor for better models: usable information is a lower "
        "bound, and the table may hold more."
    )


def _method(findings: TableFindings) -> str:
    text = (
        "Usable information is how many bits of a held-out label a model gets beyond a blind "
        "guess. The model is a calibrated blend of linear and tree models, cross-validated "
        f"on {counted(len(findings.held_out_rows), 'row')} in {findings.folds} folds. The "
        "essential columns are those left after dropping, round by round, the columns that add "
        "least to the others, until more would lose something clear. To judge them, each fold "
        "repeats that more roughly on its training rows alone and takes as many, which errs on the "
        "low side. The headline is the best of these, of all the columns and, where most are "
        "noise, of those that are not. The intervals reflect which rows were drawn, not what a "
        "better model could find."
    )
    if not findings.target.discrete:
        text += " For a number, each bit halves the mean absolute error."
    return text
