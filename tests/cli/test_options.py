from dataclasses import fields
from inspect import signature

import pytest
import typer
from typer.testing import CliRunner

import infolens as il
from infolens.api.loading import ReadingOptions
from infolens.cli import options
from infolens.cli.app import register
from infolens.core.options import naming_flags, option
from tests.surface import flags


def parsed(*arguments):
    """The values that a command with shared options receives, and the outcome of running it."""
    values = {}

    def job(
        size: options.WorkingSize = 64, family: options.Families = None, seed: options.Seed = 0
    ):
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


@pytest.mark.parametrize(
    ("command", "function", "without_a_flag"),
    [
        ("analyze", il.analyze, {"data", "progress", "_model_file"}),
        ("search", il.search_architectures, {"images", "y", "progress"}),
    ],
)
def test_messages_spell_each_parameter_as_its_real_flag(command, function, without_a_flag):
    parameters = signature(function).parameters.keys() - without_a_flag
    with naming_flags():
        assert {f"{command} {option(name)}" for name in parameters} <= set(flags())


def test_every_reading_option_is_a_parameter_of_analyze():
    names = {field.name for field in fields(ReadingOptions)}
    assert names <= signature(il.analyze).parameters.keys()
