"""Does `analyze` find the honest split of real tables, and warn only of real faults?

    python -m benchmarks.trust [--tuning] [FOLDER]

Each run is kept in FOLDER, so that the benchmark can be resumed. The tables of `wild.TUNING` were
in view when the checks were made, and `--tuning` runs those alone. The panels are
compared at quick effort.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import infolens as il
from benchmarks.harness import print_table, timed
from benchmarks.wild import TUNING, file_of, truth
from infolens.analysis.modelling import Run
from infolens.analysis.pipeline import find_split
from infolens.analysis.tables.modelling import TableModelling
from infolens.api.loading import load


def split_of(data, target):
    """The split that `analyze` would choose, without the rest of the analysis."""
    data = load(data, target=target)
    modelling = TableModelling(data, Run(), n_jobs=1)
    with modelling.threads():
        return find_split(data, modelling)


def analysis(folder, name, shuffled=False, **options):
    """The JSON of one run, with its processor `seconds` and the `search`'s."""
    path = folder / f"{'-'.join([name, *['shuffled'] * shuffled, *options.values()])}.json"
    if not path.exists():
        data, target = file_of(name), truth()[name]["target"]
        if shuffled:
            data = pd.read_csv(data).sample(frac=1, random_state=0)
        seconds, result = timed(
            lambda: il.analyze(data, target, progress=False, **options), clock=time.process_time
        )
        report = json.loads(result.to_json()) | {"seconds": seconds}
        if not shuffled and not options:  # Reading and typing the table count too.
            report["search"] = timed(lambda: split_of(data, target), clock=time.process_time)[0]
        path.write_text(json.dumps(report))
    return json.loads(path.read_text())


def half(name):
    return "tuning" if name in TUNING else "held out"


def said(entries):
    return "; ".join(f"{each['kind']} {', '.join(each['subjects'])}".strip() for each in entries)


def leading(metrics):
    return next(iter(metrics.items()))


def findings(folder, names):
    for name in names:
        report = analysis(folder, name)
        questions = report["questions"]
        if truth()[name]["fault"] != "known-later":
            questions = [each for each in questions if each["kind"] != "known-later"]
        yield (
            name,
            half(name),
            truth()[name]["fault"] or "",
            report["task"]["split"]["kind"],
            said(report["warnings"]),
            said(questions),
            f"{report['search'] / report['seconds']:.0%}",
        )


def panels(folder, names):
    for name in names:
        [entity] = truth()[name]["columns"]
        metric, right = leading(
            analysis(folder, name, group=entity, effort="quick")["task"]["metrics"]
        )
        low, high = right["interval"]
        for shuffled in (False, True):
            report = analysis(folder, name, shuffled, effort="quick")
            value, random = report["task"]["metrics"][metric], report["task"]["on_random_folds"]
            yield (
                name + ", shuffled" * shuffled,
                half(name),
                metric,
                f"{value['value']:.3f}",
                f"{right['value']:.3f} ({low:.3f} to {high:.3f})",
                random and f"{random['metrics'][metric]['value']:.3f}",
                low <= value["value"] <= high and entity not in report["essential"]["columns"],
            )


def main(arguments):
    folders = [each for each in arguments if not each.startswith("--")]
    folder = Path(folders[0] if folders else tempfile.mkdtemp())
    folder.mkdir(exist_ok=True)
    names = [name for name in truth() if name in TUNING or "--tuning" not in arguments]
    names.sort(key=half, reverse=True)
    split_of(file_of("gapminder"), "lifeExp")  # Imports and compiled kernels are not timed.
    header = "table", "half", "fault", "split", "warnings", "questions", "time in the search"
    print_table(header, findings(folder, names))
    header = "panel", "half", "metric", "default", "with --group", "on random folds", "right"
    print_table(header, panels(folder, [n for n in names if truth()[n]["fault"] == "entities"]))
    task = analysis(folder, "hotel")["task"]
    forward, random = task["metrics"]["mae"], task["on_random_folds"]["metrics"]["mae"]
    print(
        f"\nhotel: MAE {forward['value']:.1f} forward (baseline {forward['blind']:.1f}), and "
        f"{random['value']:.1f} on random folds"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
