"""How close the model of a table comes to its ceiling, and what that costs, on one thread.

    python -m benchmarks.table_ceiling [TABLE ...]
    python -m benchmarks.table_ceiling efforts TABLE ...

The model that `analyze` keeps is trained on two thirds of each sound table, and its loss on the
other third is held against those that `table_peers` recorded. It resumes, so delete its results to
run it anew. `efforts` gives the headline and the time of a quick and a normal analysis of whole
tables.
"""

import json
import sys
import time
import warnings
from functools import partial
from itertools import product

import pandas as pd
from scipy.stats import gmean

import infolens as il
from benchmarks.harness import print_table, timed
from benchmarks.table_peers import RESULTS as PEERS
from benchmarks.table_peers import has_classes, loss_on
from benchmarks.wild import TUNING, file_of, sound_tables, train_and_test

RESULTS = PEERS.with_name("table-ceiling.json")


def measure(name, target):
    """The test loss, and the processor seconds of the analysis, the refit and the predictions."""
    train, test = train_and_test(name)
    new, classes = test.drop(columns=target), has_classes(train[target])

    def predicted():
        task = "classification" if classes else "regression"
        model = il.analyze(train, target, task=task, progress=False).model
        if classes:
            return pd.DataFrame(model.predict_proba(new), columns=model.classes)
        return model.predict(new)

    seconds, predictions = timed(predicted, clock=time.process_time)
    return {"loss": loss_on(test[target], predictions), "seconds": round(seconds, 1)}


def report(results):
    peers = json.loads(PEERS.read_text())
    runs = {name: {"infolens": own} | peers[name] for name, own in results.items()}
    frame = pd.concat({name: pd.DataFrame(run) for name, run in runs.items()})
    losses, seconds = (frame.xs(key, level=1) for key in ("loss", "seconds"))
    ratios = losses.div(losses["autogluon"], axis=0)
    rows = [
        (
            name + "*" * (name in TUNING),
            *(f"{loss:,.0f}" if loss >= 1000 else f"{loss:.4g}" for loss in losses.loc[name]),
            f"{ratios.loc[name, 'infolens']:.2f}",
            " / ".join(f"{each:.0f}" for each in seconds.loc[name]),
        )
        for name in sorted(runs, key=str.lower)
    ]
    print_table(["table", *losses.columns, "ratio to AutoGluon", "seconds"], rows)
    for which, chosen in (("all", ratios), ("not tuned on", ratios.drop(TUNING, errors="ignore"))):
        print(f"Geometric mean, {which}:", chosen.apply(gmean).round(3).to_dict())
    print("Median:", ratios.median().round(3).to_dict())
    print("Seconds in all:", seconds.sum().round().to_dict())


def efforts(names):
    rows, targets = [], sound_tables()
    for name, effort in product(names, ("quick", "normal")):
        job = partial(il.analyze, file_of(name), targets[name], effort=effort, progress=False)
        seconds, analysis = timed(job, clock=time.process_time)
        metric = "rmse" if "rmse" in analysis.metrics else next(iter(analysis.metrics))
        rows.append(
            (name, effort, metric, f"{analysis.metrics[metric]['value']:.5g}", f"{seconds:.1f}")
        )
    print_table(["table", "effort", "metric", "headline", "seconds"], rows)


def main():
    warnings.simplefilter("ignore")
    il.analyze(example="diabetes", effort="quick", progress=False)  # This imports and compiles.
    if sys.argv[1:2] == ["efforts"]:
        efforts(sys.argv[2:])
        return
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    targets = sound_tables()
    for name in sys.argv[1:] or targets:
        if name not in results:
            results[name] = measure(name, targets[name])
            RESULTS.write_text(json.dumps(results, indent=1) + "\n")
            print(name, results[name], flush=True)
    report(results)


if __name__ == "__main__":
    main()
