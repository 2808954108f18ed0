import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import infolens as il
from infolens.analysis.modelling import Run
from infolens.analysis.tables.modelling import TableModelling
from infolens.analysis.text import encoders
from infolens.analysis.text.copies import copy_codes
from infolens.api.loading import load
from infolens.core.errors import InputError
from infolens.core.progress import silent
from infolens.kinds.text.copies import near_copies
from infolens.kinds.text.language import is_english

FILLERS = ["the", "food", "we", "had", "was", "rather", "and", "so", "very", "today", "staff", "at"]
WORDS = [*FILLERS, "bad", "good"]
RNG = np.random.default_rng(0)


def reviews(rows=60, length=8):
    labels = np.arange(rows) % 2
    texts = [" ".join([WORDS[-2 + label], *RNG.choice(FILLERS, length)]) for label in labels]
    return pd.DataFrame({"review": texts, "y": np.array(["no", "yes"])[labels]})


def result_of(analysis):
    return json.loads(analysis.to_json())


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    from tests.backbones.tiny import save_text_encoder

    return save_text_encoder(tmp_path_factory.mktemp("text") / "tiny-bert", WORDS)


def test_a_named_encoder_reads_the_texts_and_serves_the_saved_model(encoder, tmp_path, monkeypatch):
    table = pd.concat([reviews(), reviews(4, length=30)]).assign(
        title=reviews(64)["review"][::-1].array
    )
    table["title"] = RNG.permutation(table["title"])
    analysis = il.analyze(table, "y", backbones=encoder)
    result = result_of(analysis)
    alone = {each["name"]: each["alone"]["metrics"]["accuracy"] for each in result["features"]}
    assert alone["review"]["value"] > 0.9 > 0.7 > alone["title"]["value"]
    assert "4 of 64 texts cut short" in str(result["notes"])
    assert "probably low" not in result["verdict"]
    analysis.model.save(tmp_path / "model")
    new = reviews(6).assign(title=None)
    loaded = il.load_model(tmp_path / "model")
    assert loaded.predict(new).tolist() == new["y"].tolist()
    expected = analysis.model.predict_proba(new)[:1]
    monkeypatch.setattr("infolens.backbones.precision.gains_from_bfloat16", lambda device: True)
    assert loaded.predict_proba(new[:1]) == pytest.approx(expected, abs=1e-6)


def test_without_the_hub_ngrams_run_and_pytorch_stays_out(tmp_path):
    reviews().to_json(tmp_path / "reviews.jsonl", orient="records", lines=True)
    program = (
        "import sys, infolens as il; analysis = il.analyze('reviews.jsonl', 'y'); "
        "print(analysis.metrics['accuracy']['value'] > 0.9, 'torch' in sys.modules); "
        "print(analysis.to_json())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.startswith("True False")
    assert "The figure is probably low, since no pretrained encoder read review" in printed


def test_the_default_encoder_follows_the_language(encoder, monkeypatch):
    monkeypatch.setattr(encoders, "MULTILINGUAL", encoder)
    texts = [f"das Essen war heute {i} mal ziemlich {('gut', 'mies')[i % 2]}" for i in range(40)]
    table = pd.DataFrame({"de": texts, "en": reviews(40)["review"], "y": np.arange(40) % 2})
    notes = il.analyze(table, "y", effort="quick").notes
    assert [note.subject for note in notes if note.kind == "text-encoder"] == ["de"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I think that my card was lost at the café in the old town last week", True),
        ("Blue Steel Kettle", True),
        ("makanan di sini enak sekali dan harganya murah", False),
        ("味道不错", False),
    ],
)
def test_english_is_told_from_other_languages(text, expected):
    assert is_english([text]) == expected


def test_an_encoder_needs_a_text_and_must_read_one(encoder, tiny_backbone):
    numbers = pd.DataFrame({"x": np.arange(30) % 7, "y": np.arange(30) % 2})
    with pytest.raises(InputError, match="without a column of text"):
        il.analyze(numbers, "y", backbones=encoder)
    with pytest.raises(InputError, match="does not take text"):
        il.analyze(reviews(), "y", backbones=tiny_backbone)


def test_one_text_of_a_pair_that_tells_all_gets_a_question():
    table = reviews().assign(title=reviews()["review"].str.split(n=1).str[1])
    (question,) = il.analyze(table, "y", backbones="none", effort="quick").questions
    assert (question.kind, question.subjects) == ("shortcut", ("review", "title"))


def test_class_folders_of_text_files(tmp_path):
    for row, (text, label) in enumerate(reviews().to_numpy()):
        (folder := tmp_path / "set" / label).mkdir(parents=True, exist_ok=True)
        (folder / f"{row}.txt").write_text(text)
    (tmp_path / "set" / "no" / "broken.txt").write_bytes(b"caf\xe9")
    analysis = il.analyze(tmp_path / "set", backbones="none", effort="quick")
    assert analysis.metrics["accuracy"]["value"] > 0.9
    assert "no/broken.txt" in [note.subject for note in analysis.notes]
    model = analysis.model
    assert model.predict(tmp_path / "set" / "yes").tolist() == ["yes"] * 30
    assert model.predict(tmp_path / "set" / "yes" / "1.txt").tolist() == ["yes"]
    assert model.predict(pd.DataFrame({"text": ["bad food today"]})).tolist() == ["no"]


def test_json_lines_may_be_nested_ragged_and_of_mixed_types(tmp_path):
    lines = [
        {"text": "a\u2028b", "meta": {"stars": 1}, "code": 7, "tags": ["x"], "y": "no"},
        {"text": "é", "code": "A7", "tags": [], "y": "yes"},
    ]
    (path := tmp_path / "rows").write_text("\r\n\r\n".join(map(json.dumps, lines)))
    assert load(path, labelled=False).inputs.drop(columns="y").fillna(0).to_dict("list") == {
        "text": ["a\u2028b", "é"],
        "meta.stars": [1, 0],
        "code": ["7", "A7"],
        "tags": ['["x"]', "[]"],
    }
    path.write_text('{"a": 1, "y": 0}\n{"a": 2, "y": 1}\n{"a": ')
    with pytest.raises(InputError, match="Line 3 of rows"):
        load(path, target="y")


def test_near_copies_stay_in_one_fold_and_are_listed():
    table = reviews(80)
    table["y"] = RNG.permutation(table["y"])
    edits = [str.upper, "{}!!".format, "Hi there, {}. Thanks".format, "{} (from my phone)".format]
    texts = [edits[row % 4](text) for row, text in enumerate(table["review"][:40])]
    copies = table[:40].assign(review=texts)
    analysis = il.analyze(pd.concat([table, copies]), "y", backbones="none", effort="quick")
    listed = analysis.issues.query("kind == 'near-duplicates'")
    assert dict(zip(listed["example"], listed["other"], strict=True)) == {
        81 + row: 1 + row for row in range(40)
    }
    folds = analysis.examples.set_index("example")["fold"].sort_index().to_numpy()
    assert (folds[:40] == folds[80:]).all()
    assert "near-duplicates" in [warning.kind for warning in analysis.warnings]


def test_texts_that_differ_in_a_word_are_no_copies():
    texts = ["What is the capital of France?", "What is the capital of Spain?", "👍", "👎"]
    texts += ["my card is not working", "my virtual card is not working"]
    assert len(set(near_copies(texts))) == len(texts)


def test_a_short_text_beside_other_columns_makes_no_copy():
    texts = pd.DataFrame({"t": ["Good", "good!", *reviews(30)["review"]]})
    assert [len(set(copy_codes(texts, is_all))) for is_all in (True, False)] == [31, 32]


def test_thorough_effort_also_fine_tunes(encoder, tmp_path):
    data = load(table := reviews(), target="y")
    modelling = TableModelling(data, Run(), effort="thorough", backbones=encoder)
    with modelling.threads():
        tuned = modelling.evaluate()[-1]
    assert tuned.name.endswith("fine-tuned on review")
    assert tuned.held_out.metrics["accuracy"].value > 0.9
    il.Model(tuned.refit(silent), data.labels, tuned.held_out.calibration()).save(tmp_path / "m")
    assert il.load_model(tmp_path / "m").predict(table[:4]).tolist() == table["y"][:4].tolist()


def test_a_test_row_that_rewords_a_training_row_is_named():
    train = reviews()
    test = pd.concat([reviews(30), train[:5].assign(review="Hello! " + train["review"][:5])])
    issues = il.analyze(train, "y", test=test, backbones="none", effort="quick").issues
    reworded = issues[issues["detail"].str.startswith("nearly the same text")]
    assert reworded["other"].tolist() == [1, 2, 3, 4, 5]
