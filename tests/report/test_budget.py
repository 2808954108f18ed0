"""`budget` from end to end, on images whose answer is known by construction."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

import infolens as il
from infolens.analysis.budget.analysis import find_budget
from infolens.analysis.budget.settings import Setting, stored
from infolens.api.budget import Budget
from infolens.api.loading import load_image_set
from infolens.cli.app import app
from infolens.evaluation.intervals import Estimate
from infolens.report.budget.snippet import setting_snippet
from infolens.report.budget.verdict import budget_verdict
from tests.datasets.pictures import encoded, write_folder
from tests.pictures import write_class_folders
from tests.report.conftest import check_first_screen

COUNT = 120
ODD = np.arange(COUNT) % 2


def noisy(images, seed=0):
    noise = np.random.default_rng(seed).normal(0, 8, (COUNT, 16, 16, 3))
    return (images + noise).clip(0, 255).astype(np.uint8)


def hues():
    """Red or green, of the same brightness."""
    return noisy(np.array([(180, 97, 120), (60, 158, 120)])[ODD, None, None])


def stripes():
    """Grey lines of one pixel that lie or stand, which any shrinking blurs."""
    lying = np.tile([[60], [200]], (8, 16))
    return noisy(np.array([lying, lying.T])[ODD, ..., None])


@pytest.fixture(scope="module", autouse=True)
def few_combinations():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("infolens.analysis.budget.frontier.MOST_COMBINATIONS", 1)
        patch.setattr("infolens.analysis.budget.settings.QUALITIES", (50, None))
        yield


def shrink_of(snippet):
    scope = {}
    exec(snippet, scope)
    return scope["shrink"]


@pytest.fixture(scope="module")
def findings(tiny_backbone):
    data = load_image_set(hues(), target=np.array(["<b class=injected>", "green"])[ODD])
    return find_budget(replace(data, name="<i id=injected>"), backbones=tiny_backbone)


def test_where_colour_is_the_label_it_stays_and_the_pixels_go(findings):
    result = Budget(findings)
    chosen, (original, *others) = result.recommended, result.settings
    assert chosen in others
    assert (chosen["colour"], chosen["size"]) == (True, 4)
    assert original["bytes"] == 16 * 16 * 3 > 3 * chosen["bytes"]
    assert chosen["information"] >= 0.95 * original["information"] > 0.8
    assert max(each["kept"] for each in others if not each["colour"]) < 0.5
    shrink = shrink_of(result.snippet)
    assert np.mean([len(shrink(Image.fromarray(image))) for image in hues()]) == chosen["bytes"]


def test_the_page_opens_on_the_verdict_and_shows_the_frontier(findings, checked_page):
    page = checked_page(Budget(findings).to_html())
    assert page.inner_text("h1").startswith("Store the images as ")
    check_first_screen(page)
    assert page.locator(".bars b").all_inner_texts()[:2] == ["100.0%", "100.0%"]
    assert page.locator(".gallery img").count() == len({*findings.frontier, findings.original})


@pytest.mark.parametrize(
    ("kept", "conclusion", "words"),
    [
        (Estimate(0.6, 0.5, 0.7), "no-saving", "nothing can be saved"),
        (Estimate(0.97, 0.7, 1.24), "too-few-images", "too small to tell"),
    ],
)
def test_the_originals_stay_where_no_setting_is_known_to_do(findings, kept, conclusion, words):
    tried = tuple(replace(each, kept=kept) for each in findings.tried)
    result = Budget(replace(findings, tried=tried))
    found = json.loads(result.to_json())
    assert found["conclusion"] == conclusion
    assert words in found["verdict"]
    assert result.recommended == result.settings[0]
    assert result.snippet is None


def test_a_cheaper_setting_that_seems_to_reach_the_aim_is_explained(findings):
    cheapest, *others = findings.tried
    tried = (replace(cheapest, kept=Estimate(0.96, 0.88, 1.04)), *others)
    result = Budget(replace(findings, tried=tried))
    assert result.recommended["bytes"] > cheapest.bytes
    assert f"came close: {cheapest.setting}," in json.loads(result.to_json())["verdict"]
    assert ">unsure<" in result.to_html()


def test_images_that_all_agree_do_not_make_the_share_certain(findings):
    tried = tuple(replace(each, kept=Estimate(1.0, 1.0, 1.0)) for each in findings.tried)
    trust = budget_verdict(replace(findings, tried=tried, held_out=60)).answers.trust
    assert "one image in 20 could have gone unseen" in trust
    assert "100% to 100%" not in trust


@pytest.mark.parametrize(("side", "limited"), [(4, True), (16, False)])
def test_the_first_screen_names_a_judge_that_saw_no_more_than_the_setting(findings, side, limited):
    text = repr(Budget(replace(findings, judge_shape=(side, side))))
    assert (f"whose input is {side}x{side} pixels." in text) == limited


def test_a_shortcut_is_warned_of_before_any_saving(tmp_path, monkeypatch):
    monkeypatch.setattr("infolens.analysis.budget.analysis.search_frontier", lambda *_: None)
    files = {
        f"{label}/{row}.png": encoded(Image.fromarray(image).resize((16 + 8 * label, 16)), "PNG")
        for row, (image, label) in enumerate(zip(hues(), ODD.tolist(), strict=True))
    }
    result = il.budget(write_folder(tmp_path, files), backbones="none")
    found = json.loads(result.to_json())
    assert "shortcut" in [warning["kind"] for warning in found["warnings"]]
    assert "Do not rely on these figures" in found["verdict"]


def test_the_command_keeps_fine_detail_without_a_backbone(tmp_path):
    folder = write_class_folders(tmp_path / "stripes", stripes(), np.array(["a", "b"])[ODD])
    page = tmp_path / "budget.html"
    arguments = ["budget", str(folder), "--backbone", "none", "--json", "--out", str(page)]
    found = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert (found["format"], found["kind"], found["task"]["model"][:4]) == (1, "budget", "conv")
    assert found["recommended"] in found["settings"]
    assert found["recommended"]["size"] > 4
    assert not found["recommended"]["colour"]
    assert "<svg" in page.read_text("utf-8")


@pytest.mark.parametrize("task", ["regression", "multilabel"])
def test_numbers_and_several_labels_with_groups(task, tiny_backbone):
    levels = np.random.default_rng(0).uniform(40, 210, (COUNT, 2)).round()
    if task == "multilabel":
        levels = np.where(levels > 125, 200, 50)
    images = noisy(np.repeat(levels, 8, axis=1)[:, :, None, None])[..., 0]
    labels = pd.DataFrame(levels if task == "regression" else levels > 125, columns=["up", "down"])
    group = np.arange(COUNT) // 3
    result = il.budget(images, labels, task=task, group=group, backbones=tiny_backbone, keep=0.6)
    assert result.recommended["bytes"] < 16 * 16
    assert ("mae" if task == "regression" else "auc") in result.recommended["metrics"]
    notes = {note.kind: note.message for note in result.notes}
    assert "groups" in notes
    assert ("briefly fine-tuned" in notes["judge"]) == (task == "regression")


def test_labels_that_cannot_be_learnt_get_no_trials():
    result = il.budget(noisy(128), ODD)
    assert len(result.settings) == 1
    assert "too small, or too hard, to tell" in repr(result)
    assert "missing-backbone" in [note.kind for note in result.notes]


@pytest.mark.parametrize("setting", [Setting(24, True, 50), Setting(12, False, None)])
def test_the_snippet_gives_the_counted_bytes_for_every_kind_of_file(findings, setting, tmp_path):
    rng, turned = np.random.default_rng(0), Image.Exif()
    turned[274] = 6
    kinds = [
        ("RGB", "jpg", {"exif": turned, "comment": "taken at noon"}),
        ("RGB", "png", {"icc_profile": b"a profile" * 20}),
        ("L", "jpg", {}),
        ("CMYK", "jpg", {}),
        ("P", "gif", {}),
        ("RGBA", "png", {}),
    ]
    files = {}
    for number, (mode, suffix, options) in enumerate(kinds * 4):
        image = Image.fromarray(rng.integers(256, size=(100, 130, 4), dtype=np.uint8)).convert(mode)
        kind = Image.registered_extensions()[f".{suffix}"]
        files[f"{number % 2}/{number:02}.{suffix}"] = encoded(image, kind, **options)
    source = load_image_set(write_folder(tmp_path, files)).source
    shrink = shrink_of(setting_snippet(replace(findings, transparent=True), setting).text)
    for file, image in zip(source.files, stored(source, source.sample, setting, 0), strict=True):
        with Image.open(tmp_path / file) as original:
            assert len(shrink(original)) == image.bytes, file


def test_the_snippet_scales_deep_pixels_as_they_were_judged(findings):
    images, setting = hues()[..., :1].astype(np.uint16) * 16, Setting(8, False, None)
    source = load_image_set(images, target=ODD).source
    snippet = setting_snippet(replace(findings, pixel_range=source.pixel_range), setting)
    counted = [image.bytes for image in stored(source, source.sample, setting, 0)]
    assert list(map(len, map(shrink_of(snippet.text), images))) == counted


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"example": "digits", "keep": 95}, "`keep` is a share"),
        ({"example": "digits", "size": "native"}, "`size` is a whole number"),
        ({"example": "diabetes"}, "diabetes is a table"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(il.InputError, match=cause):
        il.budget(**options)
