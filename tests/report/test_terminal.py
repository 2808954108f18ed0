from rich.cells import cell_len

from infolens.report.document import Document, Section, TextTable, Verdict
from infolens.report.terminal import terminal_text
from infolens.report.text import harmless
from tests.report.documents import HOSTILE_NAMES, sample_document


def table_lines(table, width=100):
    document = Document("data", Verdict("Done."), sections=[Section("T", [table], True)])
    return terminal_text(document, width).splitlines()[5:]


def test_the_verdict_comes_first_and_the_evidence_follows():
    text = terminal_text(sample_document(["age"]))
    assert text.index("Scores") < text.index("1.25") < text.index("load(age)")
    assert text.index("Use age.\nage carries the most.") < text.index("Scores")
    assert "Spectra" not in text
    assert "skipped" not in text


def test_names_are_neither_markup_nor_commands():
    text = terminal_text(sample_document(HOSTILE_NAMES))
    assert all(harmless(name) in text for name in HOSTILE_NAMES[:-2])
    assert all(line.isprintable() for line in text.splitlines())
    too_long = [line for line in text.splitlines() if cell_len(line) > 100]
    assert too_long == [harmless(f"load({' '.join(HOSTILE_NAMES)})")]  # Code stays on its line.


def test_figures_are_aligned_right_and_names_left():
    lines = table_lines(
        TextTable(["name", "bits"], [["a", "-1.50"], ["b\nc", "–"], ["3d", "<0.01"]])
    )
    assert lines[2:] == [" a     -1.50", " b c       –", " 3d    <0.01"]


def test_a_long_table_says_how_much_is_left_out():
    lines = table_lines(TextTable(["n"], [[str(n)] for n in range(1200)], terminal_rows=2))
    assert [line.strip() for line in lines[2:]] == [
        "0",
        "1",
        "… and 1,198 more rows",
    ]


def test_a_narrow_terminal_wraps_cells_and_cuts_none():
    lines = table_lines(TextTable(["name", "interval"], [["x" * 60, "1,000.05 to 1,000.19"]]), 36)
    assert all(figure in "".join(lines) for figure in ("1,000.05", "1,000.19"))
    assert "".join(lines).count("x") == 60
