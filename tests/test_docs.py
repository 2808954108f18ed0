"""The examples of the README and the manual run, and the reference leaves nothing out."""

import ast
import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import infolens as il
from infolens.api.result import Report
from infolens.cli import console
from infolens.cli.app import app
from infolens.report.strict_json import json_text
from tests.json_keys import key_paths

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
# The keys under these are the names of columns, and of a network's hyperparameters.
KEYED_BY_DATA = re.compile(r"(/correlations|/architecture|^/trials/parameters)/.*")


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    """The page's Python blocks and commands, in order."""
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.DOTALL | re.M):
        if language == "python":
            yield block
        else:
            lines = block.replace("\\\n", "").splitlines()
            commands = (shlex.split(line, comments=True) for line in lines)
            yield from (words[1:] for words in commands if words[:1] == ["infolens"])


def undocumented(keys):
    reference = (DOCS / "reference" / "json.md").read_text(encoding="utf-8")
    named = {key for span in re.findall(r"`([\w.]+)`", reference) for key in span.split(".")}
    return set(keys) - named


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=page_name)
def test_the_examples_run_and_their_json_is_documented(page, tmp_path, monkeypatch):
    results, print_output = [], console.print_output

    def print_and_keep(output, as_json):
        results.append(json_text(output.json))
        print_output(output, as_json)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(console, "print_output", print_and_keep)
    scope = {"__name__": "__main__"}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), scope)
        else:
            result = CliRunner().invoke(app, example, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr

    results += [value.to_json() for value in scope.values() if isinstance(value, Report)]
    paths = {KEYED_BY_DATA.sub(r"\1", p) for text in results for p in key_paths(json.loads(text))}
    assert undocumented(key for path in paths for key in path.split("/")[1:]) == set()


def test_json_keys_that_no_example_reaches_are_documented_too():
    sources = (ROOT / "src" / "infolens" / "report").rglob("*.py")
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    writers = [n for n in nodes if isinstance(n, ast.FunctionDef) and n.name.endswith("json")]
    literals = (n for writer in writers for n in ast.walk(writer) if isinstance(n, ast.Dict))
    keys = {key.value for each in literals for key in each.keys if isinstance(key, ast.Constant)}
    assert "multiplications" in keys
    assert undocumented(keys) == set()


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_public_name_is_in_the_reference():
    reference = (DOCS / "reference" / "python.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^::: infolens\.(\w+)$", reference, re.M)) == sorted(il.__all__)
