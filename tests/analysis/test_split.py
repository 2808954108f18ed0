import numpy as np
import pandas as pd
import pytest

from infolens.analysis.modelling import Run
from infolens.analysis.pipeline import find_split
from infolens.analysis.split.synthetic import interpolated_rows
from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.modelling import TableModelling
from infolens.analysis.tables.selection import select_columns
from infolens.api.loading import ReadingOptions, load
from infolens.data.splits import fold_rows, joined_groups
from infolens.evaluation.engine import cross_validate
from infolens.targets.reading import make_target
from tests.analysed import analysed, findings_of, json_of

DAY = pd.Timedelta(days=1)


def prepared(frame, **roles):
    data = load(frame, target="y", **roles)
    modelling = TableModelling(data, Run(), n_jobs=1)
    with modelling.threads():
        return find_split(data, modelling), modelling


def split_of(frame, **roles):
    return prepared(frame, **roles)[0]


def patients(name="patient_id", text=True, count=60):
    """Each patient has three fixed traits, several visits and one toss of a coin."""
    rng = np.random.default_rng(0)
    who = rng.permutation(np.repeat(np.arange(count), rng.integers(3, 9, count)))
    frame = pd.DataFrame(rng.normal(size=(count, 3))[who].round(3), columns=["a", "b", "c"])
    ids = [f"P{each}" for each in who] if text else rng.permutation(9000)[who]
    return frame.assign(
        pulse=rng.normal(size=len(who)), y=rng.integers(2, size=count)[who], **{name: ids}
    )


def dated(days, rule, rows=600):
    """`rule` gives y from x, the dates and the noise."""
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2021-01-01") + DAY * rng.uniform(0, days, rows)
    x, when = rng.normal(size=rows), pd.DatetimeIndex(when).round("s")
    return pd.DataFrame({"x": x, "day": when, "y": rule(x, when, rng.normal(size=rows))})


def test_entities_are_found_and_their_id_reaches_no_model():
    frame = patients()
    analysis = analysed(frame, "y")
    report = json_of(analysis)
    assert report["task"]["split"] == {"kind": "grouped", "column": "patient_id", "inferred": True}
    low, high = analysis.metrics["accuracy"]["interval"]
    assert low < 0.55 < high
    assert report["task"]["on_random_folds"]["metrics"]["accuracy"]["value"] > 0.95
    assert [(w.kind, w.undermines) for w in analysis.warnings] == [("repeated-entities", False)]
    assert "for a new patient_id, and" in report["verdict"]
    assert "--group patient_id" in report["essential"]["command"]
    assert len(analysis.model.predict(frame.drop(columns=["patient_id", "y"]))) == len(frame)


@pytest.mark.parametrize("text", [True, False])
def test_an_id_needs_no_telling_name_and_may_be_dropped(text):
    frame = patients("v7", text)
    assert split_of(frame).column == "v7"
    assert split_of(frame.sort_values("v7"), drop="v7").column == "v7"


def test_select_finds_the_split_too_and_writes_the_id_beside_its_columns():
    frame = patients()
    frame["y"] = 3 * frame["y"] + frame["pulse"]
    found = select_columns(load(frame, target="y"), count=1, n_jobs=1)
    assert [column.name for column in found.selected] == ["pulse"]
    assert found.kept == ("pulse", "y", "patient_id")
    assert "repeated-entities" in [note.kind for note in found.notes]


def test_the_id_reaches_no_model_where_a_split_file_gives_the_groups(tmp_path):
    frame = patients()
    frame.to_csv(tmp_path / "data.csv", index=False)
    lines = {"example": frame.index + 1, "group": frame["patient_id"].factorize()[0]}
    pd.DataFrame(lines).assign(split="train", reason="").to_csv(tmp_path / "s.csv", index=False)
    data = load(
        tmp_path / "data.csv", target="y", reading=ReadingOptions(labels=tmp_path / "s.csv")
    )
    find_split(data, modelling := TableModelling(data, Run(), n_jobs=1))
    assert modelling.needed_columns() == ["a", "b", "c", "pulse"]


def test_a_dropped_id_still_shows_that_a_partly_labelled_test_part_shares_entities():
    frame = patients().assign(split=lambda f: np.where(f.index < 260, "train", "test"))
    frame["y"] = frame["y"].mask(frame.index > 300)
    frame["site"] = frame.index % 20
    analysis = analysed(frame, "y", drop="patient_id", by="site", goal=0.9, effort="minimal")
    assert any("test rows share their 'patient_id'" in w.message for w in analysis.warnings)
    assert len(json_of(analysis)["by"][0]["levels"]) == 20
    assert "goal" in [note.kind for note in analysis.notes]


def test_the_headline_does_not_hang_on_new_levels_of_an_ordinary_category():
    frame = patients("neighborhood").drop(columns=["a", "b", "c"])
    frame["y"] = 3 * frame["y"] + frame.pop("pulse")
    assert [question.decisive for question in split_of(frame).audit.questions] == [False]
    assert split_of(patients("shop_id")).audit.questions[0].decisive


def test_none_turns_the_search_off_unless_a_column_has_that_name():
    assert split_of(patients(), group="none").kind == "random"
    split = split_of(patients("none"), group="none")
    assert (split.kind, split.column, split.inferred) == ("grouped", "none", False)


@pytest.mark.parametrize(
    ("frame", "subjects"),
    [
        (patients("shop_id"), {"shop_id"}),
        (patients().drop(columns="patient_id"), {"a", "b", "c"}),
    ],
    ids=["shops recur", "nothing names them"],
)
def test_where_the_data_cannot_tell_there_is_a_question(frame, subjects):
    split = split_of(frame)
    assert (split.kind, split.identifiers, list(split.audit.warnings)) == ("random", (), [])
    assert [(q.kind, set(q.subjects)) for q in split.audit.questions] == [("groups", subjects)]


def test_a_forecast_may_be_for_known_entities():
    frame = patients()
    split = split_of(frame.assign(t=frame["pulse"].rank()), time="t")
    assert (split.kind, split.inferred, split.identifiers) == ("forward", False, ())
    assert [question.subjects for question in split.audit.questions] == [("patient_id",)]


def test_counts_and_what_follows_from_them_are_no_entities():
    rng, level = np.random.default_rng(0), np.repeat(np.arange(30), 12)
    frame = pd.DataFrame({"n": level, "square": level**2, "band": level // 8})
    frame = frame.assign(dose=np.tile(np.arange(12), 30), y=np.sin(level / 4) + rng.random(360))
    split = split_of(frame.sample(frac=1, random_state=0))
    assert (split.kind, split.identifiers, list(split.audit.questions)) == ("random", (), [])


def flipped(x, when, noise):
    return (np.where(when > when.mean(), -x, x) + noise / 3 > 0) * 1


def rising(x, when, noise):
    return x + 6 * (when - when.min()) / (when.max() - when.min()) + noise


def stepped(x, when, noise):
    return x + 2 * (when > when.mean()) + noise


def recurring(x, when, noise):
    season = 3 * np.sin(when.day_of_year / 58.1)
    return x + season + 4 * when.hour.isin([7, 8, 17, 18]) - 2 * (when.day_of_week > 4) + noise


@pytest.mark.parametrize(
    ("rule", "days"), [(flipped, 200), (stepped, 400), (rising, 200), (rising, 900)]
)
def test_drift_makes_the_folds_run_forward(rule, days):
    split, modelling = prepared(frame := dated(days, rule))
    assert (split.kind, split.column, split.inferred) == ("forward", "day", True)
    assert [(w.kind, w.undermines) for w in split.audit.warnings] == [("drift", False)]
    for train, held_out in modelling._data.folds(3, 0):
        assert frame["day"][train].max() < frame["day"][held_out].min()


@pytest.mark.parametrize("days", [540, 730, 1500])
def test_seasons_and_rush_hours_are_no_drift(days):
    assert split_of(dated(days, recurring)).kind == "random"


def test_a_season_that_a_column_explains_is_no_drift():
    frame = dated(300, lambda x, when, noise: 3 * noise)
    frame["x"] = 2 * frame["x"] + 10 * np.sin(frame["day"].dt.day_of_year / 58.1)
    assert split_of(frame.assign(y=frame["y"] + 2 * frame["x"])).kind == "random"


def test_a_class_that_dies_out_is_drift():
    frame = dated(400, lambda x, when, noise: (x + noise > 0) * (when < when.mean() - 20 * DAY))
    assert split_of(frame).kind == "forward"


def test_an_error_that_is_next_to_nothing_shows_no_drift():
    assert split_of(dated(400, lambda x, when, noise: 100 * x)).kind == "random"


def test_a_date_of_birth_or_time_none_leaves_the_folds_random():
    assert split_of(dated(900, flipped), time="none").kind == "random"
    assert split_of(dated(900, flipped).rename(columns={"day": "born"})).kind == "random"
    assert split_of(dated(20_000, flipped)).kind == "random"


def test_knowing_only_the_past_mean_of_an_amount_is_no_information():
    time = np.arange(300.0)
    y = np.random.default_rng(0).lognormal(time / 100, 1.5)
    folds = fold_rows(target := make_target(y, "regression"), 3, time=time)
    held_out = cross_validate(
        lambda fold: np.full((len(fold.held_out), 1), y[fold.train].mean()),
        folds,
        target,
        forward=True,
    )
    assert "deviance" in held_out.metrics
    assert held_out.information.value == 0


def test_the_forward_baseline_knows_only_the_past():
    y = np.arange(60) + 0.5
    target = make_target(y, "regression")
    folds = fold_rows(target, 2, time=y)

    def past_median(fold):
        return np.full((len(fold.held_out), 1), np.median(y[fold.train]))

    held_out = cross_validate(past_median, folds, target, forward=True)
    mae = held_out.metrics["mae"]
    assert mae.blind == pytest.approx((20 + 30) / 2) == mae.value
    assert held_out.information.value == 0


@pytest.mark.parametrize("stamp", ["shop", "exported", "batch_id"])
def test_copies_never_cross_a_fold(stamp):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(100, 4)), columns=list("abcd"))
    frame = pd.concat([rows.assign(y=rng.integers(2, size=100))] * 3, ignore_index=True)
    values = rng.integers(30, size=300)
    frame[stamp] = pd.Timestamp("2024") + DAY * values if stamp == "exported" else values
    _, modelling = prepared(frame, group="shop" if stamp == "shop" else None)
    judged = modelling._rows.judged
    for train, held_out in judged.folds(5, 0):
        assert not set(judged.rows[train] % 100) & set(judged.rows[held_out] % 100)
    assert modelling.membership().dropped.tolist() == [
        f"copy of {row % 100 + 1}" * (row >= 100) for row in range(300)
    ]


def oversampled(columns):
    rng = np.random.default_rng(0)
    real = rng.normal(size=(340, columns))
    near = np.argsort(np.linalg.norm(real[:40, None] - real[:40], axis=2))[:, 1:6]
    start = rng.integers(40, size=260)
    end = near[start, rng.integers(5, size=260)]
    made = real[start] + rng.random((260, 1)) * (real[end] - real[start])
    frame = pd.DataFrame(np.vstack([real, made]).round(4)).add_prefix("v")
    return frame.assign(y=np.repeat([1, 0, 1], [40, 300, 260]))


def synthetic(frame):
    data = label_table(load(frame, target="y"))
    return np.flatnonzero(interpolated_rows(data.columns, data.target, 0)).tolist()


@pytest.mark.parametrize("columns", [4, 20])
def test_interpolated_rows_are_told_from_real_ones(columns):
    assert synthetic(frame := oversampled(columns)) == list(range(340, 600))
    assert synthetic(frame[:340]) == []


def test_synthetic_rows_are_neither_trained_nor_evaluated_on():
    analysis = analysed(oversampled(5), "y")
    assert [warning.kind for warning in analysis.warnings] == ["synthetic-rows"]
    assert analysis.examples["row"].max() < 340
    assert analysis.metrics["auc"]["interval"][0] < 0.5


def test_oversampling_before_a_split_is_found_in_both_parts():
    frame = oversampled(8)
    in_test = frame.index % 5 == 0
    analysis = analysed(frame.assign(split=np.where(in_test, "test", "train")), "y", effort="quick")
    dropped = analysis.split["reason"] == "synthetic"
    assert not dropped[:340].any()
    # The outermost made row of a segment whose real end is in the test part is found too.
    assert dropped[340:].all()
    assert analysis.test["samples"] == in_test[:340].sum()
    assert analysis.test["metrics"]["auc"]["interval"][0] < 0.5


def test_grids_lines_and_curves_are_not_synthetic():
    rng = np.random.default_rng(0)
    grid, t = rng.integers(40, size=(2000, 3)), rng.random((600, 1))
    smooth = np.exp(-np.square(np.linspace(0, 1, 30) - t) * 4)
    for values in (grid, grid / 7.3, t * [1, 1.8, -4] + 3, smooth, np.hstack([t, t**2])):
        frame = pd.DataFrame(values).add_prefix("v")
        assert synthetic(frame.assign(y=frame["v0"] > frame["v0"].quantile(0.8))) == []


def test_joined_groups_are_the_connected_ones():
    first, second = np.array([0, 0, 1, 2, 3]), np.array([0, 1, 1, 2, 3])
    assert joined_groups(first, second).tolist() == [0, 0, 0, 1, 2]


def test_a_warning_that_the_headline_contradicts_becomes_a_note(monkeypatch):
    monkeypatch.setattr("infolens.analysis.split.trials.Trial.flatters", lambda *_: True)
    # On random folds, this stand-in learns nothing.
    monkeypatch.setattr(
        "infolens.analysis.tables.random_folds.cross_validate",
        lambda learner, *others: cross_validate(lambda fold: 0 * learner(fold), *others),
    )
    findings = findings_of(dated(300, lambda x, _, noise: x + noise, 300), "y", effort="quick")
    assert (findings.split.kind, list(findings.audit.warnings)) == ("forward", [])
    assert "drift" in [note.kind for note in findings.notes]
    assert findings.on_random_folds.rows.tolist() == findings.headline.held_out.rows.tolist()


def test_shared_tickets_get_a_question_on_which_the_figure_does_not_hang(public_data):
    frame = pd.read_csv(public_data / "titanic.csv").rename(columns={"Survived": "y"})
    (question,) = split_of(frame).audit.questions
    assert (question.subjects, question.decisive) == (("Ticket",), False)


def test_a_bootstrap_that_passes_for_chance_gets_a_question():
    rng = np.random.default_rng(0)
    coarse = pd.DataFrame(rng.integers(8, size=(1000, 4))).add_prefix("c")
    frame = coarse.assign(y=np.arange(1000) % 2).sample(frac=1, replace=True, random_state=0)
    assert [question.decisive for question in split_of(frame).audit.questions] == [True]
    flags = pd.DataFrame(rng.integers(2, size=(1000, 10))).add_prefix("c")
    ruled = flags.assign(y=flags.iloc[:, :7].sum(axis=1) > 3)
    assert not split_of(ruled).audit.questions
