import shlex
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from typer.main import get_command

from infolens.cli.app import app
from infolens.core.findings import Audit, DataWarning, Issue
from infolens.core.options import naming_flags
from infolens.report.commands import free_name, with_commands
from infolens.report.document import Answers, Document, Verdict
from infolens.report.warnings import with_warnings

PLAIN = Document("data", Verdict("A model is good.", answers=Answers("Good.", "Train it.")))
LEAK = DataWarning("leak", "It leaks.", ("paid out",), "Drop it.")
SHORTCUT = DataWarning("shortcut", "A mark tells.", ("cat",), "Remove it.")


def report(audit, options, spelling=naming_flags):
    with spelling():
        return with_commands(with_warnings(PLAIN, audit, "faults"), audit, None, options)


def parsed(code):
    """The parameters that the command line reads from a command in a report."""
    program, name, *words = shlex.split(code.text.removesuffix(" > result.json"))
    assert (program, name) == ("infolens", "analyze")
    return get_command(app).commands[name].make_context(name, words).params


def test_the_next_command_acts_on_the_warnings_and_keeps_the_other_options():
    options = {"data": "-my table.csv", "target": "y", "drop": "id", "no_header": True}
    answers = report(Audit([LEAK, SHORTCUT]), options).verdict.answers
    again = parsed(answers.command)
    assert list(again["drop"]) == ["id", "paid out"]
    assert str(again["data"]).endswith("-my table.csv")
    assert again["no_header"]
    assert again["out"] is None  # It could name the page that shows the command.
    assert answers.trust.startswith("No. The data was checked for faults. See the warnings above")
    assert answers.next_step.startswith("Drop it.")


def test_copies_get_the_command_that_lists_them():
    copies = DataWarning("near-duplicates", "Copies.", (), "Remove them.", undermines=False)
    audit = Audit([copies], [Issue("a.png", "near-duplicates", "b.png", "identical")])
    options = {"example": "lanes", "size": (24, 32), "families": {"conv": "conv", "own:net": len}}
    document = report(audit, options)
    for code in (document.verdict.answers.command, *document.sections[-1].blocks):
        again = parsed(code)
        assert (str(again["issues"]), again["size"]) == ("issues.csv", (24, 32))
        assert list(again["family"]) == ["conv", "own:net"]
    assert document.verdict.answers.trust.startswith("Yes, as far as the data can show.")


def test_no_command_writes_over_an_input():
    options = {"data": "sets/Issues.csv", "test": "new-issues.csv"}
    assert free_name("hard.csv", options) == "hard.csv"
    again = parsed(report(Audit(), options).sections[-1].blocks[0])
    assert str(again["issues"]) == "new-new-issues.csv"


@pytest.mark.parametrize("data", [np.zeros(3), Path("it's.csv")])
def test_a_report_made_in_python_gives_python(data):
    document = report(Audit([LEAK]), {"data": data, "target": "y", "families": [len]}, nullcontext)
    il = SimpleNamespace(analyze=lambda *given, **options: (given, options))
    exec(document.verdict.answers.command.text, scope := {"il": il, "data": "array", "families": 7})
    given = str(data) if isinstance(data, Path) else "array"
    assert scope["analysis"] == ((given,), {"target": "y", "families": 7, "drop": ["paid out"]})
    assert document.sections[-1].blocks[0].text.startswith("analysis.issues")
