"""What holds for every method in the table, and for the selectors as scikit-learn estimators."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from infolens import FeatureSelector, InfolensWarning, InputError, MarkovBlanketSelector
from infolens.selection.methods.table import METHODS
from infolens.selection.selector import fit_quietly

every_method = pytest.mark.parametrize("method", METHODS)
ROWS = 300


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr("infolens.selection.methods.forest._TREES", 10)


@pytest.fixture
def mixed():
    """A raw table, in which only `colour` and the gaps in `income` matter, and its labels."""
    rng = np.random.default_rng(0)
    colour, gap = rng.choice(["red", "green", "blue"], ROWS), rng.random(ROWS) < 0.4
    columns = {
        "id": rng.permutation(ROWS),
        "when": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 99, ROWS), "D"),
        "colour": pd.Categorical(colour),
        "same": "x",
        "income": np.where(gap, np.nan, rng.normal(size=ROWS)),
        "member": rng.random(ROWS) < 0.5,
    }
    y = np.where((colour == "red") | gap, "yes", "no")
    return pd.DataFrame(columns, index=np.arange(ROWS) + 1000), pd.Series(y)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "selector",
    [
        FeatureSelector(),
        FeatureSelector("relief", 1),
        FeatureSelector("forest", 1),
        MarkovBlanketSelector(),
    ],
    ids=repr,
)
def test_estimator_checks(selector):
    reason = "A weight says how much a row matters. A repeated row is a copy, and counts once."
    differing = {
        f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")
    }
    results = check_estimator(selector, expected_failed_checks=differing, on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@every_method
def test_a_raw_table(method, mixed):
    X, y = mixed
    selector = FeatureSelector(method, 2).set_output(transform="pandas").fit(X, y)
    pd.testing.assert_frame_equal(selector.transform(X), X[["colour", "income"]])
    assert {note.subject for note in selector.notes_} == {"id", "same"}


@every_method
def test_a_numeric_target_and_a_kept_column(method):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, 5))
    y = X[:, 3] + rng.normal(size=ROWS) / 2
    first, second = (FeatureSelector(method, 2, keep=[1]).fit(X, y) for _ in range(2))
    assert first.selected_.tolist() == [1, 3]
    assert np.array_equal(first.gains_, second.gains_)


@every_method
def test_sparse_input_stays_sparse(method):
    X = sparse.random_array((ROWS, 8), density=0.3, format="csr", random_state=0)
    selector = fit_quietly(FeatureSelector(method, 1), X, X[:, [5]].toarray().ravel() > 0)
    assert selector.selected_.tolist() == [5]
    assert (selector.transform(X) != X[:, [5]]).nnz == 0


@every_method
def test_a_leak_is_selected_and_flagged(method, mixed):
    X, y = mixed
    X["outcome"] = y.map({"yes": "paid", "no": "unpaid"}).to_numpy()
    with pytest.warns(InfolensWarning, match="outcome: likely leak"):
        selector = FeatureSelector(method, 1).fit(X, y)
    assert list(selector.get_feature_names_out()) == ["outcome"]


@every_method
def test_more_columns_than_there_are(method, mixed):
    with pytest.warns(InfolensWarning, match="9 columns asked for, but the table has 6"):
        selector = FeatureSelector(method, 9).fit(*mixed)
    assert sorted(selector.selected_[:4]) == [1, 2, 4, 5]
    assert selector.selected_[4:].tolist() == [0, 3]


@every_method
def test_a_table_of_constants(method):
    assert len(fit_quietly(FeatureSelector(method), np.ones((9, 2)), [0, 1, 2] * 3).selected_) == 0


def test_a_kept_identifier_does_not_hide_the_other_columns(mixed):
    selector = FeatureSelector("cmim", keep="id").fit(*mixed)
    assert list(selector.get_feature_names_out()) == ["id", "colour", "income"]


def test_a_frame_gives_an_array_of_its_selected_columns_type(mixed):
    X, y = mixed
    assert FeatureSelector(n_features=1, keep=["income"]).fit_transform(X, y).dtype == float


def test_a_frame_with_other_columns_is_refused(mixed):
    X, y = mixed
    with pytest.raises(ValueError, match="feature names should match"):
        FeatureSelector().fit(X, y).transform(X.iloc[:, ::-1])


def test_nats(mixed):
    bits, nats = (FeatureSelector(unit=unit).fit(*mixed) for unit in ("bits", "nats"))
    assert nats.gains_ == pytest.approx(bits.gains_ * np.log(2))
    assert (bits.gain_unit_, nats.gain_unit_) == ("bits", "nats")


def test_progress_reaches_its_total(mixed):
    heard = {}
    fit_quietly(FeatureSelector(), *mixed, lambda stage, *steps: heard.update({stage: steps}))
    assert heard["Choosing columns"] == (2, 2)


def test_grid_search_over_a_pipeline():
    X = np.random.default_rng(0).normal(size=(ROWS, 6))
    model = make_pipeline(FeatureSelector(), LogisticRegression())
    search = GridSearchCV(model, {"featureselector__n_features": [1, 2]}, cv=2)
    search.fit(X, X[:, 1] + X[:, 4] > 0)
    assert search.best_estimator_[0].get_support(indices=True).tolist() == [1, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "jim"}, "Did you mean 'jmi'"),
        ({"n_features": 0}, "whole number from 1"),
        ({"n_features": 0.5}, "whole number from 1"),
        ({"keep": ["color"]}, "Did you mean 'colour'"),
        ({"keep": [True, False]}, "booleans"),
        ({"keep": [0, 1], "n_features": 1}, "`keep` names 2 columns"),
        ({"bins": 1}, "bins is 1"),
    ],
)
def test_bad_options(options, message, mixed):
    with pytest.raises(InputError, match=message):
        FeatureSelector(**options).fit(*mixed)


@pytest.mark.parametrize("selector", [FeatureSelector(), MarkovBlanketSelector()], ids=repr)
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.eye(4), [0, 1, 0], "lengths differ"),
        (np.eye(4), ["a"] * 4, "only one class"),
        (np.empty((0, 2)), [], "0 sample"),
        ([[1.0], [np.inf]] * 2, [0, 1] * 2, "infinite"),
    ],
)
def test_bad_data(selector, X, y, message):
    with pytest.raises(InputError, match=message):
        selector.fit(X, y)
