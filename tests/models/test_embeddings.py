from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from infolens.columns import embeddings as scoring
from infolens.columns.embeddings import RidgeScores
from infolens.columns.typed import read_columns
from infolens.data.splits import Fold
from infolens.kinds.base import Features, Kind
from infolens.kinds.registry import KINDS
from infolens.models import embeddings
from infolens.models.base import Training
from infolens.models.embeddings import Support
from infolens.models.inputs import TrainingTable
from infolens.models.tabular import Blend
from infolens.targets.reading import make_target

ROWS, WIDTH = 300, 60
RNG = np.random.default_rng(0)
VECTORS = RNG.normal(size=(ROWS, WIDTH)).astype(np.float32)
LABELS = make_target(pd.DataFrame({"y": VECTORS.sum(axis=1) > 0}), None)


@pytest.fixture
def extracted(monkeypatch):
    """The rows whose embedding was computed, for cells such as "v12"."""
    seen = []

    @dataclass(frozen=True)
    class Vector(Kind):
        name, has_embedding = "vector", True

        def extract(self, cells):
            seen.extend(rows := [int(cell[1:]) for cell in cells])
            return Features({"embedding": VECTORS[rows]})

    monkeypatch.setitem(KINDS, "vector", Vector)
    return seen


def columns():
    cells = [f"v{row}" if row != 5 else None for row in range(ROWS)]
    return read_columns(pd.DataFrame({"v": cells}), kinds={"v": "vector"})


@pytest.mark.parametrize("width", [10, 500])
def test_scores_are_those_of_a_ridge_that_never_saw_the_row(monkeypatch, width):
    monkeypatch.setattr(scoring, "_PENALTIES", (0.1,))
    rows = RNG.normal(size=(30, width)) / width**0.5
    rows -= rows.mean(axis=0)
    target = make_target(pd.DataFrame({"y": np.arange(30) % 2 * 2.0 - 1}), "regression")
    values = target.values[:, 0]
    slow = [
        Ridge(0.1).fit(np.delete(rows, at, 0), np.delete(values, at)).predict(rows[[at]])[0]
        for at in range(30)
    ]
    assert abs(RidgeScores.fit(rows, target)[1][:, 0]) == pytest.approx(np.abs(slow), abs=1e-6)


def test_the_kernel_of_dense_and_sparse_parts_is_gaussian():
    dense, ngrams = RNG.normal(size=(50, 3)), sparse.random(50, 80, 0.05, "csr", random_state=0)
    whole = np.hstack([dense, ngrams.toarray()])
    distances = ((whole[40:, None] - whole[:40]) ** 2).sum(axis=-1)
    found = Support.of(dense[:40], ngrams[:40]).similarities(dense[40:], ngrams[40:])
    assert found == pytest.approx(np.exp(-distances / 4))


def test_trees_get_one_score_and_each_cell_is_embedded_once_when_needed(extracted):
    table = columns()
    for rows in (np.arange(100), np.arange(50, 200)):
        training = TrainingTable.of(table.take_rows(rows), LABELS.take(rows))
        assert training.coded.matrix.shape == (len(rows), 1)
    assert sorted(extracted) == [row for row in range(200) if row != 5]


@pytest.mark.parametrize("most_rows", [4000, 100])
def test_the_kernel_learns_from_any_number_of_rows(extracted, monkeypatch, most_rows):
    monkeypatch.setattr(embeddings, "MOST_KERNEL_ROWS", most_rows)
    fold = Fold(np.arange(240), np.arange(240, ROWS))
    outputs = Blend(members=("kernel",)).predict(columns(), LABELS, fold, Training())
    assert np.mean(outputs[..., 0].argmax(axis=1) == LABELS.values[240:]) > 0.8
