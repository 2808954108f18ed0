import shutil

import pytest

PHONE, PAPER, DESKTOP = 390, 718, 1280  # Paper is A4 less its margins.

FAULTS = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const ids = all("[id]").map(element => element.id);
    const links = [
        ...all("[href^='#']").map(element => element.getAttribute("href").slice(1)),
        ...all("[clip-path]").map(element => element.getAttribute("clip-path").slice(5, -1)),
    ];
    const root = document.documentElement;
    return [
        ...all("script, iframe, object, embed, form, .injected, #injected, [onerror], [onload]")
            .map(element => `injected element: ${element.outerHTML.slice(0, 80)}`),
        ...all("img").filter(image => !image.naturalWidth).map(image => `broken: ${image.alt}`),
        ...ids.filter((id, at) => ids.indexOf(id) != at).map(id => `repeated id: ${id}`),
        ...links.filter(id => !ids.includes(id)).map(id => `dangling link: ${id}`),
        ...(root.scrollWidth > root.clientWidth ? [`overflow at ${root.clientWidth} px`] : []),
        ...all("section *")
            .filter(element => element.scrollWidth > element.clientWidth + 1)
            .filter(element => getComputedStyle(element).overflowX != "visible")
            .filter(element => !element.closest(matchMedia("print").matches ? "svg" : "svg, pre"))
            .map(element => `hidden sideways at ${root.clientWidth} px: ${element.className}`),
        ...all("svg text")
            .filter(text => text.getClientRects().length && !matchMedia("print").matches)
            .filter(text => {
                const {a, b} = text.getScreenCTM();
                return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) < 10;
            })
            .map(text => `too small at ${root.clientWidth} px: ${text.textContent}`),
        ...all(matchMedia("print").matches ? "section :is(p, td, li, code, figcaption)" : "none")
            .filter(element => element.textContent && !element.checkVisibility())
            .map(element => `not printed: ${element.textContent.slice(0, 40)}`),
    ];
}"""


def check_first_screen(page):
    """The figure beside the baseline, a line a finding and the next step fit 1280 x 720."""
    assert page.locator(".bars span").all_inner_texts()[-1] == "Baseline"
    assert page.locator(".bars b").first.inner_text() in page.inner_text(".summary > div")
    assert page.locator(".finding").count() > 0
    assert page.locator("header dt").all_inner_texts() == ["What next?"]
    assert page.locator("header").bounding_box()["height"] < 720
    assert len(page.inner_text("header").split()) < 135
    check_next_step_shows(page)


def check_next_step_shows(page):
    for width, height in ((PHONE, 844), (DESKTOP, 720)):
        page.set_viewport_size({"width": width, "height": height})
        figure, step = (page.locator(part).bounding_box() for part in (".summary", ".next"))
        assert figure["y"] + figure["height"] <= step["y"] <= height - step["height"] + 1


# Playwright keeps an event loop running in this thread, which must end before Dask's tests begin.
@pytest.fixture(scope="module")
def chromium():
    """Headless Chromium; a test that asks for it skips where none is on the PATH."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("no chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def checked_page(chromium, tmp_path):
    """Open HTML text, check it on a phone, on paper and on a desktop, and return the page.

    The page must ask for no other file, log no error, hold no injected element and hide nothing
    sideways. On paper it must show all its text, folded parts included.
    """
    context = chromium.new_context(offline=True)

    def check(html):
        file = tmp_path / "checked-page.html"
        file.write_text(html, encoding="utf-8")
        page, faults = context.new_page(), []

        def on_request(request):
            if request.url != file.as_uri() and not request.url.startswith("data:"):
                faults.append(f"request: {request.url}")

        def on_console(message):
            if message.type in ("error", "warning"):
                faults.append(f"console: {message.text}")

        page.on("request", on_request)
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(f"console: {error}"))
        page.goto(file.as_uri())
        for width, medium in ((PHONE, "screen"), (PAPER, "print"), (DESKTOP, "screen")):
            page.emulate_media(media=medium)
            page.set_viewport_size({"width": width, "height": 800})
            faults += page.evaluate(FAULTS)
        assert not faults, "\n".join(faults)
        return page

    yield check
    context.close()
