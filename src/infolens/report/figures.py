"""Charts drawn by Matplotlib, for the page or for a file. pyplot and its windows stay out of it."""

import re
import warnings
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import matplotlib
import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import LogFormatter, LogFormatterMathtext

from infolens.core.errors import InputError
from infolens.core.files import PathOrText, replacing
from infolens.report.charts import INK, MUTED, PALETTE, RULE
from infolens.report.document import NARROW, Chart
from infolens.report.text import harmless

_STYLE: dict[str, Any] = (
    {
        "text.parse_math": False,  # A column may be called "$x$".
        "text.color": INK,
        "font.size": 10,
        "axes.prop_cycle": f"cycler(color={[colour[1:] for colour in PALETTE]})",
        "axes.edgecolor": "#c3ccd5",
        "axes.labelcolor": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10.5,
        "axes.titleweight": "bold",
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": RULE,
        "lines.linewidth": 1.8,
        "lines.markersize": 5,
        "lines.solid_capstyle": "round",
        "legend.frameon": False,
        "legend.fontsize": 10,
        "image.cmap": "Blues",
        "boxplot.medianprops.color": PALETTE[0],
        "boxplot.flierprops.markeredgecolor": MUTED,
        "svg.fonttype": "none",  # Text stays text, which the viewer can search.
        "svg.hashsalt": "infolens",  # The same chart gives the same bytes.
    }
    | {
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {
            "labelsize": 10,
            "color": "#55626f",
            "major.size": 0,
            "minor.size": 0,
        }.items()
    }
)
_CJK_FONTS = ("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Arial Unicode MS", "Microsoft YaHei")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def save_chart(chart: Chart, path: PathOrText) -> None:
    """Write `chart` as PNG or SVG, as the suffix of `path` says."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "svg"):
        raise InputError(f"Cannot write a plot to {path}. End its name in .png or .svg.")
    with replacing(path) as scratch:
        scratch.write_bytes(_drawn(chart, kind))


def inline_svg(chart: Chart, prefix: str) -> str:
    """`chart` as an <svg> element for a page, with `prefix` on its ids to keep them unique."""
    svg = ElementTree.fromstring(harmless(_drawn(chart, "svg").decode()))
    for element in list(svg.iter()):
        # HTML knows SVG's names without their namespaces, and a <style> would reach the page.
        element[:] = [child for child in element if _local(child.tag) not in ("metadata", "style")]
        element.tag = _local(element.tag)
        element.attrib = {
            _local(name): prefix + value if name == "id" else _relinked(name, value, prefix)
            for name, value in element.attrib.items()
        }
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "role": "img"}
    svg.set("aria-label", harmless(chart.caption))
    return ElementTree.tostring(svg, encoding="unicode")


def phone_version(chart: Chart) -> Chart | None:
    """A wide `chart` made narrow, so that its labels keep their size."""
    if chart.width <= NARROW:
        return None
    return chart.on_phone or replace(chart, width=NARROW)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _relinked(attribute: str, value: str, prefix: str) -> str:
    """An attribute's value, with `prefix` on any id that it refers to."""
    return re.sub("^#" if _local(attribute) == "href" else r"(?<=url\()#", f"#{prefix}", value)


def _drawn(chart: Chart, kind: str) -> bytes:
    fonts = ["DejaVu Sans", *(font for font in _CJK_FONTS if font in get_font_names())]
    style = _STYLE | {"font.family": [*fonts, "sans-serif"], "savefig.format": kind}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        if kind == "svg":  # The viewer's fonts draw the text.
            warnings.filterwarnings("ignore", message="Glyph .* missing from")
        layout = ConstrainedLayoutEngine()
        figure = Figure(figsize=(chart.width, chart.height), layout=layout)
        chart.draw(figure)
        _use_plain_log_ticks(figure)
        # Left to `savefig`, the layout would cost a second drawing of the whole chart.
        layout.execute(figure)
        figure.set_layout_engine(None)
        file = BytesIO()
        figure.savefig(file, dpi=160, metadata={"Date": None})
    return file.getvalue()


class _PlainLogFormatter(LogFormatter):
    """Labels the ticks that Matplotlib would, as 0.01 or 10⁻⁶, without mathematical markup."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        if x and not super().__call__(x, pos):
            return ""
        if x == 0 or 1e-3 <= abs(x) < 1e5:
            return self.fix_minus(f"{x:,g}")
        factor, exponent = (float(part) for part in f"{x:e}".split("e"))
        power = "10" + f"{exponent:g}".translate(_SUPERSCRIPTS)
        return power if factor == 1 else self.fix_minus(f"{factor:g}×{power}")


def _use_plain_log_ticks(figure: Figure) -> None:
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter(_PlainLogFormatter())
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(_PlainLogFormatter())
