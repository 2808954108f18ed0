import json
from io import StringIO

from rich.console import Console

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
    progress("Testing", 0, 2)
    assert capsys.readouterr().err.splitlines() == [
        "Training: 0 of 1,000",
        "Training: 15 of 1,000 (best 0.5)",
        "Training: 30 of 1,000 (best 0.5)",
        "Testing: 0 of 2",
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
