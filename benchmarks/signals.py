"""Sensor signals: accuracy on the UCR and UEA archives' own splits, and overlapping windows.

Run ``python -m benchmarks.signals [accuracy] [shuffled] [overlaps] [channels]``.
"""

import json
import sys
import time

import numpy as np
import pandas as pd

import infolens as il
from benchmarks.harness import data_file, peak_bytes
from infolens.data.archives import read_archive
from infolens.kinds.signal.overlaps import overlapping_pairs

SETS = ("ArrowHead", "BasicMotions", "Earthquakes", "ItalyPowerDemand", "JapaneseVowels", "OSULeaf")


def part(name, which):
    return next(data_file(f"signals/{name}").glob(f"{name}_{which}.*"))


def published():
    """MiniRocket's accuracy on each set, or else ROCKET's."""
    table = pd.read_csv(data_file("signals/published.csv"))
    figures = table.pivot(index="dataset", columns="method", values="accuracy_default_split")
    return figures["MiniRocket"].fillna(figures["ROCKET"])


def accuracy():
    peers, leads = published(), []
    for name in SETS:
        start, test = time.process_time(), part(name, "TEST")
        analysis = il.analyze(part(name, "TRAIN"), test=test, kinds="signal", progress=False)
        seconds, result = time.process_time() - start, json.loads(analysis.to_json())
        reached = np.mean(analysis.model.predict(test) == read_archive(test).labels)
        leads += [reached - peers[name]] if name in peers else []
        used = next(each["name"] for each in result["representations"] if each["used"])
        essential = [c["name"] for c in result["channels"] or () if c["verdict"] == "essential"]
        print(
            f"{name}: {reached:.3f} against {peers.get(name, np.nan):.3f}, from {used}, in "
            f"{seconds:.0f} s; essential {essential}; {len(analysis.warnings)} warnings"
        )
        if "Nothing learnable" in str(analysis):
            print("  The report says that nothing learnable was found.")
    print(f"Mean lead over the published figures: {100 * np.mean(leads):+.1f} points")


def shuffled():
    for name in "BasicMotions", "ItalyPowerDemand", "OSULeaf":
        series, labels, _ = read_archive(part(name, "TRAIN"))
        labels = np.random.default_rng(0).permutation(labels)
        analysis = il.analyze(series, labels, kinds="signal", progress=False)
        task = json.loads(analysis.to_json())["task"]
        print(f"{name} with shuffled labels: {task['information']:.3f} bits", flush=True)


def overlaps():
    """Each training series is cut in two windows, which share a third of it and are then scaled."""
    for name in SETS:
        training = read_archive(part(name, "TRAIN")).series
        whole = [*training, *read_archive(part(name, "TEST")).series]
        print(f"{name}: {len(overlapping_pairs(whole))} pairs among {len(whole)} untouched series")
        if (third := min(map(len, training)) // 3) < 16:
            continue
        cut = [each[start : start + 2 * third] for each in training for start in (0, third)]
        scaled = [((each - each.mean(axis=0)) / each.std(axis=0)).round(6) for each in cut]
        sources = overlapping_pairs(scaled) // 2
        right = int((sources[:, 0] == sources[:, 1]).sum())
        print(f"  found {right} of {len(training)} planted pairs, {len(sources) - right} others")


def channels():
    """Simulated: 1,000 signals of 128 steps, in three of whose nine channels a class has a tone."""
    rng = np.random.default_rng(0)
    labels, signals = rng.integers(6, size=1000), rng.normal(size=(1000, 128, 9))
    phases = np.outer(labels + 1, np.arange(128)) / 8 + rng.uniform(0, 6, (1000, 1))
    signals[:, :, :3] += np.sin(phases)[:, :, np.newaxis]
    start = time.process_time()
    analysis = il.analyze(signals, labels, kinds="signal", progress=False)
    seconds, result = time.process_time() - start, json.loads(analysis.to_json())
    verdicts = {each["name"]: each["verdict"] for each in result["channels"]}
    print(f"Nine channels: {seconds:.0f} s, {peak_bytes() / 1e9:.2f} GB, {verdicts}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (accuracy, shuffled, overlaps, channels)}
    for asked in sys.argv[1:] or parts:
        parts[asked]()
