"""What a release offered keeps working. Add to the stored lists; never take from them."""

import json
from pathlib import Path

import pytest

from tests.surface import attributes, command_keys, flags, image_keys, parameters, results

OFFERED = json.loads((Path(__file__).parent / "offered.json").read_text())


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


@pytest.mark.parametrize("command", OFFERED["command_keys"])
def test_the_json_of_a_command_keeps_its_keys(command, tmp_path):
    assert set(OFFERED["command_keys"][command]) <= command_keys(command, tmp_path)


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
def test_results_keep_their_attributes(tmp_path):
    now = results(tmp_path)
    for name, offered in OFFERED["attributes"].items():
        assert set(offered) <= attributes(now[name]), name
