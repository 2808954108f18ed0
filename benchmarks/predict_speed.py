"""The processor time of `Model.predict` on a frame, against its members' own libraries.

Each peer has the size of one member of the model, and is handed a matrix that is already encoded.
So our time holds all that lies between the frame and the answers, and the peers' time does not.
"""

import math
import sys
import time
import warnings
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

import infolens as il
from benchmarks.harness import data_file, print_table, timed
from infolens.data.tables.reading import table_from_frame
from infolens.models.boosting import BoostedTrees
from infolens.models.embeddings import KernelCommittee, _vectors
from infolens.models.forest import Trees
from infolens.models.smooth import SmoothNetwork

# The table, the rows to predict, and the options of `analyze`. Texts that repeat are encoded only
# once, so none is repeated.
CASES = {
    "telco": ("telco", 200_000, {"target": "Churn"}),
    "adult": ("adult", 200_000, {"target": "income"}),
    "housing": ("housing", 200_000, {"target": "median_house_value"}),
    "ames": ("ames", 200_000, {"target": "SalePrice"}),
    "ames, 28 classes": ("ames", 200_000, {"target": "Neighborhood", "drop": ["Order", "PID"]}),
    "sms": ("sms", 5574, {"target": "label", "backbones": "none"}),
    "telco, quick": ("telco", 200_000, {"target": "Churn", "effort": "quick"}),
}


def peer_of(member, inputs, labels, classifies):
    """Its name, and a library's way to predict with a model like `member`."""
    if isinstance(member, BoostedTrees):
        return "LightGBM", partial(member.booster.predict, num_threads=1)
    if isinstance(member, Trees):
        name, kind = "forest", ExtraTreesClassifier if classifies else ExtraTreesRegressor
        leaves = np.mean([(len(tree.feature) + 1) / 2 for tree in member.trees])
        peer = kind(len(member.trees), max_features=4 + math.isqrt(inputs.shape[1]))
        peer.set_params(min_samples_leaf=max(int(len(labels) / leaves / 2), 1))
    elif isinstance(member, SmoothNetwork):
        name, kind = "MLP", MLPClassifier if classifies else MLPRegressor
        peer = kind(hidden_layer_sizes=[len(member.biases)], activation="tanh", max_iter=1)
    else:
        name, peer = "linear", LogisticRegression(max_iter=1) if classifies else Ridge()
    with warnings.catch_warnings(action="ignore"):  # Their time does not depend on their weights.
        peer.fit(inputs, labels)
    return name, peer.predict_proba if classifies else peer.predict


def kernel_peer(committee, vectors, outputs):
    peer = KernelRidge(kernel="rbf")
    peer.X_fit_ = vectors[: sum(len(support.dense) for support in committee.supports)]
    peer.dual_coef_ = np.ones((peer.X_fit_.shape[0], outputs))
    return "kernel", peer.predict


def seconds(job):
    return timed(job, clock=time.process_time)[0]


def libraries_seconds(model, frame, labels, rows):
    """By peer, the seconds for those `rows` of the `frame`."""
    pipeline, found = model._state.pipeline, Counter()
    cells = table_from_frame(frame, like=pipeline.schema).frame[list(pipeline.model.names)]
    parts = pipeline.model.blend.splitter.transform(pipeline.model._read(cells))
    for member in pipeline.model.blend.members:
        if isinstance(member, KernelCommittee):
            inputs = sparse.hstack(_vectors(parts), "csr", float)
            name, predict = kernel_peer(member, inputs, model._state.target.outputs)
        else:
            inputs, fitted = member.step.transform(parts), member.model
            (fitted,) = getattr(fitted, "models", [fitted])
            name, predict = peer_of(fitted, inputs, labels, model.classes is not None)
        found[name] += seconds(partial(predict, inputs[rows]))
    return found


def result(case, model=None):
    name, count, options = CASES[case]
    frame = pd.read_csv(data_file(f"{name}.csv.gz"))
    model = model or il.analyze(frame, **options, progress=False).model
    labels, rows = frame.pop(options["target"]), np.arange(count) % len(frame)
    new = frame.iloc[rows].reset_index(drop=True)
    with threadpool_limits(1):
        model.predict(frame[:10])  # What is loaded or compiled once.
        ours = seconds(partial(model.predict, new, progress=False))
        peers = libraries_seconds(model, frame, labels, rows)
    each = ", ".join(f"{peer} {spent:.2f}" for peer, spent in peers.most_common())
    return case, f"{count:,}", each, f"{ours:.2f}", f"{ours / peers.total():.2f}"


if __name__ == "__main__":
    header = ["model", "rows", "libraries (s)", "infolens (s)", "ratio"]
    print_table(header, map(result, sys.argv[1:] or CASES))
