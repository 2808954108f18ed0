import json
from dataclasses import replace
from io import StringIO
from pathlib import Path

from rich.console import Console

from infolens.api.output import CommandOutput, where_the_rest_is
from infolens.cli import console
from infolens.core.notes import Note
from infolens.report.document import Document, Verdict


def test_results_go_to_standard_output_and_notes_to_standard_error(capsys):
    notes = [Note("identifier", "[red]id", "set aside")]
    console.print_json({"notes": notes}, notes)
    output, errors = capsys.readouterr()
    assert json.loads(output) == {
        "notes": [{"kind": "identifier", "subject": "[red]id", "message": "set aside"}]
    }
    assert errors == "note: [red]id: set aside\n"

    console.print_document(Document("data", Verdict("Done."), notes=notes))
    assert capsys.readouterr() == ("data\n\nDone.\n", errors)


def test_the_last_line_offers_a_page_only_where_none_was_written(capsys):
    for page in (None, Path("mine.html")):
        output = CommandOutput(Document("data", Verdict("Done.")), {})
        console.print_output(replace(output, closing=where_the_rest_is(page)), as_json=False)
        last = capsys.readouterr().out.splitlines()[-1]
        assert ("--out" in last, "mine.html" in last) == (page is None, page is not None)


def test_a_flood_of_similar_notes_hides_no_other(capsys):
    flood = [Note("skipped-file", f"{n}.jpg", "skipped") for n in range(2000)]
    console.print_notes([*flood, Note("leak", "outcome", "a likely leak")])
    assert capsys.readouterr().err.splitlines()[2:] == [
        "note: 2.jpg: skipped",
        "note: and 1,997 more like this; --json lists them all",
        "note: outcome: a likely leak",
    ]


def test_a_log_gets_a_line_now_and_then(capsys):
    progress = console.ProgressLines(clock=iter(range(100)).__next__)
    for done in range(31):
        progress("Training", done, 1000, "best 0.5" if done else "")
    progress("Training", 1000, 1000)
    for done in range(3):
        progress("Testing", done, 2)
    assert capsys.readouterr().err.splitlines() == [
        "Training...",
        "Training: 15 of 1,000 (best 0.5)",
        "Training: 30 of 1,000 (best 0.5)",
        "Training: 1,000 of 1,000",
        "Testing...",
    ]


def test_only_a_terminal_gets_bars(capsys, monkeypatch):
    def work():
        with console.progress_display() as progress:
            progress("Reading [/b]", 3, 8, "[red]a.jpg")

    work()
    assert capsys.readouterr() == ("", "Reading [/b]: 3 of 8 ([red]a.jpg)\n")

    screen = StringIO()
    terminal = Console(file=screen, force_terminal=True, width=100, _environ={"TERM": "xterm"})
    monkeypatch.setattr(console, "_stderr", terminal)
    work()
    assert all(part in screen.getvalue() for part in ("Reading [/b]", "━", "3/8", "[red]a.jpg"))
