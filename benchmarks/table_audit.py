"""Does the audit of a table name planted leaks and drift, and leave sound tables alone?

    python -m benchmarks.table_audit [--tuning] [untouched] [planted] [drift] [noise] [bike]

The limits were set with `--tuning` in view. Without it, the tables and the strengths are others,
and so are several kinds of leak.
"""

import json
import sys
import time

import numpy as np
import pandas as pd

import infolens as il
from benchmarks import wild
from benchmarks.harness import data_file, print_table, timed
from infolens.analysis.checks.tables.audit import audit_table
from infolens.analysis.checks.tables.cues import AuditedTable
from infolens.analysis.tables.labelled import label_table
from infolens.api.loading import load
from infolens.data.tables.reading import read_table
from infolens.examples.loading import load_example
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks

TARGETS = {
    "titanic.csv": "Survived",
    "housing.csv.gz": "median_house_value",
    "landsat-train.csv.gz": "target",
    "telco.csv.gz": "Churn",
    "ames.csv.gz": "SalePrice",
    "adult.csv.gz": "income",
    "diabetes": "target",
    "breast-cancer": "target",
    "oil-train.csv.gz": "target",
    "oil-test.csv.gz": "target",
    "landsat-test.csv.gz": "target",
    "madelon-train.csv.gz": "target",
    "madelon-valid.csv.gz": "target",
    "alarm.csv.gz": "BP",
    "colon.csv.gz": "target",
    "sms.csv.gz": "label",
    "bike.csv.gz": "cnt",
}
TUNING, HELD_OUT = list(TARGETS)[:3], list(TARGETS)[3:8]


def frame_of(name):
    return (read_table(data_file(name)) if "." in name else load_example(name)).frame


def audit(frame, target):
    """The audit's processor seconds and its findings, without the rest of the analysis."""
    data = label_table(load(frame, target=target))
    problem = SelectionProblem(data.columns, data.target)
    order = np.argsort(-problem.relevance, kind="stable")
    leading = order[data.columns.usable[order]]
    quick = AuditedTable(data.sample(2000, 0), leading, 0)
    arguments = data, leading, find_leaks(problem), quick.judge_columns(quick.halves[0]), 0
    return timed(lambda: audit_table(*arguments)[0], clock=time.process_time)


def planted(frame, target, tuning):
    """Each fault's name, the table with it, the kind of finding, and the columns to be named."""
    rng, rows = np.random.default_rng(1 if tuning else 2), len(frame)
    labels = label_table(load(frame, target=target)).target
    y, numeric = labels.values.ravel().astype(float), not labels.discrete
    size = y.std()

    def noise(scale=1):
        return scale * size * rng.normal(size=rows)

    def factor(spread):
        return rng.lognormal(0, spread, rows)

    blur, hide = (0, 5) if tuning else (0.03, 12)
    a, b, c = noise(hide), noise(hide), factor(1 if tuning else 2)
    leaks = {
        "sum": {"p": a, "q": y - a + noise(blur)},
        "ratio": {"p": (y + 1) * c * factor(blur / 3), "q": c},
        "three columns": {"p": a, "q": b, "r": y + a - b + noise(blur)},
    }
    if not tuning:
        leaks |= {
            "difference, with gaps": {"p": np.where(rng.random(rows) < 0.1, np.nan, y + a), "q": a},
            "product": {"p": (y + 1) / c, "q": c},
            "weighted sum": {"p": a, "q": (y - 3 * a) / 7},
            "product of three": {"p": c, "q": (d := factor(2)), "r": (y + 1) * c / d},
            "other units": {"p": 2.2 * y + noise(0.01)},
            "ratio, with gaps": {
                "p": (y + 1) * c,
                "q": np.where(rng.random(rows) < 0.3, np.nan, c),
            },
            "rounded sum": {"p": (whole := np.rint(a / size * 9)), "q": np.rint(y * 99) - whole},
        }
    marked = y > np.median(y) if numeric else y == y.max()
    for hit, stray in [(0.9, 0.02)] if tuning else [(0.95, 0.05), (0.6, 0)]:
        gone = rng.random(rows) < np.where(marked, hit, stray)
        leaks[f"missing in {hit:.0%} and {stray:.0%}"] = {"p": np.where(gone, np.nan, noise())}
    place = pd.Series(y + noise(0.01 if tuning else 0.3)).rank(method="first").astype(int)
    leaks["identifier"] = {"case_id": place if tuning else [f"C-{number}" for number in place]}
    for name, columns in leaks.items():
        yield name, frame.assign(**columns), "leak", set(columns)

    later = rng.permutation(rows) / rows
    changed, old = later > (0.5 if tuning else 0.65), frame[target].to_numpy()
    if numeric:
        drifted = old + later * size * (3 if tuning else 2)
    else:
        drifted = np.where(changed, rng.permutation(old), old)
        drifted[changed & marked] = old[~marked][0]
        drifted[changed & (y == 0)] = old[marked][0]
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta((1000 * later).astype(int), "D")
    yield "drift by date", frame.assign(**{target: drifted}, day=day), "drift", {"day"}
    yield "drift by row", frame.assign(**{target: drifted}).iloc[np.argsort(later)], "groups", set()


def planted_results(tuning, kinds):
    found = {}
    for name in TUNING if tuning else HELD_OUT:
        whole = frame_of(name)
        frame = whole.sample(min(len(whole), 3000), random_state=0).reset_index(drop=True)
        for fault, table, kind, columns in planted(frame, TARGETS[name], tuning):
            if kind not in kinds:
                continue
            # Drift by date is found while the split is chosen, before the audit.
            result = (
                il.analyze(table, TARGETS[name], progress=False)
                if kind == "drift"
                else audit(table, TARGETS[name])[1]
            )
            warnings = [w for w in (*result.warnings, *result.questions) if w.kind == kind]
            named = {subject for warning in warnings for subject in warning.subjects}
            found.setdefault(fault, {})[name.partition(".")[0]] = (
                bool(warnings) and columns <= named
            )
    for fault, tables in found.items():
        missed = ", ".join(name for name, named in tables.items() if not named)
        yield fault, f"{sum(tables.values())} of {len(tables)}", missed


def untouched_results(tuning):
    tables = {name: (frame_of(name), TARGETS[name]) for name in (TUNING if tuning else TARGETS)}
    for name, truth in wild.truth().items():
        if not tuning or name in wild.TUNING:
            title = f"{name} ({truth['fault'] or 'sound'})"
            tables[title] = frame_of(f"wild/{name}.csv.gz"), truth["target"]
    for name, (frame, target) in tables.items():
        seconds, found = audit(frame, target)
        asked = [question for question in found.questions if question.kind != "known-later"]
        said = (
            "; ".join(f"{each.kind} {', '.join(each.subjects)}" for each in findings)
            for findings in (found.warnings, asked)
        )
        yield name, *said, f"{seconds:.2f}"


def noise_results(runs=60):
    """How often tables of noise claim more than chance, with equal and with unequal classes."""
    above = learnable = certain = 0
    for seed in range(100, 100 + runs):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(150, 5)), columns=list("abcde"))
        frame["y"] = rng.random(150) < (0.5, 0.15)[seed % 2]
        task = json.loads(il.analyze(frame, "y", progress=False).to_json())["task"]
        intervals = [metric["interval"] for metric in task["metrics"].values()]
        above += intervals[0][0] > 0.5
        learnable += task["learnable"]
        certain += any(low == high for low, high in [*intervals, task["interval"]])
    yield runs, above, learnable, certain


def bike_results():
    """Without the two columns that add up to the target, against LightGBM on the same folds."""
    from lightgbm import LGBMRegressor

    frame = frame_of("bike.csv.gz").drop(columns=["casual", "registered"])
    random, forward = (il.analyze(frame, "cnt", time=time) for time in ("none", "dteday"))
    data = label_table(load(frame, target="cnt", time="dteday"))
    x, y = data.columns.values(np.flatnonzero(data.columns.usable)).T, data.target.values.ravel()
    errors = [
        y[held_out] - LGBMRegressor(verbose=-1).fit(x[train], y[train]).predict(x[held_out])
        for train, held_out in data.folds(5, 0)
    ]
    ours = (f"{analysis.metrics['mae']['value']:.1f}" for analysis in (random, forward))
    yield (
        *ours,
        f"{np.abs(np.concatenate(errors)).mean():.1f}",
        [w.message for w in random.warnings],
    )


if __name__ == "__main__":
    tuning = "--tuning" in sys.argv
    parts = {*sys.argv[1:]} - {"--tuning"} or {"untouched", "planted", "drift", "noise", "bike"}
    if "untouched" in parts:
        print_table(("table", "warnings", "questions", "CPU s"), untouched_results(tuning))
    for part, kinds in (("planted", {"leak", "groups"}), ("drift", {"drift"})):
        if part in parts:
            print_table(("planted fault", "named", "missed in"), planted_results(tuning, kinds))
    if "noise" in parts:
        print_table(("tables", "above chance", "learnable", "zero width"), noise_results())
    if "bike" in parts:
        print_table(("random folds", "forward", "LightGBM, forward", "warnings"), bike_results())
