"""Why the best model's own score, where models are compared, is a little above the headline."""

from dataclasses import replace

from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details
from infolens.report.document import Paragraph, Section, TextTable
from infolens.report.metrics import leading, metric_text
from infolens.report.text import bit_decimals, number


def selection_bias_text(findings: Findings[Details]) -> str:
    """One sentence, if the correction shows in the figures."""
    if not (changes := _changes(findings)):
        return ""
    raw, corrected = next(iter(changes.items()))
    bits = number(findings.information.value, bit_decimals(findings.target))
    unit = " bits" * (corrected == bits)
    return (
        f"The best of several models scored {raw}{unit}, which is {corrected}{unit} once corrected "
        "for selection bias."
    )


def with_selection_bias(section: Section, findings: Findings[Details]) -> Section:
    """A `section` that shows the uncorrected score says so."""
    tables = (block for block in section.blocks if isinstance(block, TextTable))
    cells = {cell for table in tables for row in table.rows for cell in row}
    if cells.isdisjoint(_changes(findings)):
        return section
    text = f"These are the models' own scores. {selection_bias_text(findings)}"
    return replace(section, blocks=[*section.blocks, Paragraph(text)])


def _changes(findings: Findings[Details]) -> dict[str, str]:
    """The leading metric and the bits as they are shown, before the correction and after it."""
    if (headline := findings.headline) is None:
        return {}
    (name, metric), decimals = leading(headline.metrics), bit_decimals(findings.target)
    pairs = [
        (metric_text(name, headline.held_out.metrics[name].value), metric_text(name, metric.value)),
        (
            number(headline.model.information.value, decimals),
            number(headline.information.value, decimals),
        ),
    ]
    return {raw: corrected for raw, corrected in pairs if raw != corrected}
