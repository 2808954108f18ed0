import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from infolens import InputError
from infolens.data.sampling import sample_rows
from infolens.data.splits import fold_rows, split_rows
from infolens.targets.reading import make_target
from tests.datasets.pictures import assert_on_one_side, sides_of, told

SIZES = np.array([600, 300, 80, 20])
TARGET = make_target(np.repeat(list("abcd"), SIZES))


def counts(rows):
    return np.bincount(TARGET.values[rows], minlength=len(SIZES))


@pytest.mark.parametrize("groups", [None, np.arange(1000)])
def test_every_class_is_split_60_15_25(groups):
    split = split_rows(TARGET, groups=groups)
    for rows, share in [(split.train, 0.6), (split.validation, 0.15), (split.test, 0.25)]:
        np.testing.assert_allclose(counts(rows), share * SIZES, atol=1)


def test_a_numeric_target_is_stratified_by_decile():
    target = make_target(np.arange(1000) + 0.5)
    np.testing.assert_allclose(np.bincount(split_rows(target).test // 100), 25, atol=1)


def test_the_seed_decides_the_split():
    first, again, other = (split_rows(TARGET, random_state=seed).test for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("groups", [None, np.arange(53)])
def test_a_class_of_one_row_is_trained_on(groups):
    target = make_target(["a", "b"] * 25 + ["x", "y", "z"])
    assert {50, 51, 52} <= set(split_rows(target, groups=groups).train)


def test_groups_of_one_class_each_still_spread_every_class():
    split = split_rows(TARGET, groups=np.arange(1000) // 5)
    assert counts(split.test).min() > 0
    assert len(split.test) == pytest.approx(250, abs=10)


def test_with_fewer_groups_than_folds_each_group_is_held_out_alone():
    groups = np.arange(1000) % 3
    held = [set(groups[rows]) for _, rows in fold_rows(TARGET, 5, groups=groups)]
    assert sorted(map(tuple, held)) == [(0,), (1,), (2,)]


def test_too_few_groups_or_a_wrong_length_is_refused():
    with pytest.raises(InputError, match="at least 3 groups"):
        split_rows(TARGET, groups=np.arange(1000) % 2)
    with pytest.raises(InputError, match="at least 2 groups"):
        fold_rows(TARGET, 5, groups=np.zeros(1000))
    with pytest.raises(InputError, match="one group a row"):
        split_rows(TARGET, groups=[1, 2, 3])


def test_three_given_parts_are_kept():
    parts = np.arange(1000) % 3
    split = split_rows(TARGET, parts=np.array(["train", "val", "test"])[parts])
    np.testing.assert_array_equal(sides_of(split), parts)


@pytest.mark.parametrize("held_out", ["val", "test"])
def test_a_lone_held_out_part_is_the_test_set(held_out):
    groups = np.arange(1000) % 20
    split = split_rows(TARGET, groups=groups, parts=np.where(groups < 10, "train", held_out))
    np.testing.assert_array_equal(split.test, np.flatnonzero(groups >= 10))
    assert len(split.validation) == 100
    assert_on_one_side(split, groups)


def test_groups_overrule_parts_that_contradict_them():
    groups = np.arange(1000) // 10
    split = split_rows(TARGET, groups=groups, parts=["train", "test"] * 500)
    assert_on_one_side(split, groups)
    assert "not used: it has 100 groups on more than one side" in told(split)


def test_a_class_absent_from_training_is_noted():
    parts = np.where((TARGET.values == 3) | (np.arange(1000) % 4 == 0), "test", "train")
    assert "no training rows for 1 class, such as 'd'" in told(split_rows(TARGET, parts=parts))


def test_folds_are_stratified():
    for _, held in fold_rows(TARGET, 5):
        np.testing.assert_array_equal(counts(held), SIZES // 5)


def test_a_sample_keeps_the_shares_of_classes_and_of_parts():
    parts = np.where(np.arange(1000) % 5 == 0, "test", "train")
    rows = sample_rows(TARGET, 250, parts=parts)
    assert len(set(rows)) == 250
    assert (parts[rows] == "test").sum() == 50
    np.testing.assert_allclose(counts(rows), SIZES / 4, atol=1)


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 7), st.sampled_from(["train", "val", "test"])),
        min_size=6,
    ),
    st.booleans(),
)
def test_any_labels_and_groups_are_partitioned_with_groups_whole(rows, use_parts):
    y, groups, parts = zip(*rows, strict=True)
    assume(len(set(y)) > 1 and len(set(groups)) > 2)
    target = make_target(y, "classification")
    parts = parts if use_parts else None
    assert_on_one_side(split_rows(target, groups=groups, parts=parts), groups)
    assert len(sides_of(split_rows(target, parts=parts))) == len(y)
    folds = fold_rows(target, 3, groups=groups)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(y)))
    for train, held in folds:
        assert len(held) > 0
        assert not set(np.take(groups, train)) & set(np.take(groups, held))
