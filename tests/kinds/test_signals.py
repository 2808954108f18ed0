"""Sensor signals: their readers, their features, their overlaps and their analysis."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import infolens as il
from infolens.analysis.tables.selection import SelectedColumn
from infolens.api.loading import load
from infolens.cli.app import app
from infolens.core.errors import InfolensWarning, InputError
from infolens.kinds.signal import features
from infolens.kinds.signal.convolutions import _FILTERS, Convolutions
from infolens.kinds.signal.kind import Signal
from infolens.kinds.signal.overlaps import overlapping_pairs
from infolens.report.contents.channels import channels_json
from tests.analysed import analysed, json_of

HEADER = "#A comment\n@problemName Made\n@timeStamps false\n@classLabel true slow fast\n@data\n"


def waves(count, seed, channels=3):
    """The label is the pitch of the second channel. Lengths differ, and values are missing."""
    rng, signals = np.random.default_rng(seed), []
    labels = np.resize(["slow", "fast"], count)
    for label in labels:
        signal = rng.normal(size=(rng.integers(40, 60), channels))
        pitch = 0.3 if label == "slow" else 1.2
        signal[:, min(1, channels - 1)] += 3 * np.sin(
            pitch * np.arange(len(signal)) + rng.random() * 7
        )
        signal[5, 0] = np.nan
        signals.append(signal)
    return signals, labels


def write_ts(path, signals, labels):
    lines = (
        ":".join([*(",".join(map(str, channel)) for channel in signal.T), label])
        for signal, label in zip(signals, labels, strict=True)
    )
    path.write_text(HEADER + "\n".join(lines).replace("nan", "?"))
    return path


def as_table(signals, labels):
    steps = pd.DataFrame([pd.Series(each[:, 0]) for each in signals]).reindex(columns=range(60))
    return steps.add_prefix("t").assign(id=range(len(labels)), pitch=labels)


def cells(data):
    return [data.contents[data.inputs.columns[-1]][row] for row in data.rows]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    return write_ts(folder / "a.ts", *waves(50, 0)), write_ts(folder / "b.ts", *waves(20, 1))


@pytest.fixture(scope="module")
def analysis(files):
    return analysed(files[0], test=files[1])


def test_a_ts_file_is_read_whole(files):
    data, (signals, labels) = load(files[0]), waves(50, 0)
    for read, written in zip(cells(data), signals, strict=True):
        np.testing.assert_array_equal(read, written)
    assert list(map(data.labels.spelt, range(50))) == labels.tolist()


def test_an_archives_folder_brings_its_split(tmp_path):
    write_ts(tmp_path / "Made_TRAIN.ts", *waves(20, 0))
    write_ts(tmp_path / "Made_TEST.ts", *waves(6, 1))
    data = load(tmp_path)
    assert data.parts.tolist() == ["train"] * 20 + ["test"] * 6
    np.testing.assert_array_equal(cells(data)[20], waves(6, 1)[0][0])


def test_a_tsv_has_its_label_first_and_missing_values_end_a_series(tmp_path):
    (path := tmp_path / "a.tsv").write_text("1\t5\tNaN\t7\tNaN\n-1\t1\t2\t3\t4\n" * 10)
    data = load(path, kinds="signal")
    np.testing.assert_array_equal(cells(data)[0], [[5], [np.nan], [7]])
    assert data.labels.counts() == {"-1": 10, "1": 10}


def test_numbered_columns_make_channels_and_an_id_is_no_step():
    values = np.random.default_rng(0).normal(size=(20, 10, 2))
    columns = {f"{c}_{step}": values[:, step, "xy".index(c)] for step in range(10) for c in "xy"}
    table = pd.DataFrame({"id": range(20), **columns, "who": "me", "label": [0, 1] * 10})
    data = load(table, kinds="signal")
    np.testing.assert_array_equal(cells(data), values)
    assert "left out 'id', 'who'" in str(data.notes[-1])


def test_an_npz_brings_its_split(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(30, 12)), np.arange(30) % 2
    np.savez(tmp_path / "a.npz", x_train=x[:20], y_train=y[:20], x_test=x[20:], y_test=y[20:])
    data = load(tmp_path / "a.npz", kinds="signal")
    np.testing.assert_array_equal(cells(data), x[..., np.newaxis])
    assert data.parts.tolist() == ["train"] * 20 + ["test"] * 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("export const a = 1;", "no line @data"),
        (HEADER + "1,2,x:slow", "Line 6 of a.ts: .*'x'"),
        (HEADER + "1,2,3", "both a series and a label"),
        (HEADER + "1,2:slow\n1,2:3,4:fast", "has 2 channels, and the first has 1"),
        (HEADER + "1," * 100_000 + "1:slow", "over the limit of 100,000"),
        (HEADER.replace("false", "true") + "(0,1):slow", "has timestamps"),
        ("@classLabel false\n@data\n1,2", "has no labels"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "a.ts").write_text(text)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "a.ts")


def test_a_convolution_feature_is_the_share_of_responses_above_its_bias():
    rng = np.random.default_rng(0)
    learnt = Convolutions.fit(list(rng.normal(size=(5, 50))), 50, 84 * 6, 0)
    series = rng.normal(size=70)
    found = learnt.transform(series[np.newaxis]).reshape(6, 84)
    for row, dilation in enumerate(learnt.dilations):
        number = np.searchsorted(np.unique(learnt.dilations), dilation)
        for at, taps in enumerate(_FILTERS):
            spread = np.kron(taps, np.eye(dilation)[0])[: 8 * dilation + 1]
            mode = "valid" if (number + at) % 2 else "same"
            responses = np.correlate(series - learnt.level, spread, mode)
            assert found[row, at] == np.mean(responses > learnt.biases[row, at])


@pytest.mark.parametrize(
    "series", [[1.0], [2.0] * 30, [np.nan, 1, np.inf, 3], range(9000)], ids=range(4)
)
def test_any_series_gets_finite_features_of_the_usual_width(series):
    usual = waves(4, 0, channels=1)[0]
    kind = Signal().fitted_to(usual, 0)
    opened = [kind.open(usual[0]), kind.open(np.array(series, float)[:, np.newaxis])]
    assert all(np.isfinite(kind.represent(opened, name)).all() for name in kind.offered())


def test_stretches_share_the_step_on_their_border():
    found = features.resampled(np.array([[3.0, 6, 12], [0, 3, 0]]), 2)
    np.testing.assert_allclose(found, [[4, 10], [1, 1]])


def test_correlations_tell_which_channel_leads():
    steps = np.arange(2000)
    found = features.correlations(np.c_[np.sin(0.5 * steps), np.cos(0.5 * steps)])
    np.testing.assert_allclose(found, [0, 2 * np.sin(0.5)], atol=0.01)


def windows(recording, step=20):
    cut = [recording[start : start + 50] for start in range(0, len(recording) - 49, step)]
    return [((each - each.mean(axis=0)) / each.std(axis=0)).round(6) for each in cut]


def test_windows_overlap_even_if_each_is_scaled():
    cut = windows(np.random.default_rng(0).normal(size=(250, 2)).cumsum(axis=0))
    assert overlapping_pairs(cut).tolist() == [[row, row + 1] for row in range(len(cut) - 1)]


def test_smooth_or_similar_series_do_not_overlap():
    rng, steps = np.random.default_rng(0), np.arange(80)
    shape = rng.normal(size=80).cumsum()
    tones = [np.sin(0.2 * (steps + shift)) for shift in range(20)]
    ramps = [steps * slope for slope in rng.random(20)]
    pulses = [1.0 * ((steps + shift) % 10 < 4) for shift in range(20)]
    alike = [shape + rng.normal(0, 0.05, 80) for _ in range(20)]
    series = [each[:, np.newaxis] for each in (*tones, *ramps, *pulses, *alike)]
    assert not len(overlapping_pairs(series))


def test_windows_of_one_recording_stay_together():
    """Each recording's label is arbitrary, so only a window's neighbours could give it away."""
    rng = np.random.default_rng(0)
    cut = [each for _ in range(20) for each in windows(rng.normal(size=(65, 1)), step=5)]
    found = analysed(cut, np.arange(80) // 4 % 2, kinds="signal", effort="quick")
    assert (found.split.groupby(np.arange(80) // 4)["group"].nunique() == 1).all()
    assert json_of(found)["task"]["information"] < 0.1
    [warning] = found.warnings
    assert "80 of 80 signals are overlapping windows, in 20 runs" in warning.message


def test_the_analysis_ranks_representations_and_names_the_essential_channel(analysis):
    result = json_of(analysis)
    ranks = {each["name"]: each["rank"] for each in result["representations"]}
    assert ranks["spectrum"] < ranks["raw values"]
    assert [c["name"] for c in result["channels"] if c["verdict"] == "essential"] == ["channel 2"]
    assert result["test"]["metrics"]["accuracy"]["value"] > 0.9
    assert not analysis.warnings
    assert "50 missing values interpolated" in str(analysis.notes)


def test_no_channel_is_called_noise_if_the_correlations_may_need_it(analysis):
    details = analysis._findings.details.channels
    details = replace(details, selected=(SelectedColumn("between channels", 1.0),))
    assert {each["verdict"] for each in channels_json(details)} == {"essential", "undecided"}


def test_one_signal_gets_the_prediction_that_it_gets_among_others(analysis):
    signals, _ = waves(6, 2)
    together = analysis.model.predict_proba(signals)
    np.testing.assert_allclose(analysis.model.predict_proba(signals[3]), together[3:4], atol=1e-5)
    with pytest.raises(InputError, match="have 3 channels, and those of signals have 2"):
        analysis.model.predict([each[:, :2] for each in signals])


def test_the_command_predicts_with_a_saved_model(analysis, files, tmp_path):
    analysis.model.save(model := tmp_path / "model")
    command = "predict", model, files[1], "--out", tmp_path / "out.csv"
    assert CliRunner().invoke(app, list(map(str, command))).exit_code == 0
    assert pd.read_csv(tmp_path / "out.csv")["predicted"].tolist() == ["slow", "fast"] * 10


def test_a_tables_model_reads_new_rows_by_name_and_arrays_too(tmp_path):
    table, new = (as_table(*waves(count, count, channels=1)) for count in (40, 10))
    table.loc[:1, "pitch"] = None
    found = analysed(table, "pitch", kinds="signal", test=new, to_label=True, effort="quick")
    assert sorted(found.to_label["example"]) == [1, 2]
    assert found.test["metrics"]["accuracy"]["value"] > 0.8
    found.model.save(tmp_path / "model")
    model, steps = il.load_model(tmp_path / "model"), new.filter(regex=r"t\d")
    expected = model.predict_proba(steps.to_numpy())
    np.testing.assert_allclose(model.predict_proba(new.iloc[:, ::-1]), expected)
    with pytest.warns(InfolensWarning, match="has no values"):
        assert model.predict(np.vstack([steps[:1], np.full(60, np.nan)])).tolist() == ["slow", None]
