import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import infolens as il
from infolens.columns.outliers import outlier_limits
from infolens.information.projection import annealing
from infolens.information.projection.batches import BatchSampler
from infolens.information.projection.target_window import WindowedTarget
from tests.projection.reference import noisy_xor, shifted_classes


def correlation(a, b):
    return abs(np.corrcoef(np.ravel(a), np.ravel(b))[0, 1])


def held_out_accuracy(model, X, y):
    half = len(X) // 2
    features = model.fit(X[:half], y[:half]).transform(X)
    judge = KNeighborsClassifier(5).fit(features[:half], y[:half])
    return judge.score(features[half:], y[half:])


@parametrize_with_checks([il.MMIProjection(n_init=1)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("density", ["parzen", "mixture"])
@pytest.mark.parametrize("refine", [True, False])
def test_it_finds_the_plane_of_an_xor_where_class_means_are_equal(density, refine):
    X, y = noisy_xor(500, 6)
    weights = il.MMIProjection(density=density, refine=refine, n_init=2).fit(X, y).components_
    assert (weights[:, [3, 7]] ** 2).sum() > 0.93 * (weights**2).sum()


@pytest.mark.parametrize("density", ["parzen", "mixture"])
def test_quadratic_ascent_gets_from_a_poor_start_to_the_best_direction(density, monkeypatch):
    X, y = shifted_classes(200)
    X[:, 0] += 3 * X[:, 1]

    def across_the_best(basis, groups, dims, rng):
        gap = basis[groups == 1].mean(axis=0)
        yield "poor", np.linalg.svd(gap[None])[2][-1:].T

    monkeypatch.setattr(annealing, "starts", across_the_best)
    model = il.MMIProjection(1, density=density, refine=False).fit(X, y)
    history = model.history_
    assert correlation(model.transform(X), X[:, 0] - 3 * X[:, 1]) > 0.99
    assert history["quadratic_mi"].iloc[-1] > 10 * history["quadratic_mi"].iloc[0]
    assert history["bandwidth"][1:].is_monotonic_decreasing


def test_linear_features_are_white_ordered_and_given_by_the_components():
    X, y = shifted_classes()
    X = X @ np.random.default_rng(1).normal(size=(4, 4)) + 1e6
    model = il.MMIProjection(3).fit(X, y)
    features = model.transform(X)
    np.testing.assert_allclose(features, (X - model.mean_) @ model.components_.T, atol=1e-6)
    np.testing.assert_allclose(features.T @ features / len(X), np.eye(3), atol=1e-6)
    assert correlation(features[:, 0], y) > 0.85


def test_one_rbf_feature_unrolls_rings_among_noise_that_a_line_cannot():
    X = np.random.default_rng(0).normal(size=(600, 8))
    y = np.hypot(X[:, 0], X[:, 1]) > 1.18
    assert held_out_accuracy(il.MMIProjection(1, mapping="rbf", n_init=1), X, y) > 0.9
    assert held_out_accuracy(il.MMIProjection(1, n_init=2), X, y) < 0.8


@pytest.mark.parametrize("density", ["parzen", "mixture"])
def test_a_numeric_target_that_is_uncorrelated_with_its_cause(density):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(250, 5))
    cause = X[:, 0] - X[:, 1]
    model = il.MMIProjection(1, density=density, n_init=2)
    assert correlation(model.fit_transform(X, cause**2 + 0.2 * rng.normal(size=250)), cause) > 0.99


def test_two_numeric_targets_get_both_their_causes():
    X = np.random.default_rng(0).normal(size=(200, 5))
    weights = il.MMIProjection(n_init=1).fit(X, np.exp(X[:, :2])).components_
    assert np.abs(weights[:, 2:]).max() < 0.15


@pytest.mark.parametrize("options", [{}, {"mapping": "rbf"}, {"density": "mixture"}], ids=str)
def test_constant_and_collinear_columns_and_a_class_of_one_row(options):
    X, y = shifted_classes(120)
    X, y[0] = np.column_stack([X, np.full(120, 0.1), 2 * X[:, 0] - X[:, 1]]), 2
    model = il.MMIProjection(n_init=1, **options)
    assert held_out_accuracy(model, X, y) > 0.85
    assert not model.components_[:, 4].any()
    assert "x4: set aside: the same value in every row" in map(str, model.notes_)


def test_more_columns_than_rows():
    X, y = shifted_classes(80, 300)
    X[:, :40] += y[:, None] * 1.5
    model = il.MMIProjection(1)
    assert held_out_accuracy(model, X, y) > 0.9
    assert "principal axes" in str(model.notes_)


def test_a_mixed_table_is_encoded_alike_in_any_batch():
    X, y = shifted_classes(120, 2)
    frame = pd.DataFrame(
        {
            "name": [f"row {row}" for row in range(120)],
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(X[:, 1], "D"),
            "colour": np.resize(["red", "green", None], 120),
            "size": np.where(y, np.nan, X[:, 0]),
        }
    )
    model = il.MMIProjection(n_init=1).fit(frame, y)
    features = model.transform(frame)
    assert correlation(features[:, 0], y) > 0.95
    assert {"when", "size is missing", "colour = red"} < set(model.encoded_names_)
    assert [note.subject for note in model.notes_] == ["name", "colour", "size"]
    np.testing.assert_allclose(model.transform(frame[50:53]), features[50:53], atol=1e-9)
    assert np.isfinite(model.transform(frame.assign(colour="unseen"))).all()
    with pytest.raises(il.InputError, match="size needs finite numbers"):
        model.transform(frame.assign(size="large"))


def test_memory_is_a_few_copies_of_the_rows_and_not_their_square():
    X, y = shifted_classes(50_000, 10)
    model = il.MMIProjection(n_init=1)
    tracemalloc.start()
    features = model.fit_transform(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes
    assert correlation(features[:, 0], X[:, 0]) > 0.99


@pytest.mark.parametrize(
    ("options", "columns", "message"),
    [
        ({}, lambda X: X[:, [0, 0]], "spans only 1 dimension"),
        ({}, np.ones_like, "Every column is constant"),
        ({}, lambda X: X[1:], "lengths differ"),
        ({"n_components": 0}, np.asarray, "at least 1"),
        ({"mapping": "rfb"}, np.asarray, "linear, rbf"),
        ({"beta": -1}, np.asarray, "positive"),
    ],
)
def test_bad_input_is_named(options, columns, message):
    X, y = shifted_classes()
    with pytest.raises(il.InputError, match=message):
        il.MMIProjection(**options).fit(columns(X), y)


@pytest.mark.parametrize(("rows", "value"), [(5, 1e6), (slice(0, None, 15), -9999)])
def test_outliers_and_codes_for_missing_do_not_drown_a_column(rows, value):
    X, y = shifted_classes(300)
    X[rows, 0] = value
    model = il.MMIProjection(1, n_init=1)
    assert held_out_accuracy(model, X, y) > 0.85
    assert [note.subject for note in model.notes_] == ["x0"]
    by_formula = (np.clip(X, *model.limits_) - model.mean_) @ model.components_.T
    np.testing.assert_allclose(model.transform(X), by_formula, atol=1e-9)
    assert value in X


def test_a_heap_of_zeros_and_few_values_are_no_outliers():
    rows = np.arange(1000)
    X = np.column_stack([np.maximum(rows - 980, 0), rows < 3, rows % 3, np.full(1000, np.nan)])
    assert np.isinf(outlier_limits(X)).all()


def test_integer_categories_are_the_same_with_and_without_a_gap_among_them():
    X, y = shifted_classes(60, 1)
    frame = pd.DataFrame({"kind": pd.Categorical([None, *y[1:]]), "size": X[:, 0]})
    model = il.MMIProjection(1, n_init=1).fit(frame, y)
    assert {"kind = 0", "kind = 1"} < set(model.encoded_names_)
    for rest in frame[1:], frame[1:].astype(float):
        np.testing.assert_allclose(model.transform(rest), model.transform(frame)[1:], atol=1e-9)


def test_sparse_dummies_give_what_dense_ones_give():
    kinds = np.arange(60) % 4
    dense, sparse = (
        il.MMIProjection(1, n_init=1).fit_transform(pd.get_dummies(kinds, sparse=each), kinds > 1)
        for each in (False, True)
    )
    np.testing.assert_allclose(sparse, dense)


def test_a_class_of_one_row_in_a_thousand_is_found():
    X, y = np.random.default_rng(0).normal(size=(40_000, 30)), np.arange(40_000) < 40
    X[y, 3] += 3
    assert correlation(il.MMIProjection(1, n_init=1).fit_transform(X, y), X[:, 3]) > 0.88


def test_every_batch_holds_a_rare_class_and_no_row_twice():
    classes = (np.arange(10_000) < 30).astype(int)
    rows = BatchSampler(WindowedTarget.of(classes), np.random.default_rng(0))(256)
    assert classes[rows].sum() >= 256 / 16
    assert 256 <= len(set(rows)) == len(rows) <= 256 + 256 / 16
