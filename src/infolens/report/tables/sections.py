"""The sections on what a table's columns tell alone, and how they relate."""

from collections.abc import Iterator

from infolens.analysis.findings import Findings
from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.relations import INTERACTIONS, PAIR_COLUMNS
from infolens.analysis.tables.tree import Branch
from infolens.core.notes import counted
from infolens.report.document import Block, Code, Paragraph, Section, TextTable
from infolens.report.tables.charts import redundancy_chart, view_chart
from infolens.report.tables.columns import tested_columns
from infolens.report.tables.wording import left_out
from infolens.report.text import bit_decimals, number, one_line, quantity, shortened
from infolens.selection.usable.method import DISCOVERY_RATE

_PAGE_ROWS = 50


def relation_sections(findings: Findings[TableDetails]) -> list[Section]:
    """The evidence behind the verdicts on the columns, and the method."""
    view = findings.details.view
    return [
        Section("Each column alone", list(_ranking(findings))),
        Section("Interactions", list(_interactions(findings))),
        Section("Redundancy", list(_redundancy(findings))),
        Section("A small tree", list(_tree(findings))),
        Section("The rows in two dimensions", [view_chart(view)] if view else []),
        Section("How this was measured", [Paragraph(_method(findings))], folded=True),
    ]


def _ranking(findings: Findings[TableDetails]) -> Iterator[Block]:
    features, places = tested_columns(findings.details), bit_decimals(findings.target) + 1
    if features.empty:
        return
    rows = [
        (
            row.name,
            number(row.information, places),
            "< 0.001" if row.p_value < 0.001 else number(row.p_value, 3),
            "yes" if row.q_value <= DISCOVERY_RATE else "no",
        )
        for row in features.head(_PAGE_ROWS).itertuples()
    ]
    significant = int((features["q_value"] <= DISCOVERY_RATE).sum())
    untested = ", without texts and files" * (len(features) < len(findings.details.modelled))
    caption = (
        f"Significant at a false-discovery rate of {DISCOVERY_RATE:.0%}: "
        f"{significant:,} of {counted(len(features), 'column')}{untested}. "
        "These figures come from counting the values, and may exceed what any model gets. "
        "They take a date as one number. The p-value comes from a separate test, so more bits need "
        "not mean a smaller one."
    )
    header = (
        "column",
        "bits, without a model",
        "p-value",
        f"passes {DISCOVERY_RATE:.0%} FDR",
    )
    yield TextTable(header, rows, caption + left_out(len(features), len(rows)))


def _interactions(findings: Findings[TableDetails]) -> Iterator[Block]:
    if len(tested_columns(findings.details)) < 2:
        return
    if not findings.details.interactions:
        yield Paragraph(
            "No pair of the leading columns tells clearly more than the sum of its two."
        )
        return
    places = bit_decimals(findings.target) + 1
    # A pair's own bits are counted in ranges, and would not match those of its single columns.
    rows = [(*pair.names, number(pair.synergy, places)) for pair in findings.details.interactions]
    header = ("column", "with", "more together than apart (bits)")
    caption = (
        f"The strongest pairs that tell more together than apart, among at most {PAIR_COLUMNS} "
        "leading columns. Numbers are counted in a few ranges."
    )
    if len(rows) == INTERACTIONS:
        caption += " Weaker pairs are not listed."
    yield TextTable(header, rows, caption)


def _redundancy(findings: Findings[TableDetails]) -> Iterator[Block]:
    if len(findings.details.redundancy.names) > 1:
        yield redundancy_chart(findings.details.redundancy)


def _tree(findings: Findings[TableDetails]) -> Iterator[Block]:
    if len(findings.details.tree) > 1:
        lines = map(_branch, findings.details.tree)
        caption = (
            "Each split is the one that gains most information. The figures describe the rows "
            "that the tree was grown on, not held-out ones."
        )
        yield Code("\n".join(lines), caption)


def _branch(branch: Branch) -> str:
    if isinstance(branch.outcome, str):
        outcome = f"{branch.share:.0%} are {shortened(branch.outcome, 30)}"
    else:
        outcome = f"median {quantity(branch.outcome)}"
    line = f"{shortened(branch.condition or 'all', 70)}: {counted(branch.rows, 'row')}, {outcome}"
    return "│ " * branch.depth + one_line(line)


def _method(findings: Findings[TableDetails]) -> str:
    tuning = "chosen once, from a few, on one split of the rows"
    return (
        "Usable information is how many bits of a held-out label a model gets beyond the "
        "baseline. The model is a calibrated blend, cross-validated "
        f"in {findings.details.folds} folds. The "
        f"hyperparameters were {'not tuned' if findings.details.quick else tuning}. The "
        "essential columns are those left after dropping, round by round, the columns that add "
        "least to the others, until more would lose something clear. To evaluate them, each fold "
        "repeats that more roughly on its training rows alone and takes as many, which errs on the "
        "low side. The headline is the best of these, of all the columns and, where most are "
        "noise, of those that are not. The intervals reflect which rows were drawn, not what a "
        "better model could find."
    )
