import numpy as np
import pytest

import infolens as il
from tests.pictures import bars
from tests.report.documents import HOSTILE_NAMES


@pytest.fixture(scope="module")
def analysis():
    images, labels = bars()
    classes = np.array(HOSTILE_NAMES[:2])[(labels == "lying").astype(int)]
    hostile = dict.fromkeys(HOSTILE_NAMES, "haar")
    candidates = {"rgb": "rgb", "dct-channels": "dct-channels", **hostile}
    return il.analyze(images, classes, representations=candidates, families=["conv"])


def test_the_page_opens_with_the_verdict_and_keeps_hostile_names_as_text(analysis, checked_page):
    page = checked_page(analysis.to_html())
    assert page.locator("h1").inner_text().startswith("Keep rgb")
    headings = page.locator("h2").all_inner_texts()
    assert headings[:3] == ["The candidates", "Usable information", "Observed mutual information"]
    assert page.locator("img").count() >= 3 + len(HOSTILE_NAMES)
    assert HOSTILE_NAMES[0] in page.locator("body").inner_text()


def test_the_lines_to_paste_run(analysis, checked_page, tmp_path, monkeypatch):
    import torch

    monkeypatch.chdir(tmp_path)
    scope = {"train_images": bars()[0], "your_network": torch.nn.Identity()}
    exec(checked_page(analysis.to_html()).locator("pre").inner_text(), scope)
    assert scope["model"](torch.zeros(2, 3, 12, 12)).shape == (2, 3, 12, 12)


def test_it_shows_in_jupyter_and_at_a_prompt(analysis):
    assert analysis._repr_html_().startswith("<iframe")
    assert "Keep rgb" in repr(analysis)
    assert "\x1b" not in repr(analysis)
