from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from infolens import FeatureSelector, InputError, analyze
from infolens.analysis.tables.effort import Effort
from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.ordering import order_in_folds
from infolens.analysis.tables.usable import table_models
from infolens.api.loading import load
from infolens.api.result import Analysis
from infolens.core.progress import silent
from infolens.data.dataset import Roles
from infolens.data.roles import table_dataset
from infolens.data.tables.reading import read_table
from tests.analysed import analysed, findings_of


def notes_of(result):
    return " | ".join(map(str, result.notes))


def noise(rows, count, seed=0):
    return {
        f"n{i}": x for i, x in enumerate(np.random.default_rng(seed).normal(size=(count, rows)))
    }


@pytest.fixture(scope="module")
def xor():
    """y is a XOR b, flipped in a tenth of the rows."""
    rng, rows = np.random.default_rng(1), 1000
    a, b = rng.integers(2, size=(2, rows))
    y = a ^ b ^ (rng.permutation(rows) < 100)
    columns = {"a": np.where(a, "on", "off"), "b": b, "not b": 1 - b, "same": 7, **noise(rows, 2)}
    return findings_of({**columns, "id": rng.permutation(rows), "y": y})


def test_usable_information_of_a_noisy_channel(xor):
    truth = xor.target_entropy - entropy([0.1, 0.9], base=2)
    assert xor.target_entropy == pytest.approx(1, abs=0.01)
    for usable in (xor.details.all_columns, xor.details.essential):
        assert usable.information.low < truth < usable.information.high
        assert usable.metrics["accuracy"].value == pytest.approx(0.9, abs=0.005)
    assert [p.information.value for p in xor.details.curve] == pytest.approx([0, truth], abs=0.02)


def test_the_bounds_enclose_the_bayes_error(xor):
    left = xor.target_entropy - xor.information.low
    assert xor.headline.bounds.best_at_most == pytest.approx(left / 2)
    assert xor.headline.bounds.at_this_information == pytest.approx(
        0.1, abs=0.01
    )  # Fano is tight here.


def test_a_pair_is_found_and_the_rest_explained(xor):
    assert {step.name for step in xor.details.selected} == {"a", "b"}
    assert xor.details.agreement == (5, 5)
    assert set(xor.details.interactions[0].names) <= {"a", "b", "not b"}
    assert xor.details.interactions[0].synergy == pytest.approx(0.53, abs=0.02)
    shared = pd.DataFrame(xor.details.redundancy.shared, *[list(xor.details.redundancy.names)] * 2)
    assert shared.loc["b", ["not b", "a"]].tolist() == pytest.approx([1, 0], abs=0.01)
    for words in ("id: set aside", "same: set aside", "not b: left out"):
        assert words in notes_of(xor)


def test_the_flipped_rows_are_the_hardest(xor):
    examples = xor.diagnosis.examples
    assert examples["information"].mean() == pytest.approx(xor.information.value, abs=0.005)
    assert (examples["label"] != examples["predicted"]).tolist() == [True] * 100 + [False] * 900


def test_the_view_shows_one_fold(xor):
    assert xor.details.view.points.shape == (200, 2)


def test_regression_counts_halvings_of_the_absolute_error():
    rng = np.random.default_rng(0)
    x, residual = rng.normal(size=290), rng.laplace(scale=0.25, size=290)
    y = 1e6 * (x + residual)
    found = findings_of({"x": x, "y": y})
    spread = np.abs(y - np.median(y)).mean()
    assert found.target_entropy == pytest.approx(np.log2(2 * np.e * spread))
    truth = np.log2(spread / 1e6 / np.abs(residual).mean())
    assert found.information.value == pytest.approx(truth, abs=0.045)
    assert found.headline.bounds is None


def test_wide_noise_tells_nothing():
    """Choosing the strongest columns on all rows would give about half a bit here."""
    found = findings_of({**noise(50, 1500), "y": np.arange(50) % 2})
    assert found.information.low == 0
    assert found.information.value < 0.1
    assert found.details.selected == ()
    assert "500 strongest of the 1,500" in notes_of(found)


def test_threads_change_neither_the_findings_nor_what_progress_hears(monkeypatch):
    columns = noise(60, 3)
    columns["y"] = columns["n0"] + columns["n1"] > 0

    def run(n_jobs):
        heard = []
        monkeypatch.setattr("infolens.api.analyze.default_threads", lambda: n_jobs)
        analysis = analysed(columns, progress=lambda *step: heard.append(step))
        return analysis.to_json(), sorted(heard)

    assert run(1) == run(3)


def test_the_order_and_the_names_of_columns_change_nothing():
    frame = pd.DataFrame(noise(80, 3)).assign(shop=list("abcd") * 20)
    y = frame["n0"] + frame["n1"] * frame["n2"] > 0
    other = frame.iloc[:, ::-1].rename(columns={"n0": "z"})
    first, second = (findings_of(each.assign(y=y), effort="quick") for each in (frame, other))
    assert first.headline.metrics == second.headline.metrics
    assert first.details.curve == second.details.curve
    first, second = (FeatureSelector("usable", 3).fit(each, y) for each in (frame, other))
    assert first.gains_.tolist() == second.gains_.tolist()
    assert first.selected_.tolist() == (3 - second.selected_).tolist()


def test_a_fold_selects_without_its_test_rows():
    frame = pd.DataFrame({**noise(200, 8), "y": np.arange(200) % 2})

    def first_fold():
        data = label_table(load(frame, target="y"))
        models = table_models(data, data.rows, 0, Effort())
        return models.folds[0].held_out, next(order_in_folds(models, all_pairs=True)).first(3)

    held_out, before = first_fold()
    frame.iloc[held_out, :8] += np.outer(frame["y"][held_out], np.arange(8.0))
    assert first_fold()[1].tolist() == before.tolist()


def test_the_gain_curve_does_not_score_columns_on_the_rows_that_chose_them():
    frame = pd.DataFrame({**noise(60, 300), "y": np.arange(60) % 2})
    data = label_table(load(frame, target="y"))
    models = table_models(data, data.rows, 0, Effort())

    def score(rows_of):
        def units(fold):
            strength = frame.iloc[rows_of(fold)].corr()["y"].abs().to_numpy()[:-1]
            return list(np.argsort(-strength)[:5, np.newaxis])

        folds = [fold._replace(units=units(fold)) for fold in models.folds]
        return replace(models, folds=folds).judge_first([5], silent)[0].information.value

    assert score(lambda fold: fold.train) < 0.03 < score(lambda _: data.rows)


def test_rows_of_one_person_do_not_vouch_for_each_other():
    person = np.repeat(np.arange(30), 8)
    marks = {name: x[person] + noise(240, 1)["n0"] / 100 for name, x in noise(30, 2, 1).items()}
    columns = {**marks, "person": person, "y": person % 2}
    assert findings_of(columns, group="none", effort="quick").information.low > 0.5
    grouped = findings_of(columns, group="Person", effort="quick")
    assert grouped.information.low == 0
    assert "person" not in set(grouped.details.features["name"])


def test_repeated_rows_stay_in_one_fold():
    frame = pd.DataFrame({**noise(60, 3), "y": np.arange(60) % 2})
    found = findings_of(pd.concat([frame] * 3))
    assert found.information.low == 0
    assert [warning.kind for warning in found.audit.warnings] == ["repeated-rows"]
    assert len(found.audit.issues) == 120


def test_the_order_of_rows_does_not_leak_through_category_codes():
    rng = np.random.default_rng(0)
    found = findings_of(
        {"c": [f"v{v}" for v in rng.integers(400, size=280)], "y": np.arange(280) >= 140}
    )
    assert found.information.value < 0.03


def test_a_leak_is_flagged_and_the_tree_speaks_of_the_table():
    days = pd.Series(pd.date_range("2024-01-01", periods=120)).repeat(2).reset_index(drop=True)
    days[200:] = pd.NaT
    y = np.select([days.isna(), days <= "2024-02-19"], ["open", "early"], "late")
    found = findings_of({"closed": days, "y": y})
    assert {w.subjects for w in found.audit.warnings if w.undermines} == {("closed",)}
    leaves = {
        b.outcome: (b.condition, b.rows, b.share) for b in found.details.tree if b.gain is None
    }
    assert [leaves[name][1:] for name in ("early", "late", "open")] == [(100, 1), (100, 1), (40, 1)]
    assert leaves["open"][0] == "closed is missing"
    assert leaves["early"][0] == "closed ≤ 2024-02-19"
    gained = sum(branch.rows * (branch.gain or 0) for branch in found.details.tree) / 240
    assert gained == pytest.approx(found.target_entropy)


def test_samples_and_dropped_rows_are_told_and_traceable():
    y = np.where(np.arange(200) % 4 == 0, None, np.where(np.arange(200) % 2, "cat", "dog"))
    y[1] = "eel"
    found = findings_of({**noise(200, 1), "y": y}, max_samples=60)
    assert "too few to learn from or to evaluate on, in 'eel'" in notes_of(found)
    assert len(found.target) == 150
    assert "dropped 50 rows with no target" in notes_of(found)
    assert "sample of 60 of the 150 rows" in notes_of(found)
    examples = found.diagnosis.examples
    assert examples["row"].nunique() == 60
    assert examples["label"].tolist() == y[examples["row"]].tolist()


@pytest.mark.filterwarnings("error")
def test_small_classes_get_a_note_and_no_warning():
    found = findings_of({**noise(40, 1), "y": [f"c{i // 2}" for i in range(40)]})
    assert "fewer than 5 rows" in notes_of(found)


def test_classes_that_may_be_slips_are_noted():
    table = read_table(b"x,y\n1,cat\n2,Cat\n3,NA\n4,None\n5,cat\n6,?\n")
    data = label_table(table_dataset(table, Roles.asked("Y")))
    assert data.target.classes == ("Cat", "NA", "None", "cat")
    for words in ("'Cat', 'cat' are separate", "'NA' is taken as a class", "dropped 1 row"):
        assert words in notes_of(data)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"a": [1, 2], "b": [0, 1]}, {}, "`target`"),
        ({"a": [1, 2], "y": [0, 1]}, {"target": "y", "group": "y"}, "is the target"),
        ({"y": [0, 1] * 20}, {}, "no column to predict"),
        ({"a": 1, "y": [0, 1] * 20}, {}, "only constants and identifiers"),
        ({"a": [1, 2, 2] * 2, "y": [0, 1] * 3}, {}, "at least 20 rows"),
        ({"a": [1, 2] * 20, "y": [0] * 39 + [1]}, {}, "Only one class of 'y' has several rows"),
        ({"a": [1, np.inf] * 20, "y": [0, 1] * 20}, {}, "infinite values, in a"),
        ({"a": [1, 2] * 1001, "y": list(map(str, range(1001))) * 2}, {}, "1,001 classes"),
    ],
)
def test_refusals_name_the_cause(columns, options, message):
    with pytest.raises(InputError, match=message):
        findings_of(columns, **options)


def awkward_column(kind, rows, rng):
    values = rng.normal(size=rows)
    first = np.arange(rows) == 0
    return {
        "number": values,
        "huge": values * 1e150,
        "lone": np.where(first, 1.5, np.nan),
        "spike": first * 1.5,
        "flag": pd.array(np.where(first, None, values > 0), "boolean"),
        "count": pd.array(np.where(first, None, rng.integers(15, size=rows)), "Int64"),
        "text": np.where(first, None, rng.choice(["a", "b", "c"], rows)),
        "rare": np.where(first, "rare", "usual"),
        "category": pd.Categorical(rng.integers(3, size=rows)),
        "date": pd.to_datetime(rng.integers(9, size=rows), unit="D", utc=True),
    }[kind]


KINDS = st.sampled_from(
    ["number", "huge", "lone", "spike", "flag", "count", "text", "rare", "category", "date"]
)


@settings(max_examples=12)
@given(st.lists(KINDS, min_size=1, max_size=3), KINDS, st.integers(20, 90), st.booleans())
def test_any_table_gives_a_report_or_a_refusal(kinds, target, rows, leak):
    rng = np.random.default_rng(rows)
    columns = {f"x{i}": awkward_column(kind, rows, rng) for i, kind in enumerate(kinds)}
    columns["y"] = columns["x0"] if leak else awkward_column(target, rows, rng)
    try:
        found = findings_of(columns)
    except InputError:
        assume(False)  # Hypothesis fails the test if too few tables get past this.
    information = found.information
    assert 0 <= information.low <= information.value <= information.high < np.inf
    assert "nan" not in repr(Analysis(found, {})).split()
    assert '"information": null' not in Analysis(found, {}).to_json()


def test_titanic(public_data):
    found = findings_of(public_data / "titanic.csv", "survived", effort="quick")
    assert found.details.features["name"].iloc[0] == found.details.selected[0].name == "Sex"
    assert not {"PassengerId", "Name"} & {step.name for step in found.details.selected}
    assert found.details.tree[1].condition in ("Sex is male", "Sex is female")


def test_colon_leaves_much_in_doubt(public_data):
    found = findings_of(public_data / "colon.csv.gz", effort="quick")
    assert found.information.high - found.information.low > 0.3
    assert Analysis(found, {})._document.verdict.tone == "caution"


def test_columns_of_text_are_told_of_once_in_the_users_order():
    rng, words = np.random.default_rng(0), ["the", "red", "van", "is", "at", "our", "old", "door"]
    texts = {name: list(map(" ".join, rng.choice(words, (60, 9)))) for name in ("title", "body")}
    frame = pd.DataFrame(texts).assign(y=np.arange(60) % 2)
    notes = analyze(frame, "y", effort="quick", backbones="none").notes
    assert [note.subject for note in notes if note.kind == "free-text"] == ["title, body"]
