"""The processor time of `Model.predict` on a frame, against its members' own libraries.

Each peer has the size of one member of the default model, and is handed a matrix that is already
encoded. So our time holds all that lies between the frame and the answers, and the peers' does not.
"""

import math
import sys
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

import infolens as il
from benchmarks.harness import data_file, print_table, timed
from infolens.data.tables.reading import table_from_frame
from infolens.models.boosting import BoostedTrees
from infolens.models.forest import Trees
from infolens.models.smooth import SmoothNetwork

TABLES = {"telco": "Churn", "ames": "SalePrice", "adult": "income", "housing": "median_house_value"}
ROWS = 200_000


def peer_of(member, inputs, labels, classifies):
    """A library's name, and its way to predict with a model like `member`."""
    if isinstance(member, BoostedTrees):
        return "LightGBM", partial(member.booster.predict, num_threads=1)
    if isinstance(member, Trees):
        sizes = np.bincount(member.trees[0].leaves(np.ascontiguousarray(inputs, np.float32)))
        name, kind = "forest", ExtraTreesClassifier if classifies else ExtraTreesRegressor
        features, leaf = 4 + math.isqrt(inputs.shape[1]), sizes[sizes > 0].min()
        peer = kind(len(member.trees), min_samples_leaf=leaf, max_features=features)
    elif isinstance(member, SmoothNetwork):
        name, kind = "network and linear", MLPClassifier if classifies else MLPRegressor
        peer = kind(hidden_layer_sizes=[len(member.biases)], activation="tanh", max_iter=1)
    else:
        name, peer = "network and linear", LogisticRegression(max_iter=1) if classifies else Ridge()
    with warnings.catch_warnings(action="ignore"):  # Their time does not depend on their weights.
        peer.fit(inputs, labels)
    return name, peer.predict_proba if classifies else peer.predict


def seconds(job):
    return timed(job, clock=time.process_time)[0]


def libraries_seconds(model, frame, labels, rows):
    """By library, the seconds for those `rows` of the `frame`."""
    pipeline, found = model._state.pipeline, {"LightGBM": 0, "forest": 0, "network and linear": 0}
    cells = table_from_frame(frame, like=pipeline.schema).frame[list(pipeline.model.names)]
    parts = pipeline.model.blend.splitter.transform(pipeline.model._read(cells))
    for member in pipeline.model.blend.members:
        inputs = member.step.transform(parts)
        (fitted,) = member.model.models
        name, predict = peer_of(fitted, inputs, labels, model.classes is not None)
        found[name] += seconds(partial(predict, np.ascontiguousarray(inputs)[rows]))
    return found


def result(name, model=None):
    frame = pd.read_csv(data_file(f"{name}.csv.gz"))
    model = model or il.analyze(frame, TABLES[name], progress=False).model
    labels, rows = frame.pop(TABLES[name]), np.arange(ROWS) % len(frame)
    new = frame.iloc[rows].reset_index(drop=True)
    with threadpool_limits(1):
        model.predict(frame[:10])  # What is loaded or compiled once.
        ours = seconds(partial(model.predict, new, progress=False))
        peers = libraries_seconds(model, frame, labels, rows)
    times = (f"{each:.2f} s" for each in (*peers.values(), ours))
    return name, *times, f"{ours / sum(peers.values()):.2f}"


if __name__ == "__main__":
    header = ["table", "LightGBM", "forest", "network and linear", "infolens", "ratio"]
    print_table(header, map(result, sys.argv[1:] or TABLES))
