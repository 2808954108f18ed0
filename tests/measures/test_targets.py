"""What the estimators and selectors make of a target with several yes/no labels."""

import numpy as np
import pytest

import infolens as il


@pytest.fixture
def labelled():
    X = np.random.default_rng(0).normal(size=(60, 3))
    return X, (X[:, :2] > 0).astype(int)


@pytest.mark.parametrize(
    "call", [il.feature_information, il.FeatureSelector().fit, il.MarkovBlanketSelector().fit]
)
def test_what_takes_one_column_refuses_several_labels_by_name(labelled, call):
    with pytest.raises(il.InputError, match="multilabel"):
        call(*labelled)


def test_projections_read_several_labels_as_numbers_and_say_so(labelled):
    with pytest.warns(il.InfolensWarning, match="read as numbers"):
        information = il.quadratic_mutual_information(*labelled)
    assert information == il.quadratic_mutual_information(*labelled, task="regression") > 0
    notes = il.MMIProjection(n_init=1).fit(*labelled).notes_
    assert [note.kind for note in notes] == ["labels-as-numbers"]
