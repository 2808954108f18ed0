"""Every Python example and `infolens` command in the README and the manual runs."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import infolens as il
from infolens.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    scope = {"__name__": "__main__"}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), scope)
        else:
            result = CliRunner().invoke(app, example, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in il.__all__ if name not in manual] == []
