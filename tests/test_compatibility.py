"""What a release offered keeps working. Add to the stored lists; never take from them."""

import inspect
import json
from pathlib import Path

from typer.main import get_command

import infolens as il
from infolens.cli.app import app
from tests.json_keys import key_paths
from tests.pictures import bars

OFFERED = json.loads((Path(__file__).parent / "offered.json").read_text())


def parameters(name):
    """A public name's parameters in order, with "*" before those that need their keyword."""
    thing = getattr(il, name)
    if name == "Analysis" or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return []
    found = inspect.signature(thing).parameters.values()
    return [f"*{p.name}" if p.kind is p.KEYWORD_ONLY else p.name for p in found]


def flags():
    commands = get_command(app).commands
    return [
        f"{name} {flag}"
        for name, command in commands.items()
        for option in command.params
        for flag in option.opts
        if flag.startswith("-")
    ]


def image_keys():
    analysis = il.analyze(*bars(), representations=["rgb", "haar"], families=["conv"])
    document = json.loads(analysis.to_json())
    for row in document["representations"]:
        row["tied_with"] = bool(row["tied_with"])  # An empty list would leave no path.
    return key_paths(document)


def test_functions_keep_their_parameters_and_positions():
    for name, offered in OFFERED["python"].items():
        now = parameters(name)
        positional = [parameter for parameter in offered if not parameter.startswith("*")]
        assert now[: len(positional)] == positional, name
        assert {p.lstrip("*") for p in offered} <= {p.lstrip("*") for p in now}, name


def test_commands_keep_their_flags():
    assert set(OFFERED["flags"]) <= set(flags())


def test_the_json_of_images_keeps_its_keys():
    assert set(OFFERED["image_keys"]) <= image_keys()
