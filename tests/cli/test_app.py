import os
import re
import signal
import subprocess
import sys
import tomllib
import warnings
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from infolens.cli.app import COMMANDS, app, register
from infolens.core.errors import InfolensWarning, InputError, MissingExtraError

HEAVY = {"torch", "numba", "matplotlib", "numpy", "pandas", "sklearn"}


def run(command, *arguments):
    group = typer.Typer(rich_markup_mode=None)
    register(group, command)
    return CliRunner().invoke(group, arguments)


def start(body, stdout=subprocess.PIPE, **environment):
    """A real process, in which `infolens job` runs one line of Python."""
    program = (
        "import sys, time\n"
        "from infolens.cli import app, console\n"
        "from infolens.report.document import Document, Verdict\n"
        f"def job(): {body}\n"
        "app.register(app.app, job)\n"
        "app.main()"
    )
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE) | {"stdout": stdout}
    command = [sys.executable, "-c", program, "job"]
    return subprocess.Popen(command, text=True, env=os.environ | environment, **pipes)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", "import infolens"],
        ["-m", "infolens", "--help"],
        ["-c", "import infolens.cli.console, infolens.report.charts, infolens.report.page"],
    ],
)
def test_start_up_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}
    assert "infolens" in loaded
    assert not loaded & HEAVY


def test_the_commands_for_tables_import_nothing_from_an_extra():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    wanted = chain.from_iterable(project["optional-dependencies"].values())
    extras = {re.split(r"[>\[]", each)[0].replace("-", "_") for each in wanted} - {"infolens"}
    program = (
        "from importlib.machinery import PathFinder as finder\n"
        f"find, absent = finder.find_spec, {extras | {'dask'}}\n"
        "finder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)\n"
        "from infolens.api import analyze, model, predict, project, select"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_every_help_has_an_example(command):
    lines = CliRunner().invoke(app, [*command, "--help"]).stdout.splitlines()
    assert any(line.strip().startswith(" ".join(["infolens", *command, ""])) for line in lines)


def test_examples_keep_their_lines():
    def job():
        """Work.

        Examples:
          infolens job
          infolens job --again
        """

    assert "    infolens job\n    infolens job --again\n" in run(job, "--help").stdout


def test_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"infolens {version('infolens')}\n"


@pytest.mark.parametrize("error", [InputError, MissingExtraError])
def test_bad_input_exits_2_with_its_message_alone(error):
    def job():
        raise error('\x1b[2Ja.csv: run pip install ".[torch]"')

    result = run(job)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == 'error: \\x1b[2Ja.csv: run pip install ".[torch]"\n'


def test_a_fault_of_ours_is_not_blamed_on_the_input():
    def job():
        raise ValueError

    assert type(run(job).exception) is ValueError


def test_our_warnings_are_notes_and_others_stay_warnings():
    def job():
        for number in (0, *range(25)):
            warnings.warn(f"column {number}", InfolensWarning, stacklevel=1)
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)

    with pytest.warns(RuntimeWarning, match="overflow"):
        result = run(job)
    expected = [*(f"note: column {number}" for number in range(12)), "note: and 13 other notes"]
    assert (result.exit_code, result.stderr.splitlines()) == (0, expected)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_exits_130_without_a_traceback():
    # A process started in the background inherits an ignored SIGINT.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with start(f"{listen}; print('ready', flush=True); time.sleep(60)") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("Interrupted.\n", 130)


def test_a_closed_pipe_is_quiet():
    with start("sys.stdin.read(); console.print_json([1])") as process:
        process.stdout.close()
        process.stdin.close()
        assert process.stderr.read() == ""


def test_the_work_goes_on_when_nobody_reads_either_stream(tmp_path):
    talk = "console.print_status('working'); console.print_json([1])"
    with start(
        f"sys.stdin.read(); {talk}; open({str(tmp_path / 'out')!r}, 'w').close()"
    ) as process:
        for stream in (process.stdout, process.stderr, process.stdin):
            stream.close()
        assert process.wait() == 0
    assert (tmp_path / "out").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_result_that_finds_the_disk_full_is_a_clear_error():
    with Path("/dev/full").open("w") as full, start("console.print_json([1])", full) as process:
        message = "error: Cannot write to standard output: No space left on device.\n"
        assert (process.stderr.read(), process.wait()) == (message, 2)


def test_an_ascii_terminal_gets_escapes_and_no_crash():
    body = "console.print_document(Document('\\u58f2', Verdict('Done.')))"
    with start(body, PYTHONIOENCODING="ascii") as process:
        assert process.communicate() == ("\\u58f2\n\nDone.\n", "")
