"""The network, the forest of many outputs and target encoding, against their mathematics."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from infolens.columns.typed import read_columns
from infolens.core.state import pack, unpack
from infolens.models.estimators import Discriminant
from infolens.models.forest import Forest
from infolens.models.levels import columns_with_telling_levels, encode_levels
from infolens.models.smooth import Network
from infolens.models.table_model import fit_table_model
from infolens.models.tabular import Blend
from infolens.targets.reading import make_target


def test_the_network_learns_a_product_and_ignores_an_idle_input():
    inputs = np.random.default_rng(0).uniform(-1.7, 1.7, (500, 3))
    product = inputs[:, 0] * inputs[:, 1]
    model = Network(inputs[:400], 0, 0.1, 150, copies=2).regress(product[:400])
    assert np.std(model.predict(inputs[400:]) - product[400:]) < 0.05
    lengths = np.linalg.norm(model.slopes, axis=1)
    assert lengths[2] < lengths[:2].min() / 4


def test_the_networks_gradient_is_that_of_its_weighted_loss():
    rng = np.random.default_rng(0)
    network = Network(rng.normal(size=(30, 2)), 0, 1, 1, weights=rng.uniform(0.5, 1.5, 30))
    weights = rng.normal(size=25 * 3 + 24)

    def cost(flat):
        layers = flat[:75].reshape(25, 3), flat[75:].reshape(1, 24)
        error = network._error(lambda outputs: (outputs[0] ** 2 / 2, outputs.copy()), *layers)
        return [a + b for a, b in zip(error, network._size(*layers), strict=True)]

    expected = approx_fprime(weights, lambda flat: cost(flat)[0], 1e-7)
    assert cost(weights)[1] == pytest.approx(expected, abs=1e-3)


def test_one_forest_serves_many_labels_and_another_many_classes():
    x = np.random.default_rng(0).uniform(size=(900, 1))
    answers = (x > np.linspace(0.2, 0.8, 20)) * 1
    known = make_target(pd.DataFrame(answers[:800]).add_prefix("label "))
    predicted = Forest(x[:800], 0, 1, 10).taught(known).predict(x[800:])
    assert np.abs(expit(predicted) - answers[800:]).mean() < 0.1
    codes = np.argsort(np.argsort(x[:, 0])) // 6
    predicted = Forest(x, 0, 1, 10).classify(codes).predict(x)
    assert (predicted.argmax(axis=1) == codes).mean() > 0.8


def postcodes(rows=3000, levels=300):
    rng = np.random.default_rng(0)
    codes, amounts = rng.integers(levels, size=(2, rows))
    logits = 2 * rng.normal(size=levels)[codes] + (amounts - levels / 2) / levels * 3
    frame = pd.DataFrame(
        {
            "text": [f"z{code}" for code in codes],
            "digits": 10_000 + 7 * codes,
            "amount": amounts,
            "unrelated": [f"u{code}" for code in rng.integers(levels, size=rows)],
        }
    )
    return frame, logits + rng.logistic(size=rows) > 0, codes


def test_codes_are_encoded_and_a_trend_or_noise_is_not():
    frame, y, _ = postcodes()
    assert columns_with_telling_levels(read_columns(frame), make_target(y)).tolist() == [0, 1]


def test_a_training_rows_encoding_has_not_seen_its_label():
    frame, y, codes = postcodes()
    own = encode_levels(read_columns(frame), make_target(y), None)[1][0][:, 0]
    # Within a level, only the row's own label could make its encoding go with that label.
    within = pd.DataFrame({"own": own * np.sign(own @ (y - 0.5)), "y": y * 1.0})
    within -= within.groupby(codes).transform("mean")
    assert within["own"].corr(within["y"]) < 0


def test_levels_that_stay_within_one_group_are_not_encoded():
    frame, y, codes = postcodes()
    assert encode_levels(read_columns(frame), make_target(y), codes) == ({}, {})


@pytest.mark.parametrize("column", ["text", "digits"])
def test_a_stored_model_knows_the_levels_and_gives_a_new_one_the_baseline(column):
    frame, y, _ = postcodes()
    train, arrays = read_columns(frame[[column]][:2500]), {}
    model = fit_table_model(train, make_target(y[:2500]), Blend(members=("linear",)), 0)
    model = unpack(json.loads(json.dumps(pack(model, arrays))), arrays)
    assert (model.predict(frame[2500:])[..., 0].argmax(axis=1) == y[2500:]).mean() > 0.7
    new = pd.DataFrame({"text": ["nowhere"], "digits": [11_002]})
    assert np.exp(model.predict(new))[0, 1, 0] == pytest.approx(y.mean(), abs=0.1)


def test_discriminant_analysis_gives_the_probabilities_of_scikit_learns():
    rng, codes = np.random.default_rng(0), np.arange(900) % 6 // 2 * (np.arange(900) > 200)
    inputs = rng.normal(size=(900, 3)) @ rng.normal(size=(3, 3)) + rng.normal(size=(3, 3))[codes]
    found = Discriminant(inputs, 0, 1e-9).classify(codes).predict(inputs)
    expected = LinearDiscriminantAnalysis().fit(inputs, codes).predict_proba(inputs)
    np.testing.assert_allclose(np.exp(found), expected, atol=2e-3)
