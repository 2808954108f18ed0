import numpy as np
import pandas as pd
import pytest

from infolens import InputError
from infolens.targets.reading import make_target


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b", "a"], "classification"),
        (np.array([b"a", b"b", b"a"]), "classification"),
        ([True, False, True], "classification"),
        ([-1, 1, 1], "classification"),
        ([1.0, 2.0, 7.0] * 3, "classification"),
        (np.arange(5000) % 1000, "classification"),
        (pd.Series([0.5, 1.5, 0.5], dtype="category"), "classification"),
        (pd.Series([1, 2, 1], dtype="Int64"), "classification"),
        ([0.5, 1.5, 0.5], "regression"),
        (np.arange(100), "regression"),
        ([-90, -45, 0, 45, 90] * 10, "regression"),
        (np.arange(500) % 50 * 3, "regression"),
        ([[0, 1], [2, 0], [0, 1]], "regression"),
    ],
)
def test_the_task_is_inferred(y, task):
    assert make_target(y).task == task


def test_classes_decode_to_the_labels_by_position():
    y = pd.Series([10.0, 2.0, 10.0, 2.0], index=[1000, 3, 2, 1], name="kind")
    target = make_target(y)
    assert (target.names, target.classes) == (("kind",), ("2", "10"))
    assert target.values.tolist() == [1, 0, 1, 0]
    assert target.values.dtype == np.int64


def test_several_whole_number_columns_are_regression():
    frame = pd.DataFrame({"pan": [0, 15, 0], "tilt": [1, 1, 2]})
    target = make_target(frame)
    assert target.names == ("pan", "tilt")
    assert target.values.dtype == np.float64
    np.testing.assert_array_equal(target.values, frame)


def test_one_hot_columns_are_classes_unless_told_otherwise():
    frame = pd.DataFrame(np.eye(3)[[2, 0, 1, 2]], columns=["a", "b", "c"])
    target = make_target(frame)
    assert [target.classes[code] for code in target.values] == ["c", "a", "b", "c"]
    assert make_target(frame, "regression").values.shape == (4, 3)


def test_only_a_doubtful_inference_is_noted():
    y = [3, 4, 5] * 5
    assert '3 classes; task="regression"' in make_target(y).notes[0].message
    assert 'task="classification"' in make_target([-5, 0, 5] * 5).notes[0].message
    assert make_target(y, "regression").notes == make_target([0, 1, 1]).notes == ()


def test_taking_rows_keeps_codes_until_empty_classes_are_dropped():
    taken = make_target(list("abcabc")).take(np.array([2, 0]))
    assert (taken.values.tolist(), taken.classes) == ([2, 0], ("a", "b", "c"))
    compact = taken.without_empty_classes()
    assert (compact.values.tolist(), compact.classes) == ([1, 0], ("a", "c"))


@pytest.mark.parametrize(
    ("y", "task", "cause"),
    [
        (["a"] * 5, None, "only one class"),
        (list("abcde"), None, "its own class"),
        ([], None, "no rows"),
        ([1.5, np.inf], None, "infinite"),
        (["a", None, "b"], None, "missing in 1 row"),
        ([1.5, np.nan], None, "missing"),
        ([1.5, 1.5], None, "in every row"),
        (["1", "x"], "regression", "holds 'x'"),
        ([[0, 5], [2, 3]], "classification", "one target column"),
        ([[1], [1, 2]], None, "lists"),
        (np.zeros((2, 2, 2)), None, "shape"),
        (np.array([1j, 2j, 1j]), "regression", "complex"),
        ([0, 1, 1], "regresion", "Did you mean 'regression'"),
    ],
)
def test_unusable_labels_are_refused_with_the_cause(y, task, cause):
    with pytest.raises(InputError, match=cause):
        make_target(y, task)
