"""Does the setting that `budget` recommends hold up when a network is trained on it?"""

import json
import os
import sys
import tempfile
import time
from functools import partial

import numpy as np

import infolens as il
from benchmarks.budget_training import SETS, arguments, remembered, trained
from benchmarks.harness import in_new_process, peak_bytes, print_table
from infolens.analysis.budget.settings import Setting
from infolens.backbones.cache import FOLDER_VARIABLE

KEEP, OTHERS = 0.95, 5
SEEDS = {"headpose": 3}  # There, one training's bits vary by about 0.1 between seeds.


def measure_command(name):
    """The whole command, imports included, with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ[FOLDER_VARIABLE] = folder
        options = arguments(name)
        result = il.budget(options.pop("data", None), **options, progress=False)
        result.to_html()
    found = json.loads(result.to_json())
    keys = ("size", "colour", "quality", "original", "bytes", "information", "kept_interval")
    return {
        "model": found["task"]["model"],
        "settings": [{key: each[key] for key in keys} for each in found["settings"]],
        "recommended": found["settings"].index(found["recommended"]),
        "seconds": round(time.process_time(), 1),
        "peak": peak_bytes(),
    }


def command(name):
    return remembered(name, "command", partial(in_new_process, measure_command, name))


def setting_of(row):
    return None if row["original"] else Setting(row["size"], row["colour"], row["quality"])


def checked(name):
    """The originals, the recommendation, and its rivals: the cheapest others that were tried."""
    original, *tried = rows = command(name)["settings"]
    chosen = rows[command(name)["recommended"]]
    return [original, chosen, *[row for row in tried if row is not chosen][:OTHERS]]


def trained_bits(name, row):
    seeds = range(SEEDS.get(name, 1))
    return np.mean([trained(name, setting_of(row), seed)["bits"] for seed in seeds])


def summary(name):
    rows = checked(name)
    foretold, sizes = (np.array([row[key] for row in rows]) for key in ("information", "bytes"))
    bits = np.array([trained_bits(name, row) for row in rows])
    error = np.abs((foretold[0] - foretold) - (bits[0] - bits))[1:].mean()
    return (
        name,
        setting_of(rows[1]) or "the originals",
        f"{sizes[0]:,.0f} to {sizes[1]:,.0f}",
        f"{bits[0]:.2f}",
        f"{bits[1] / bits[0]:.0%}",
        f"{sizes[1] / sizes[bits >= KEEP * bits[0]].min():.1f}",
        f"{error:.3f}",
    )


def cost(name):
    found = command(name)
    training = np.mean([trained(name, setting_of(row))["seconds"] for row in checked(name)])
    count = len(found["settings"])
    share, peak = found["seconds"] / (count * training), found["peak"] / 1e9
    return name, found["model"], count, found["seconds"], f"{share:.2f}", f"{peak:.2f}"


if __name__ == "__main__":
    names = sys.argv[1:] or list(SETS)
    # The sets take turns, so that a run that is cut short has seen the main settings of each.
    for position in range(2 + OTHERS):
        for name in names:
            row = checked(name)[position]
            print(name, setting_of(row) or "originals", trained_bits(name, row), flush=True)
    header = "set", "recommended", "bytes", "trained bits", "kept", "excess", "error in bits"
    print_table(header, map(summary, names))
    header = "set", "judge", "settings", "processor seconds", "share of training", "peak GB"
    print_table(header, map(cost, names))
