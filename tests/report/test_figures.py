from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.figure import Figure
from PIL import Image

from infolens import InputError
from infolens.report.charts import ACCENT, MUTED, Dot, dot_chart, series_style
from infolens.report.document import NARROW, Chart
from infolens.report.figures import inline_svg, phone_version, save_chart

DOTS = [Dot("rgb", 1.0, (0.5, 1.25), highlight=True), Dot("dct", 0.25), Dot("prec", float("nan"))]


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("text")]


def test_dots_stand_at_their_values_from_the_top_down():
    figure = Figure()
    dot_chart({"dense": DOTS[:2], "conv": []}, "bits", "Scores").draw(figure)
    dense, conv = figure.axes
    assert [(line.get_xydata().tolist(), line.get_color()) for line in dense.lines] == [
        ([[0.5, 0], [1.25, 0]], ACCENT),
        ([[1.0, 0]], ACCENT),
        ([[0.25, 1]], MUTED),
    ]
    assert dense.yaxis_inverted()
    assert [tick.get_text() for tick in dense.get_yticklabels()] == ["rgb", "dct"]
    assert conv.get_xlabel() == "bits"


@pytest.mark.parametrize(
    ("limits", "expected"), [((1e-5, 1), {"10⁻⁵", "0.001", "1"}), ((2e6, 5e6), {"3×10⁶"})]
)
def test_logarithmic_ticks_are_plain_text(limits, expected):
    chart = Chart(lambda figure: figure.subplots().semilogy(limits), "Spectrum")
    ticks = texts(inline_svg(chart, "a-"))
    assert expected <= set(ticks)
    assert not any("$" in tick for tick in ticks)


def test_a_name_that_looks_like_an_id_is_not_rewritten():
    name = 'id="a" url(#a) href="#a"'
    assert name in texts(inline_svg(dot_chart({"": [Dot(name, 1)]}, "bits", ""), "a-"))


def test_charts_and_the_users_matplotlib_settings_leave_each_other_alone():
    chart = dot_chart({"": DOTS}, "bits", "Scores")
    usual = inline_svg(chart, "a-")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        assert inline_svg(chart, "a-") == usual
        assert matplotlib.rcParams["text.usetex"]
        assert matplotlib.rcParams["text.parse_math"]


def test_panels_abreast_are_not_squeezed_onto_a_phone():
    assert phone_version(Chart(lambda figure: figure.subplots(2, 1), "")).width == NARROW
    stacked = Chart(lambda figure: figure.subplots(2, 1), "", NARROW)
    assert (
        phone_version(Chart(lambda figure: figure.subplots(1, 2), "", on_phone=stacked)) is stacked
    )


def test_the_suffix_chooses_the_format(tmp_path):
    chart = dot_chart({"": DOTS}, "bits", "Scores")
    save_chart(chart, tmp_path / "plot.PNG")
    save_chart(chart, tmp_path / "plot.svg")
    with pytest.raises(InputError, match=r"\.png or \.svg"):
        save_chart(chart, tmp_path / "plot.doc")
    with Image.open(tmp_path / "plot.PNG") as image:
        assert image.format == "PNG"
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
    assert len(list(tmp_path.iterdir())) == 2


def test_forty_two_series_all_look_different():
    assert len({tuple(series_style(position).values()) for position in range(42)}) == 42
