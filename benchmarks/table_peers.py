"""What AutoGluon and CatBoost get on the test third of each sound table, on one thread.

AutoGluon pins its dependencies, so run this in an environment of its own, after
`pip install "autogluon.tabular[lightgbm,catboost,xgboost]"`. It needs no infolens, and it resumes.
"""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.wild import TUNING, sound_tables, train_and_test

RESULTS = Path(__file__).parent / "results" / "table-peers.json"
# fmt: off
MODELS = {"GBM": [{}, {"extra_trees": True, "ag_args": {"name_suffix": "XT"}}],
          "XGB": {}, "RF": {}, "XT": {}, "LR": {}}
# fmt: on


def has_classes(labels):
    return labels.dtype.kind not in "iuf" or labels.nunique() == 2


def loss_on(truth, predicted):
    """The log loss of a frame of probabilities by class, or the RMSE of numbers."""
    if not isinstance(predicted, pd.DataFrame):
        return float(np.sqrt(np.mean((truth.to_numpy() - np.asarray(predicted)) ** 2)))
    by_class = predicted.rename(columns=str).reindex(columns=truth.astype(str).unique())
    own = by_class.to_numpy()[np.arange(len(truth)), pd.factorize(truth)[0]]
    return float(-np.log(np.nan_to_num(own).clip(1e-6)).mean())


def autogluon(train, new, target):
    """Its trees and its linear model, in five bagged folds, and their ensemble."""
    from autogluon.tabular import TabularPredictor

    classes = has_classes(train[target])
    task = {"eval_metric": "log_loss"} if classes else {"problem_type": "regression"}
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(
            target, **task, path=folder, verbosity=0, learner_kwargs={"label_count_threshold": 2}
        ).fit(
            train,
            num_bag_folds=5,
            num_cpus=1,
            hyperparameters=MODELS,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        return model.predict_proba(new) if classes else model.predict(new)


def catboost(train, new, target):
    from catboost import CatBoostClassifier, CatBoostRegressor

    text = [name for name in new if train[name].dtype.kind not in "biuf"]
    known, new = (t[new.columns].astype(dict.fromkeys(text, object)) for t in (train, new))
    known, new = (t.fillna(dict.fromkeys(text, "missing")) for t in (known, new))
    options = {"cat_features": text, "thread_count": 1, "verbose": 0, "allow_writing_files": False}
    if not has_classes(train[target]):
        return CatBoostRegressor(**options).fit(known, train[target]).predict(new)
    model = CatBoostClassifier(**options).fit(known, train[target])
    return pd.DataFrame(model.predict_proba(new), columns=model.classes_)


def main():
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for name, target in sorted(sound_tables().items(), key=lambda item: item[0] not in TUNING):
        train, test = train_and_test(name)
        for peer in (autogluon, catboost):
            if peer.__name__ not in results.setdefault(name, {}):
                start = time.process_time()
                loss = loss_on(test[target], peer(train, test.drop(columns=target), target))
                seconds = round(time.process_time() - start, 1)
                results[name][peer.__name__] = {"loss": loss, "seconds": seconds}
                RESULTS.write_text(json.dumps(results, indent=1) + "\n")
        print(name, results[name], flush=True)


if __name__ == "__main__":
    main()
