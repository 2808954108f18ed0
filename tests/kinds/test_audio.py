import io

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import resample_poly
from typer.testing import CliRunner

from infolens.analysis.checks.shortcuts import shortcut_warnings
from infolens.analysis.contents.backbones import ContentBackbones
from infolens.api.loading import load
from infolens.cli.app import app
from infolens.core.errors import UnreadableError
from infolens.core.progress import silent
from infolens.core.state import pack, unpack
from infolens.kinds.audio.kind import Audio
from infolens.targets.reading import make_target
from tests.analysed import analysed, json_of
from tests.backbones.tiny import save_whisper

RATE = 8000


def encoded(samples, rate=RATE, form="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=form)
    return file.getvalue()


def whistle(rng, rising=True, seconds=None):
    """A glide in noise. Only its course in time tells whether it is `rising`."""
    count = int(RATE * (seconds or rng.uniform(0.2, 0.4)))
    pitch = np.linspace(rng.uniform(400, 700), rng.uniform(1200, 1600), count)
    tone = np.sin(2 * np.pi * np.cumsum(pitch if rising else pitch[::-1]) / RATE)
    return rng.uniform(0.1, 0.4) * (tone + rng.normal(0, 0.2, count))


def described(content):
    return Audio().describe(Audio().open(content))


@pytest.mark.parametrize(
    ("form", "rate", "channels"),
    [("WAV", 8000, 1), ("FLAC", 44_100, 6), ("OGG", 22_050, 2), ("MP3", 48_000, 2)],
)
def test_a_tone_keeps_its_pitch_and_its_length_in_every_format(form, rate, channels):
    tone = 0.3 * np.sin(2 * np.pi * 1000 * np.arange(rate // 2) / rate)
    clip = Audio().open(encoded(np.tile(tone, (channels, 1)).T, rate, form))
    assert len(clip.samples) == pytest.approx(8000, abs=2)
    assert clip.spectrogram.mean(axis=0).argmax() == 1000 * 512 // 16_000
    assert clip.samples.std() == pytest.approx(0.3 / 2**0.5, rel=0.05)


def test_of_a_long_file_the_start_the_middle_and_the_end_are_heard():
    seconds = np.repeat(np.arange(100), 1000)
    heard = Audio().open(encoded(seconds / 128, 1000)).original * 128
    assert np.unique(heard.round()).tolist() == [*range(10), *range(45, 55), *range(90, 100)]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"RIFF and no more", "not a sound file"),
        (encoded(np.zeros(0)), "holds no sound"),
        (encoded(np.zeros(4000), rate=1), "longer than the limit of 60 minutes"),
    ],
    ids=["damaged", "empty", "long"],
)
def test_what_cannot_be_read_says_why(content, reason):
    with pytest.raises(UnreadableError, match=reason):
        Audio().open(content)


@pytest.mark.parametrize("samples", [np.zeros(500), np.ones(1) / 2], ids=["silence", "one sample"])
def test_any_clip_has_finite_representations_of_one_size(samples):
    kind, usual = Audio(), whistle(np.random.default_rng(0))
    clips = [kind.open(encoded(each)) for each in (samples, usual)]
    assert all(np.isfinite(kind.represent(clips, name)).all() for name in kind.offered())
    assert not len(kind.copies(list(map(kind.describe, clips))))
    assert soundfile.info(io.BytesIO(kind.exhibit(clips[0]).sound)).format == "MP3"


def test_re_encoded_copies_are_found_and_no_others():
    rng = np.random.default_rng(0)
    sounds = [whistle(rng) for _ in range(30)]
    copies = [
        encoded(sounds[0], form="MP3"),
        encoded(np.r_[np.zeros(1234), sounds[1] / 3], form="OGG"),
        encoded(resample_poly(sounds[2], 441, 160), 22_050, "FLAC"),
    ]
    found = Audio().copies(list(map(described, [*map(encoded, sounds), *copies])))
    assert found.tolist() == [[0, 30], [1, 31], [2, 32]]


@pytest.mark.parametrize(
    ("cue", "change"),
    [
        (None, encoded),
        (None, lambda x: encoded(np.r_[x, x[: len(x) // 4]] * 1.3)),  # As words and sounds differ.
        ("sample rate", lambda x: encoded(resample_poly(x, 2, 1), 2 * RATE)),
        ("bandwidth", lambda x: encoded(resample_poly(resample_poly(x, 1, 2), 2, 1))),
        ("codec", lambda x: encoded(x, form="FLAC")),
        ("leading silence", lambda x: encoded(np.r_[np.zeros(400), x])),
        ("duration", lambda x: encoded(np.resize(x, 2400))),
        ("peak level", lambda x: encoded(0.4 * x / abs(x).max())),
    ],
)
def test_a_class_that_was_prepared_in_another_way_is_a_shortcut(cue, change):
    rng, labels = np.random.default_rng(0), np.repeat(["a", "b", "c"], 25)
    clips = [described((change if label == "a" else encoded)(whistle(rng))) for label in labels]
    found = shortcut_warnings(Audio.cues, clips, "clip", make_target(labels), None, 0)
    subjects = {each.message[4:].partition(" alone")[0]: each.subjects for each in found}
    assert subjects.get(cue) == ("a",) if cue else not subjects


@pytest.fixture(scope="module")
def whistles(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("whistles"), np.random.default_rng(0)
    for label in "up", "down":
        (root / label).mkdir()
        for number in range(25):
            (root / label / f"{number}.wav").write_bytes(encoded(whistle(rng, label == "up")))
    return root


@pytest.fixture(scope="module")
def analysis(whistles):
    return analysed(whistles, effort="quick")


def test_without_a_backbone_the_rest_is_ranked_and_the_verdict_says_so(analysis):
    result = json_of(analysis)
    bits = {each["name"]: each["information"] for each in result["representations"]}
    assert min(bits["log-mel"], bits["mfcc"]) > bits["spectrum"] + 0.4
    assert (result["kind"], result["warnings"]) == ("audio", [])
    assert "probably low" in str(result["verdict"])


def test_a_stored_kind_embeds_with_the_backbone_that_was_named(whistles, tmp_path):
    whisper = str(save_whisper(tmp_path))
    kind = ContentBackbones(whisper, None, True, silent).given_to(Audio())
    clips = [kind.open((whistles / "up/0.wav").read_bytes()).samples]
    reopened = unpack(pack(kind, {}), {})
    assert list(reopened.offered())[-1] == whisper
    found, expected = (each.backbones[0].embed(clips) for each in (reopened, kind))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_saved_model_predicts_other_formats(analysis, tmp_path, monkeypatch):
    analysis.model.save(tmp_path / "model")
    (new := tmp_path / "new").mkdir()
    for name, rising in ("a.mp3", True), ("b.ogg", False):
        sound = resample_poly(whistle(np.random.default_rng(1), rising), 2, 1)
        (new / name).write_bytes(encoded(sound, 2 * RATE, name[2:]))
    (new / "c.wav").write_bytes(b"")
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, "predict model new --out out.csv").exit_code == 0
    predicted = pd.read_csv(tmp_path / "out.csv").set_index("example")["predicted"].fillna("")
    assert predicted.to_dict() == {"a.mp3": "up", "b.ogg": "down", "c.wav": ""}


@pytest.mark.parametrize(("column", "path"), [("audio", None), ("speech", "1.flac")])
def test_parquet_tells_that_its_files_are_sounds(column, path, tmp_path):
    cell = {"bytes": encoded(np.zeros(100)), "path": path}
    pd.DataFrame({column: [cell] * 20, "label": ["a", "b"] * 10}).to_parquet(tmp_path / "a.parquet")
    assert load(tmp_path / "a.parquet").kinds == {"audio": "audio"}
