"""A kind whose cells are files gets the whole analysis from a few lines."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest

import infolens as il
from infolens.core.errors import InfolensWarning, UnreadableError
from infolens.core.state import stored
from infolens.data.files.types import FileType
from infolens.kinds.contents import ContentKind, Cue, Preview
from infolens.kinds.registry import KINDS
from tests.analysed import analysed, json_of


@stored("rolls-kind")
@dataclass(frozen=True)
class Rolls(ContentKind):
    """Files that list numbers, as many as they like."""

    name, noun = "roll", "roll"
    files = FileType("roll", (".roll",))
    cues = (Cue("count", len, "have {} numbers", "Cut them to one length."),)

    def open(self, content):
        try:
            return np.array(json.loads(content) if isinstance(content, bytes) else content, float)
        except ValueError:
            raise UnreadableError("it is no list") from None

    def offered(self):
        return {"spread": "the deviation", "first": "the first number"}

    def represent(self, opened, name):
        return np.array([[roll.std() if name == "spread" else roll[0]] for roll in opened])

    def describe(self, opened):
        return opened

    def copies(self, descriptions):
        starts = np.array([roll[:5] for roll in descriptions])
        return np.argwhere(np.triu(abs(starts[:, None] - starts).max(axis=2) < 1e-3, 1))

    def exhibit(self, opened):
        return Preview(np.zeros((8, 8, 1), np.uint8), b"sound")


def roll(spread, count, rng):
    """Its first number tells nothing."""
    return [rng.normal(), *rng.normal(0, spread, count - 1)]


@pytest.fixture(scope="module", autouse=True)
def _registered():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(KINDS, "roll", Rolls)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("rolls"), np.random.default_rng(0)
    for label, spread, count in ("calm", 1, 30), ("wild", 4, 40):
        (root / label).mkdir()
        for number in range(40):
            (root / label / f"{number}.roll").write_text(json.dumps(roll(spread, count, rng)))
    copy = np.add(json.loads((root / "calm/3.roll").read_text()), 1e-5)
    (root / "wild/copy.roll").write_text(json.dumps(copy.tolist()))
    (root / "calm/broken.roll").write_text("[1,")
    return root


@pytest.fixture(scope="module")
def analysis(folder):
    return analysed(folder)


def test_representations_are_ranked_and_the_best_makes_the_headline(analysis):
    result = json_of(analysis)
    assert result["kind"] == "roll"
    assert [each["name"] for each in result["representations"]] == ["spread", "first"]
    assert result["representations"][1]["information"] < 0.1
    assert result["task"]["metrics"]["accuracy"]["value"] > 0.9


def test_a_favourite_stays_unless_it_is_clearly_beaten_and_then_has_no_rivals(analysis):
    good, poor = (ranking := analysis._findings.details.ranking).candidates
    assert (beaten := replace(ranking, favourite=poor.name)).best is good
    assert beaten.rivals == [poor]
    twin = replace(good, widths={"twin": 1})
    kept = replace(ranking, candidates=[good, twin, poor], favourite="twin")
    assert kept.best is twin
    assert not kept.rivals


def test_a_damaged_file_is_skipped_and_named(analysis):
    assert json_of(analysis)["task"]["samples"] == 81
    assert "calm/broken.roll: skipped: it is no list" in map(str, analysis.notes)


def test_copies_and_shortcuts_are_found(analysis):
    kinds = {warning.kind for warning in analysis.warnings}
    assert kinds == {"shortcut", "near-duplicates", "conflicting-labels"}
    copies = analysis.issues.query("kind == 'near-duplicates'")
    assert copies[["example", "other"]].to_numpy().tolist() == [["wild/copy.roll", "calm/3.roll"]]


def test_the_hardest_example_is_named_shown_and_played(analysis):
    assert analysis.examples["example"].iloc[0] == "wild/copy.roll"
    assert 'src="data:audio/mpeg;base64,c291bmQ="' in analysis.to_html()


def test_only_the_sample_is_opened(folder, monkeypatch):
    opened, original = set(), Rolls.open
    monkeypatch.setattr(Rolls, "open", lambda kind, raw: opened.add(raw) or original(kind, raw))
    analysed(folder, max_samples=30)
    assert len(opened) == 30


def test_the_saved_model_predicts_files_and_arrays(analysis, folder, tmp_path):
    analysis.model.save(tmp_path / "model")
    model, rng = il.load_model(tmp_path / "model"), np.random.default_rng(1)
    files = [folder / name for name in ("wild/1.roll", "calm/broken.roll", "calm/1.roll")]
    with pytest.warns(InfolensWarning, match="broken.roll: has no prediction"):
        assert model.predict(files).tolist() == ["wild", None, "calm"]
    assert model.predict([roll(1, 50, rng), roll(4, 60, rng)]).tolist() == ["calm", "wild"]


def test_a_test_set_of_files_gets_its_figure_its_copies_and_its_shift(folder, tmp_path):
    rng = np.random.default_rng(1)
    for label, spread in ("calm", 1), ("wild", 4):
        (tmp_path / label).mkdir()
        for number in range(20):
            numbers = np.add(roll(spread, 30, rng), 3).tolist()
            (tmp_path / label / f"{number}.roll").write_text(json.dumps(numbers))
    (tmp_path / "calm/again.roll").write_text((folder / "calm/5.roll").read_text())
    test = analysed(folder, test=tmp_path).test
    assert (test["samples"], test["copies"]) == (40, 1)
    assert test["metrics"]["accuracy"]["value"] > 0.9
    assert test["shift"]["auc"] > 0.9
    assert test["shift"]["examples"]
