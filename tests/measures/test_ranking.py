import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, hypergeom
from sklearn.feature_selection import SelectKBest

import infolens as il
from infolens.columns.typed import read_columns
from infolens.information.measures.ranking import rank_columns
from infolens.information.measures.significance import NullTest, g_statistic
from infolens.information.measures.targets import read_target
from tests.measures.reference import gaussian_pair

X, Y = gaussian_pair(0.8, 3000)
MIXED = pd.DataFrame(
    {
        "smooth": X,
        "gaps": np.where(X > 1, np.nan, X.round(1)),
        "sign": X > 0,
        "many levels": (X * 100).round().astype(str),
        "constant": 1,
    }
)


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
@pytest.mark.parametrize("y", [Y, Y > 1, (Y * 100).round().astype(str)])
def test_each_score_is_the_columns_mutual_information(y):
    expected = [il.mutual_information(MIXED[name], y) for name in MIXED]
    np.testing.assert_allclose(il.feature_information(MIXED, y), expected, atol=1e-9)
    table = il.rank_features(MIXED, y, unit="nats")
    np.testing.assert_allclose(table.information.sort_index() / np.log(2), expected, atol=1e-9)
    assert table.information.is_monotonic_decreasing


def test_share_and_gain_ratio():
    rows = np.arange(8000)
    table = il.rank_features(np.c_[rows % 2, rows % 4, rows % 8], rows % 4).sort_index()
    np.testing.assert_allclose(table.information, [1, 2, 2], atol=1e-3)
    np.testing.assert_allclose(table.share, [0.5, 1, 1], atol=1e-3)
    np.testing.assert_allclose(table.gain_ratio, [1, 1, 2 / 3], atol=1e-3)
    assert il.rank_features(X, Y).share[0] == pytest.approx(0.8**2, abs=0.03)


def test_it_is_a_score_function():
    noise = np.random.default_rng(1).normal(size=(3000, 3))
    selector = SelectKBest(il.feature_information, k=1).fit(np.c_[noise, X], Y)
    assert selector.get_support(indices=True).tolist() == [3]


@pytest.mark.parametrize("y", [Y, Y > 2])
def test_threads_change_nothing(y):
    table = np.random.default_rng(1).normal(size=(3000, 200)).round(1)
    table[:, ::2] = table[:, ::2] > 1.5
    one, three = (il.rank_features(table, y, n_jobs=n_jobs) for n_jobs in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)


@pytest.mark.parametrize(
    "y", [Y[:200], np.arange(200) % 2, np.arange(200) < 8, np.arange(200) // 5]
)
def test_noise_is_rarely_significant(y):
    rng = np.random.default_rng(1)
    for noise in rng.normal(size=(200, 1500)), rng.random((200, 1500)) < 0.1:
        table = il.rank_features(noise, y)
        assert 0.005 < (table.p_value < 0.05).mean() <= 0.07
        assert (table.q_value < 0.01).sum() == 0


def test_a_few_signals_are_discovered_among_many_columns():
    rng = np.random.default_rng(1)
    y, columns = np.arange(80) % 2, rng.normal(size=(80, 3000))
    columns[:, :3] += 2.5 * y[:, None]
    table = il.rank_features(columns, y)
    assert sorted(table.index[table.q_value < 0.01]) == [0, 1, 2]
    np.testing.assert_allclose(table.q_value, false_discovery_control(table.p_value))


def test_a_ripple_that_quartiles_miss_is_significant():
    x = np.random.default_rng(1).random(2000)
    assert il.rank_features(x, (x * 16).astype(int) % 2).p_value[0] < 1e-20


@pytest.mark.parametrize(("rows", "ones", "positives"), [(60, 12, 20), (100_000, 3, 20)])
def test_p_values_follow_the_exact_null_far_into_the_tail(rows, ones, positives):
    both = np.arange(ones + 1)
    tables = np.array([[[k, ones - k], [positives - k, rows - ones - positives + k]] for k in both])
    statistics, chances = g_statistic(tables), hypergeom.pmf(both, rows, ones, positives)
    exact = [chances[statistics >= statistic - 1e-9].sum() for statistic in statistics]
    np.testing.assert_allclose(np.log(NullTest(0).p_values(tables)), np.log(exact), atol=np.log(3))


@pytest.mark.filterwarnings("error")
def test_the_inner_form_returns_its_notes_and_reports_progress():
    columns, heard = read_columns(MIXED.assign(row=range(3000), copy=Y)), []
    ranking = rank_columns(columns, read_target(Y, 3000), progress=lambda *step: heard.append(step))
    assert [note.subject for note in ranking.notes] == ["constant", "row", "copy"]
    assert heard[-1] == ("Testing columns", 2, 2)


def test_a_table_of_constants_ranks_nothing():
    assert il.rank_features(np.ones((10, 2)), [0, 1] * 5).q_value.tolist() == [1, 1]


def test_titanic(public_data):
    frame = pd.read_csv(public_data / "titanic.csv")
    with pytest.warns(il.InfolensWarning, match="PassengerId, Name"):
        assert il.rank_features(frame, frame.pop("Survived")).name.iloc[0] == "Sex"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("function", [il.feature_information, il.rank_features])
def test_whole_numbers_that_may_be_class_codes_are_not_silently_read_as_quantities(function):
    codes = np.arange(300) % 50 * 7
    with pytest.warns(il.InfolensWarning, match='read as quantities.*task="classification"'):
        function(X[:300], codes)
    function(X[:300], codes, task="regression")
    function(X[:300], (Y[:300] * 1000).round())


def test_a_ranking_tells_how_it_read_the_target():
    assert il.rank_features(X, np.arange(3000) % 10).attrs["task"] == "classification"
    assert il.rank_features(X, Y).attrs["task"] == "regression"
