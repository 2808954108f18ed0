"""The tables, the judge and the peers of `essential.py`. Their results are cached on disk."""

import tempfile
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import lasso_path
from sklearn.preprocessing import scale

from benchmarks.harness import data_file
from infolens.analysis.tables.labelled import label_table
from infolens.api.loading import load
from infolens.evaluation.engine import cross_validate

TABLES = {
    "ames": ("ames.csv.gz", "SalePrice", ["Order", "PID"]),
    "telco": ("telco.csv.gz", "Churn", []),
    "bike": ("bike.csv.gz", "cnt", ["instant", "casual", "registered"]),
    "madelon": ("madelon-train.csv.gz", "target", []),
    "adult": ("adult.csv.gz", "income", []),
    "housing": ("housing.csv.gz", "median_house_value", []),
    "landsat": ("landsat-train.csv.gz", "target", []),
    "alarm": ("alarm.csv.gz", "BP", []),
}
FOLDS, BORUTA_ROWS = 3, 3000

stored = Memory(Path(tempfile.gettempdir()) / "infolens-benchmarks", verbose=0).cache


@cache
def labelled(name):
    file, target, drop = TABLES[name]
    return label_table(load(data_file(file), target=target, drop=drop))


def training_rows(name, fold):
    data = labelled(name)
    return data.take(data.folds(FOLDS, 0)[fold].train)


def for_lightgbm(data):
    """Numbers as they are, dates as seconds, and text as categories."""
    frame = pd.DataFrame(data.columns.values().T)
    return frame.astype(dict.fromkeys(np.flatnonzero(data.columns.categorical), "category"))


def lightgbm(data, **settings):
    kind = LGBMClassifier if data.target.discrete else LGBMRegressor
    return kind(n_jobs=1, verbose=-1, **settings)


def lightgbm_predictions(data, fold, columns):
    X, y = for_lightgbm(data)[list(columns)], data.target.values.ravel()
    X = X.add_prefix("x")  # LightGBM would take a numbered categorical column for a position.
    model = lightgbm(data).fit(X.iloc[fold.train], y[fold.train])
    if data.target.discrete:
        return np.log(model.predict_proba(X.iloc[fold.held_out]) + 1e-12)
    return model.predict(X.iloc[fold.held_out])[:, np.newaxis]


@stored
def _predictions(name, fold, columns):
    data = labelled(name)
    return lightgbm_predictions(data, data.folds(FOLDS, 0)[fold], columns)


def judged_bits(name, chosen):
    """What default LightGBM gets from the columns that were `chosen` in each fold."""
    data = labelled(name)
    predictions = (_predictions(name, at, sorted(map(int, c))) for at, c in enumerate(chosen))
    held_out = cross_validate(lambda _: next(predictions), data.folds(FOLDS, 0), data.target)
    return held_out.information.value / np.log(2)


@stored
def lightgbm_metric(name, metric):
    """Default LightGBM on all the columns, in five folds."""
    data = labelled(name)
    learner = partial(lightgbm_predictions, data, columns=range(len(data.columns)))
    held_out = cross_validate(learner, data.folds(5, 0), data.target)
    return held_out.target.metrics(held_out.uncalibrated)[metric].value


def as_numbers(data):
    """For peers that take neither text nor gaps: each category stands for its mean label."""
    frame, y = for_lightgbm(data), pd.Series(data.target.values.ravel())
    for name in frame.select_dtypes("category"):
        frame[name] = y.groupby(frame[name], observed=True, dropna=False).transform("mean")
    return frame.fillna(frame.median()), y


def by_gain(data):
    model = lightgbm(data, importance_type="gain")
    return np.argsort(
        -model.fit(for_lightgbm(data), data.target.values.ravel()).feature_importances_
    )


def by_mrmr(data):
    from mrmr import mrmr_classif, mrmr_regression

    select = mrmr_classif if data.target.discrete else mrmr_regression
    return select(*as_numbers(data), K=20, n_jobs=1, show_progress=False)


def by_lasso(data):
    """The order in which columns enter the path, for the target or any class's indicator."""
    X, y = as_numbers(data)
    targets = scale(pd.get_dummies(y).to_numpy(float) if data.target.discrete else y.to_frame())
    entered = np.zeros(X.shape[1])
    for target in targets.T:
        penalties, weights, _ = lasso_path(scale(X), target)
        entered = np.maximum(
            entered, ((weights != 0) * penalties + 1e-6 * abs(weights)).max(axis=1)
        )
    return np.argsort(-entered)


def by_f_test(data):
    scores, _ = (f_classif if data.target.discrete else f_regression)(*as_numbers(data))
    return np.argsort(-np.nan_to_num(scores))


def by_boruta(data):
    """Its confirmed columns. A sample and small forests keep it affordable, and its set small."""
    from boruta import BorutaPy

    kind = RandomForestClassifier if data.target.discrete else RandomForestRegressor
    X, y = as_numbers(data.sample(BORUTA_ROWS, 0))
    boruta = BorutaPy(kind(max_depth=6, max_features="sqrt"), 40, max_iter=25, random_state=0)
    return np.flatnonzero(boruta.fit(X.to_numpy(), y.to_numpy()).support_)


ORDERS = {"gain": by_gain, "mRMR": by_mrmr, "Lasso": by_lasso, "SelectKBest": by_f_test}


@stored
def peer_choice(peer, name, fold):
    with warnings.catch_warnings(action="ignore"):
        return list((ORDERS | {"Boruta": by_boruta})[peer](training_rows(name, fold)))
