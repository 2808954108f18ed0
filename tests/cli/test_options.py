import pytest
import typer
from typer.testing import CliRunner

from infolens.cli import options
from infolens.cli.app import register


def parsed(*arguments):
    """The values that a command with shared options receives, and the outcome of running it."""
    values = {}

    def job(size: options.Size = 64, family: options.Families = None, seed: options.Seed = 0):
        values.update(size=size, family=family, seed=seed)

    group = typer.Typer(rich_markup_mode=None)
    register(group, job)
    return values, CliRunner().invoke(group, arguments)


def test_defaults_and_repeats():
    values, _ = parsed("--family", "dense", "--family", "conv")
    assert values == {"size": 64, "family": ["dense", "conv"], "seed": 0}


@pytest.mark.parametrize(
    ("text", "size"),
    [("32", 32), ("48x64", (48, 64)), ("48 X 64", (48, 64)), ("Native", "native")],
)
def test_sizes(text, size):
    assert parsed("--size", text)[0]["size"] == size


@pytest.mark.parametrize("text", ["0", "-4", "32x0", "32x", "32x32x3", "1.5", "big", ""])
def test_a_bad_size_is_refused_with_the_forms_that_work(text):
    _, result = parsed(f"--size={text}")
    assert result.exit_code == 2
    assert "48x64" in result.stderr


def test_a_seed_that_numpy_would_refuse_is_refused_first():
    assert parsed("--seed=-1")[1].exit_code == 2
