"""A document as one self-contained HTML page: nothing is fetched from elsewhere."""

from __future__ import annotations

import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.metadata import version
from io import BytesIO
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from infolens.core.files import PathOrText, write_text
from infolens.core.notes import counted
from infolens.core.options import has_posix_shell
from infolens.report.document import NARROW, Chart, Document, Picture
from infolens.report.text import harmless, similar_notes

# These are all the code that the page may run. Its security policy names them by their hashes.
_HANDLERS = {
    "copy": "getSelection().selectAllChildren(this.nextElementSibling);"
    "if (document.execCommand('copy')) this.textContent = 'Copied'",
    "jump": "this.parentElement.open = false;"
    "document.querySelector(`${event.target.hash} > .folded`)?.setAttribute('open', '')",
    "print": "for (const part of document.querySelectorAll('section details, details.finding'))"
    " part.open = true",
}
_TO_TYPE = re.compile(
    r"(?<![^ (])(?:(--[a-z][a-z-]{1,16}|infolens (?:analyze|select)|il\.analyze)\b|`([a-z_]+)`)"
)
_SHELL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+ *""")
_PAPER_COLUMNS = 84


def page_html(document: Document) -> str:
    """The whole page."""
    from infolens.report.figures import inline_svg, phone_version  # These load Matplotlib.

    chart_numbers = count(1)

    def svg(chart: Chart) -> Markup:
        return Markup(inline_svg(chart, prefix=f"chart{next(chart_numbers)}-"))

    templates = Environment(
        loader=PackageLoader("infolens.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(prose=_prose, code=_code, printed_rows=_printed_rows)
    templates.globals.update(
        svg=svg,
        phone_version=phone_version,
        NARROW=NARROW,
        handlers=_HANDLERS,
        allowed=" ".join(map(_policy_hash, _HANDLERS.values())),
        image_uri=_image_uri,
        sound_uri=lambda sound: f"data:audio/mpeg;base64,{b64encode(sound).decode()}",
        counted=counted,
        longest_word=lambda text: max(map(len, text.split()), default=0),
        kind=lambda block: type(block).__name__,
    )
    html = templates.get_template("page.html").render(
        document=document, note_groups=similar_notes(document.notes), version=version("infolens")
    )
    return harmless(html)


def write_page(document: Document, path: PathOrText) -> None:
    """Write the page to `path`, whole or not at all."""
    write_text(page_html(document), path)


def notebook_html(document: Document) -> str:
    """The page for `_repr_html_`, in a frame so that it and the notebook keep their own styles."""
    # In a srcdoc, "#section" would otherwise be a link to the notebook's own address.
    html = page_html(document).replace("<head>", '<head><base href="about:srcdoc">', 1)
    return (
        f'<iframe srcdoc="{escape(html)}" title="{escape(harmless(document.title))}" '
        'sandbox="allow-scripts" '
        'style="box-sizing: border-box; width: 100%; height: 46rem; resize: vertical; '
        'border: 1px solid #e3e8ed; border-radius: 8px"></iframe>'
    )


def _prose(text: str) -> Markup:
    """Escaped `text` whose options and commands look like code, and stay on one line."""
    return Markup(_TO_TYPE.sub(r"<kbd>\1\2</kbd>", escape(text)))


def _code(text: str) -> Markup:
    """The same for lines to paste, in which every character has to stay."""
    return Markup(_TO_TYPE.sub(r"<kbd>\g<0></kbd>", escape(text)))


def _printed_rows(line: str) -> list[str]:
    """The pieces of a long command that paper joins with backslashes, so that it can be pasted."""
    if not line.startswith("infolens ") or not has_posix_shell():
        return [line]
    rows = [""]
    for word in _SHELL_WORD.findall(line):
        if len(rows[-1] + word) > _PAPER_COLUMNS:
            rows.append("")
        rows[-1] += word
    return rows


def _policy_hash(code: str) -> str:
    return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"


def _image_uri(picture: Picture) -> str:
    """Large photographs become JPEGs, which keeps the page small enough to send to a colleague."""
    from PIL import Image

    pixels, file = picture.pixels, BytesIO()
    kind = "jpeg" if picture.photograph and min(pixels.shape[:2]) > 100 else "png"
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    image.save(file, kind, quality=90)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"
