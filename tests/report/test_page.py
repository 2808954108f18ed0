from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from infolens.core.notes import Note
from infolens.report.document import Code, Document, Section, Verdict
from infolens.report.page import notebook_html, page_html, write_page
from infolens.report.text import harmless
from tests.report.documents import HOSTILE_NAMES, sample_document

BARE = Document("data", Verdict("Nothing learnable was found."))


@pytest.fixture(scope="module")
def hostile_html():
    return page_html(sample_document(HOSTILE_NAMES))


def test_names_stay_text_everywhere(checked_page, hostile_html):
    page = checked_page(hostile_html)
    names = [harmless(name) for name in HOSTILE_NAMES]
    assert page.locator("#section1 td:first-child").all_text_contents() == names
    assert page.locator(".notes b").all_text_contents() == names
    assert page.text_content("h1") == f"Use {' '.join(names)}."
    assert page.locator("table").first.bounding_box()["width"] < 1000
    for chart in page.locator("svg").all():
        assert "$x$ and $\\frac{$" in chart.text_content()
        assert "_private" in chart.text_content()


def test_each_chart_shows_once_and_whole_at_any_width(checked_page, hostile_html):
    page = checked_page(hostile_html)
    for width in (360, 640, 641, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        boxes = [chart.bounding_box() for chart in page.locator("svg:visible").all()]
        assert [box["x"] + box["width"] < width for box in boxes] == [True, True]


def test_pictures_keep_their_pixels(checked_page, hostile_html):
    images = checked_page(hostile_html).locator("img").all()
    files = [BytesIO(b64decode(image.get_attribute("src").split(",")[1])) for image in images]
    colour, one_channel, grey = (np.asarray(Image.open(file)) for file in files)
    np.testing.assert_array_equal(colour.ravel(), np.arange(48))
    np.testing.assert_array_equal(one_channel, colour[..., 0])
    np.testing.assert_array_equal(grey, colour[..., 0])


def test_code_can_be_copied_and_the_contents_stay_in_reach(checked_page, hostile_html):
    page = checked_page(hostile_html)
    page.evaluate("addEventListener('copy', () => { window.copied = String(getSelection()) })")
    page.click("text=Copy")
    assert page.evaluate("window.copied").strip().startswith("load(<script>")
    page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
    assert 0 <= page.locator("nav").bounding_box()["y"] < 800
    assert page.locator("h2").all_text_contents()[-2] == "Method"
    assert not page.locator(".folded table").is_visible()
    page.click("nav summary")
    page.click("nav >> text=Method")
    assert page.locator(".folded table").is_visible()


def test_a_long_command_is_continued_on_paper_and_whole_on_the_screen(checked_page):
    command = "infolens analyze t.csv" + " --drop 'a  column'" * 12
    page = checked_page(page_html(replace(BARE, sections=[Section("Run", [Code(command)])])))
    assert page.inner_text("code") == command
    page.emulate_media(media="print")
    ending = "getComputedStyle(document.querySelector('.continued'), '::before').content"
    assert page.evaluate(ending) == r'"\\\a "'
    assert page.evaluate(
        "(pre => pre.scrollWidth <= pre.clientWidth)(document.querySelector('pre'))"
    )


def test_many_notes_are_folded_and_none_is_lost(checked_page):
    similar = [
        Note("skipped-file", f"{n}.jpg", f"skipped: {n} bytes are missing") for n in range(500)
    ]
    different = [Note(f"odd-{n}", "column", "is " + "very " * n + "odd") for n in range(30)]
    page = checked_page(page_html(replace(BARE, notes=similar + different)))
    assert page.locator(".notes b").count() == 530
    assert page.locator(".notes b:visible").count() == 3 + 11
    assert page.locator("summary").all_text_contents() == ["497 more like this", "19 more notes"]


def test_the_notebook_keeps_its_own_style(chromium):
    page = chromium.new_page(offline=True)
    document = replace(sample_document(HOSTILE_NAMES[:2]), sections=())
    page.set_content(f"<h1>Notebook</h1>{notebook_html(document)}")
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(0, 0, 0)"
    assert page.locator("body > *").count() == 2
    assert page.frame_locator("iframe").locator("h1").text_content() == document.verdict.headline
    page.close()


def test_the_same_document_gives_the_same_file(tmp_path, hostile_html):
    write_page(sample_document(HOSTILE_NAMES), tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == hostile_html


def test_the_page_check_sees_each_kind_of_fault(checked_page):
    faulty = '<img class="injected" src="absent.png"><p id="a" style="width: 500px">a<p id="a">'
    faulty += f'<section><p hidden>a</p><div style="overflow: auto">{"a" * 99}</div></section>'
    with pytest.raises(AssertionError) as failure:
        checked_page(faulty)
    for fault in (
        "hidden sideways",
        "not printed",
        "request:",
        "console:",
        "injected element",
        "repeated id",
        "overflow at 390",
    ):
        assert fault in str(failure.value)
