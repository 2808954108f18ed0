"""What the product offers today, in the form in which `offered.json` lists it."""

import inspect
import json

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from typer.main import get_command
from typer.testing import CliRunner

import infolens as il
from infolens.cli.app import app
from tests.json_keys import key_paths
from tests.pictures import bars


def parameters(name):
    """A public name's parameters in order, with "*" before those that need their keyword."""
    thing = getattr(il, name)
    if name == "Analysis" or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return []
    found = inspect.signature(thing).parameters.values()
    return [f"*{p.name}" if p.kind is p.KEYWORD_ONLY else p.name for p in found]


def flags():
    return [
        f"{name} {flag}"
        for name, command in get_command(app).commands.items()
        for option in command.params
        for flag in option.opts
        if flag.startswith("-")
    ]


def image_keys():
    analysis = il.analyze(
        *bars(), representations=["rgb", "haar"], families=["conv"], effort="quick"
    )
    document = json.loads(analysis.to_json())
    for row in document["representations"]:
        row["tied_with"] = bool(row["tied_with"])  # An empty list would leave no path.
    return key_paths(document)


def small_table():
    """Three classes that follow two numbers, beside noise and a constant, which draws a note."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "noise"]).assign(same=1)
    return frame, pd.cut(frame["a"] + frame["b"], 3, labels=["low", "middle", "high"]).astype(str)


def command_keys(command, folder):
    """The JSON keys of a command, run with the options that make it say the most."""
    X, y = small_table()
    X.assign(target=y).to_csv(table := folder / "table.csv", index=False)
    images, labels = bars(60, side=8)
    np.savez(pictures := folder / "pictures.npz", images=images, labels=labels)
    search = ["--study", folder / "study", "--trials", 1, "--jobs", 1, "--family", "dense"]
    candidates = [f"--representation={name}" for name in ("rgb", "dct", "haar")]
    runs = {
        "select": [[table]],
        "project": [[table], [table, "--beta", 20]],
        "search": [[pictures, *search, *candidates]],
    }
    keys = set()
    for arguments in runs[command]:
        words = [command, *map(str, arguments), "--json"]
        keys |= key_paths(json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout))
    return keys


def results(folder):
    """One result of each kind, by a name that says where it comes from."""
    X, y = small_table()
    images, labels = bars(60, side=8)
    analysis = il.analyze(images, labels, representations=["rgb"], families=["linear"],
                          hard_examples=True)  # fmt: skip
    search = il.search_architectures(
        images, labels, study=folder, trials=1, representations=["rgb"], families=["dense"],
        n_jobs=1,
    )  # fmt: skip
    joint = np.array([[0.4, 0.1], [0.1, 0.4]])
    return {
        "analyze": analysis,
        "analyze().examples": analysis.examples,
        "analyze().notes[0]": analysis.notes[0],
        "compare_representations": analysis.comparison,
        "compare_representations().table": analysis.comparison.table,
        "rank_examples": il.rank_examples(X, y, family="linear"),
        "rank_features": il.rank_features(X, y),
        "omi": il.omi(images, labels),
        "error_bounds": il.error_bounds(0.5, [0.5, 0.5]),
        "channel_capacity": il.channel_capacity(2 * joint),
        "rate_distortion": il.rate_distortion([0.5, 0.5], 1 - np.eye(2)),
        "information_bottleneck": il.information_bottleneck(joint, [1, 10]),
        "information_potentials": il.information_potentials(X[["a", "b"]], y),
        "make_representation": il.make_representation("dct").fit(images),
        "FeatureSelector": il.FeatureSelector().fit(X, y),
        "FeatureSelector(beta)": il.FeatureSelector("scaling", 2, beta=20).fit(X, y),
        "MarkovBlanketSelector": il.MarkovBlanketSelector().fit(X, y),
        "MMIProjection": il.MMIProjection().fit(X, y),
        "MMIProjection(beta)": il.MMIProjection(beta=20).fit(X, y),
        "search_architectures": search,
        "search_architectures().table": search.table,
        "search_architectures().trials": search.trials,
        "load_model": il.load_model(folder),
    }


def attributes(result):
    """A table's columns, or the public attributes that are not scikit-learn's own."""
    if isinstance(result, pd.DataFrame):
        return set(result.columns)
    inherited = {*dir(BaseEstimator), "count", "index"}
    return {name for name in dir(result) if name[0] != "_" and name not in inherited}
