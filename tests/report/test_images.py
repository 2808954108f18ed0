from html import unescape

import numpy as np
import pytest

import infolens as il
from tests.pictures import bars
from tests.report.conftest import check_first_screen
from tests.report.documents import HOSTILE_NAMES


@pytest.fixture(scope="module")
def analysis():
    images, labels = bars()
    classes = np.array(HOSTILE_NAMES[:2])[(labels == "lying").astype(int)]
    hostile = dict.fromkeys(HOSTILE_NAMES, "haar")
    candidates = {"rgb": "rgb", "dct-channels": "dct-channels", **hostile}
    return il.analyze(
        images, classes, representations=candidates, families=["conv"], effort="quick"
    )


@pytest.fixture(scope="module")
def html(analysis):
    return analysis.to_html()


def test_the_page_opens_with_the_verdict_and_keeps_hostile_names_as_text(html, checked_page):
    page = checked_page(html)
    assert page.inner_text(".summary p").endswith("Keep the plain pixels, and train from scratch.")
    headings = page.locator("h2").all_inner_texts()
    order = ["The best model", "The candidates", "Usable information", "Hard examples", "Use it"]
    assert [heading for heading in headings if heading in order] == order
    assert page.locator("img").count() >= 3 + len(HOSTILE_NAMES)
    assert HOSTILE_NAMES[0] in page.locator("body").inner_text()


def test_the_lines_to_paste_run(analysis, html, checked_page, tmp_path, monkeypatch):
    import torch

    monkeypatch.chdir(tmp_path)
    images = bars()[0]
    scope = {"il": il, "analysis": analysis, "new_data": images, "training_images": images}
    for lines in checked_page(html).locator("main pre").all_inner_texts()[:2]:
        exec(lines, scope)
    batch, model = torch.from_numpy(images).movedim(-1, 1), il.load_model("best.model")
    assert scope["represent"](batch).shape == batch.shape
    answers = model.classes[model.network(batch).argmax(dim=1)]
    assert (answers == model.predict(images)).mean() > 0.95


def test_it_shows_in_jupyter_and_at_a_prompt(analysis):
    assert analysis._repr_html_().startswith("<iframe")
    assert "Keep the plain pixels" in repr(analysis)
    assert "\x1b" not in repr(analysis)


def brightness_analysis(**options):
    images = bars(noise=5)[0] // np.linspace(1, 4, 240)[:, None, None, None].round(1)
    brightness = images.mean(axis=(1, 2, 3))
    options = {"representations": ["rgb"], "families": ["linear"]} | options
    return il.analyze(images.astype(np.uint8), brightness, **options), brightness


def test_rows_count_in_the_users_array_and_not_in_the_sample():
    analysis, brightness = brightness_analysis(max_samples=100)
    assert analysis.examples["label"].tolist() == brightness[analysis.examples["row"]].tolist()


def test_the_lines_to_paste_follow_the_candidate_and_not_the_name_that_it_was_given():
    renamed, _ = brightness_analysis(representations={"dct": "haar"})
    assert 'make_representation("haar")' in unescape(renamed.to_html())
    own, _ = brightness_analysis(representations={"dct": np.sqrt})
    assert "make_representation" not in own.to_html()


def test_the_next_step_from_scratch_names_a_backbone_first_and_then_the_model():
    verdict = brightness_analysis()[0].to_json()
    assert "again with a pretrained network (backbones=['facebook/" in verdict
    assert "If not, train a linear model on rgb in full" in verdict


@pytest.mark.parametrize("max_samples", [100, 240])
def test_a_page_that_found_nothing_advises_no_candidate_and_no_option_without_effect(max_samples):
    images, labels = bars()
    shuffled = np.random.default_rng(0).permutation(labels)
    options = {"representations": ["rgb", "dct"], "families": ["linear"]}
    analysis = il.analyze(images, shuffled, max_samples=max_samples, **options)
    text, sampled = " ".join(repr(analysis).split()), max_samples < len(images)
    assert "Nothing learnable was found." in text
    assert "The advice is" not in text
    assert ("more examples (`max_samples`)" in text) == sampled
    assert (f"a sample of {max_samples} images" in text) == sampled


def test_a_high_score_from_two_groups_is_not_called_hopeless():
    rng = np.random.default_rng(0)
    images, groups = rng.random((300, 2, 2, 1)), np.arange(300) % 3
    y = images.mean(axis=(1, 2, 3)) + rng.normal(size=300) * np.array([0.01, 0.03, 0.06])[groups]
    analysis = il.analyze(images, y, group=groups, representations=["rgb"], families=["linear"])
    assert "too few groups" in analysis.to_json()
    assert "add groups, and run the analysis again" in analysis.to_json().lower()


def test_a_ranking_by_omi_alone_says_that_it_gives_no_models_figure(checked_page):
    analysis = il.analyze(*bars(), representations=["rgb"], score="omi")
    check_first_screen(checked_page(analysis.to_html()))
    verdict = analysis.to_json()
    assert "How good can a model get? Better than the baseline. No model was trained" in verdict
    assert "Can that figure be trusted? Only with care." in verdict
