import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from infolens import InputError
from infolens.analysis.decisions.forecast import forecast
from infolens.analysis.decisions.segments import weak_segments
from infolens.evaluation.curves import Curve
from infolens.evaluation.engine import judge
from infolens.evaluation.metrics import Metric
from infolens.targets.existing import read_existing
from infolens.targets.reading import make_target
from tests.analysed import analysed, json_of


@pytest.fixture(scope="module")
def customers():
    """The model in use knows `a` and not `b`. `height` stands in for `sex`, which is dropped."""
    rng, rows = np.random.default_rng(0), 900
    a, b, noise = rng.normal(size=(3, rows))
    sex = rng.choice(["f", "m"], rows)
    table = pd.DataFrame({"a": a, "b": b, "sex": sex, "height": noise + 3 * (sex == "m")})
    bought = rng.random(rows) < expit(a + b - 2.5)
    table = table.assign(score=expit(a - 2), y=np.where(bought, "yes", "no"))
    analysis = analysed(table, baseline="score", by="sex", drop="sex", goal=0.999)
    return table.join(analysis.examples.set_index("row")["p_yes"]), analysis, json_of(analysis)


def test_the_gain_over_the_model_in_use_is_paired_and_names_what_it_lacks(customers):
    table, _, result = customers
    baseline, theirs = result["baseline"], roc_auc_score(table["y"], table["score"])
    assert baseline["metrics"]["auc"]["value"] == pytest.approx(theirs)
    gain = baseline["gain"]["auc"]
    assert gain["value"] == pytest.approx(result["task"]["metrics"]["auc"]["value"] - theirs)
    assert 0 < gain["interval"][0] < gain["value"]
    assert baseline["lacks"] == ["b"]
    assert "score" not in [feature["name"] for feature in result["features"]]
    assert "It beats score" in result["verdict"]
    assert "--drop sex --drop score" in result["essential"]["command"]


def test_operating_points_and_the_confusion_matrix_follow_their_thresholds(customers):
    table, analysis, result = customers
    bought = table["y"] == "yes"
    for point in result["operating_points"]["points"]:
        flagged = table["p_yes"] >= point["threshold"] - 1e-12
        expected = flagged.mean(), precision_score(bought, flagged), recall_score(bought, flagged)
        assert (point["flagged"], point["precision"], point["recall"]) == pytest.approx(expected)
        assert point["lift"] == pytest.approx(point["precision"] / bought.mean())
    confusion = result["task"]["confusion"]
    flagged = table["p_yes"] > confusion["threshold"]
    assert confusion["counts"] == pd.crosstab(bought, flagged).to_numpy().tolist()
    recalls = {row["label"]: row["accuracy"] for row in result["class_difficulty"]}
    assert recalls["yes"] == pytest.approx(recall_score(bought, flagged))
    assert "Choosing a threshold" in analysis.to_html()


def test_each_level_of_a_dropped_column_gets_its_error_rates_and_its_proxies(customers):
    table, _, result = customers
    (by,) = result["by"]
    for level in by["levels"]:
        rows = table[table["sex"] == level["level"]]
        missed = rows["p_yes"][rows["y"] == "yes"] <= result["task"]["confusion"]["threshold"]
        assert level["examples"] == len(rows)
        assert level["metrics"]["false_negative_rate"]["value"] == pytest.approx(missed.mean())
    assert [proxy["column"] for proxy in by["proxies"]] == ["height"]


def test_a_goal_beyond_the_ceiling_is_called_out_of_reach(customers):
    curve = customers[2]["learning_curve"]
    assert [point["examples"] for point in curve["forecast"]] == [1800, 3600, 7200]
    assert curve["goal"]["examples"] is None
    assert "will probably not reach 0.999" in curve["advice"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": 95}, "between 0 and 1"),
        ({"baseline": "sex"}, "classes, or scores, but 'sex' holds"),
        ({"target": "y", "by": "y"}, "is the target"),
    ],
)
def test_what_cannot_be_used_is_refused(customers, options, message):
    with pytest.raises(InputError, match=message):
        analysed(customers[0], **options)


@pytest.mark.parametrize(
    ("cells", "reading", "metric"),
    [
        (["no", "no", "yes", "yes"], "predicted classes", "accuracy"),
        ([1, 1, 0, 0], "flags of 'no'", "accuracy"),
        ([0.1, 0.2, 0.8, 0.9], "probabilities of 'yes'", "accuracy"),
        ([700, 650, 500, 300], "scores for 'no'", "auc"),
    ],
)
def test_a_models_outputs_are_read_in_their_usual_forms(cells, reading, metric):
    target = make_target(["no", "no", "yes", "yes"])
    existing = read_existing(pd.Series(cells), target)
    assert (existing.reading, existing.measure(target)[metric].value) == (reading, 1)


def segments_with(error_rates, columns, seed):
    rng = np.random.default_rng(seed)
    target = make_target(y := rng.integers(2, size=len(columns)))
    outputs = np.eye(2)[y ^ (rng.random(len(y)) < error_rates)]
    return weak_segments(
        judge(outputs, np.arange(len(y)), target.blind_guess(), target), columns, 0
    )


def test_a_planted_segment_is_found_and_random_errors_make_none():
    rng = np.random.default_rng(0)
    columns = pd.DataFrame(rng.normal(size=(4000, 5))).add_prefix("n")
    columns = columns.assign(age=rng.integers(20, 70, 4000), region=rng.choice([*"NESW"], 4000))
    weak = (columns["age"] < 30) & (columns["region"] == "N")
    (found,) = segments_with(np.where(weak, 0.45, 0.1), columns, 1)
    rule = found.rule.replace("≤", "<=").replace("= N", "== 'N'")
    assert found.examples == columns.eval(rule).sum()
    assert (columns.eval(rule) != weak).mean() < 0.01
    assert sum(bool(segments_with(0.1, columns, seed)) for seed in range(20)) <= 1


def test_a_curve_of_the_usual_shape_is_carried_on_and_solved_for_a_goal():
    def accuracy(examples):
        return 0.9 - 3 * examples**-0.45

    sizes = (250, 500, 1000)
    metrics = tuple(
        {"accuracy": Metric(a, (a - 0.01, a + 0.01), 0.5)} for a in map(accuracy, sizes)
    )
    curve = Curve(sizes, (), metrics, None, 0, {"accuracy": 0.01}, 0, 0)
    ahead = forecast(curve, metrics[-1], 1000, 50_000, accuracy(6000))
    for point in (*ahead.points, ahead.whole_set):
        expected = point.metrics["accuracy"]
        assert expected.value == pytest.approx(accuracy(point.examples))
        assert expected.interval[0] < expected.value < expected.interval[1]
    assert ahead.goal.interval[0] < ahead.goal.examples == 6000


@pytest.mark.parametrize(
    ("name", "values", "baseline", "outlook"),
    [
        ("accuracy", (0.9, 0.925, 0.944), 0.2, "helps"),
        ("mae", (140, 133, 128), 560, "helps-little"),
        ("accuracy", (0.99, 0.996, 0.998), 0.2, "helps-little"),
        ("accuracy", (0.8, 0.801, 0.802), 0.5, "unclear"),
    ],
)
def test_more_data_is_advised_by_the_share_of_errors_removed(name, values, baseline, outlook):
    metrics = tuple({name: Metric(value, (value, value), baseline)} for value in values)
    curve = Curve((250, 500, 1000), (), metrics, None, 0, {name: 0.005}, 0, 0)
    ahead = forecast(curve, metrics[-1], 1000, 1100, None)
    assert (ahead.outlook, ahead.next_step.examples) == (outlook, 4000)
