"""The lecture's Landsat and oil-flow examples: MMIProjection beside PCA, LDA and NCA.

Every map is fitted on the standardised training file, with its default settings. The score is the
accuracy of 15 nearest neighbours on the projected test file.
"""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import data_file, print_table
from infolens import MMIProjection

CASES = [("landsat", 1), ("landsat", 2), ("landsat", 3), ("oil", 1)]
SEEDS = range(10)
PEERS = {
    "PCA": PCA,
    "LDA": LinearDiscriminantAnalysis,
    "NCA": NeighborhoodComponentsAnalysis,
}
SETTINGS = {
    "linear": {},
    "RBF": {"mapping": "rbf"},
    "linear, `refine=False`": {"refine": False},
    "mixture, `refine=False`": {"refine": False, "density": "mixture"},
}


def load(name, part):
    frame = pd.read_csv(data_file(f"{name}-{part}.csv.gz"))
    return frame.drop(columns="target").to_numpy(float), frame["target"].to_numpy()


def accuracy(projection, train, test):
    pipeline = make_pipeline(StandardScaler(), projection, KNeighborsClassifier(15))
    return 100 * pipeline.fit(*train).score(*test)


def row(name, dims):
    data = load(name, "train"), load(name, "test")
    cells = [f"{accuracy(peer(n_components=dims), *data):.1f}" for peer in PEERS.values()]
    for settings in SETTINGS.values():
        scores = [accuracy(MMIProjection(dims, random_state=s, **settings), *data) for s in SEEDS]
        cells.append(f"{scores[0]:.1f} ({np.min(scores):.1f}–{np.max(scores):.1f})")
    return [f"{name}, {dims}", *cells]


if __name__ == "__main__":
    print(f"Test accuracy in %: the default seed, and the range over {len(SEEDS)} seeds.")
    print_table(["data, dimensions", *PEERS, *SETTINGS], (row(*case) for case in CASES))
