"""The representations of images, as networks from scratch and OMI rank them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

from infolens.analysis.findings import Findings
from infolens.analysis.images.details import ImageDetails
from infolens.analysis.images.models import ScratchModel
from infolens.models.base import OmiModel
from infolens.report.charts import Dot, dot_chart, label, series_style
from infolens.report.document import (
    Block,
    Chart,
    Gallery,
    Paragraph,
    Picture,
    Section,
    TextTable,
)
from infolens.report.images.ways import family_advice
from infolens.report.metrics import estimate_json
from infolens.report.text import interval, number
from infolens.representations.candidates import MAPS
from infolens.studies.ranking.comparison import Comparison, Placing, Ranking
from infolens.studies.ranking.omi.score import OMI

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MODELS: tuple[OmiModel, ...] = ("linear", "conv")
_TERMINAL_ROWS = 3


def scratch_sections(findings: Findings[ImageDetails], *, folded: bool) -> list[Section]:
    """Where a backbone wins, few will train from scratch, so all of this is then `folded`."""
    comparison = findings.details.comparison
    if not comparison.rankings:
        return []
    trained = comparison.score == "usable"
    scores = [_scores_section(findings)] if trained else []
    sections = [_gallery_section(findings.details), *scores, _omi_section(comparison)]
    if folded:
        return [replace(section, in_terminal=False, folded=True) for section in sections]
    return sections


def representations_json(comparison: Comparison) -> list[dict[str, Any]]:
    """Each family's candidates, best first."""
    return [
        {
            "name": placing.name,
            "family": family,
            "rank": rank,
            **estimate_json(placing.information),
            "tied_with": placing.tied_with,
            "omi": placing.omi.score,
            "omi_information": placing.omi.information,
            "omi_entropy": placing.omi.entropy,
        }
        for family, ranking in comparison.rankings.items()
        for rank, placing in enumerate(ranking.placings, start=1)
    ]


def _gallery_section(details: ImageDetails) -> Section:
    summaries = {name: MAPS[own].summary for name, own in details.built_in.items() if own in MAPS}
    pictures = [
        Picture(pixels, name, summaries.get(name, "")) for name, pixels in details.previews.items()
    ]
    caption = (
        "A candidate is a form in which a network could get the images. This is one image in each "
        "form, normalised and with its contrast stretched."
    )
    gallery = Gallery([Picture(details.original, "original"), *pictures], caption)
    return Section("The candidates", [gallery])


def _scores_section(findings: Findings[ImageDetails]) -> Section:
    comparison, headline, blocks = findings.details.comparison, findings.headline, list[Block]()
    for family, ranking in comparison.rankings.items():
        dots = [
            Dot(p.name, p.information.value, _ends(p), highlight=bool(_status(p, ranking)))
            for p in ranking.placings
        ]
        caption = "Bars are 95% intervals. Blue marks the best candidate and those tied with it."
        blocks += [
            Paragraph(family_advice(family, ranking)),
            dot_chart({family: dots}, "mean bits of the seeds", caption),
            _ranking_table(family, ranking, advise=findings.learnable),
        ]
    reading = (
        "A candidate is a form of the images, and a family is a kind of network. Each family was "
        "trained from scratch on each candidate. The bits are means over the seeds, on the same "
        "held-out images, so two can differ clearly although their intervals overlap."
    )
    if headline is not None and isinstance(headline.model, ScratchModel):
        reading += " The headline is no such mean, but one run less its selection bias."
    return Section("Usable information", [Paragraph(reading), *blocks], in_terminal=True)


def _ranking_table(family: str, ranking: Ranking, *, advise: bool) -> TextTable:
    header = ("rank", f"{family}: candidate", "mean bits", "95% interval", "seeds", "")
    rows = [
        (
            str(rank),
            placing.name,
            number(placing.information.value),
            interval(*_ends(placing)),
            str(placing.seeds),
            _status(placing, ranking),
        )
        for rank, placing in enumerate(ranking.placings, start=1)
    ]
    if not advise:
        return TextTable(header, rows, terminal_rows=_TERMINAL_ROWS)
    advised = [p.name for p in ranking.placings].index(ranking.recommended)
    caption = f"The advice is {ranking.recommended}, for {family} networks trained from scratch."
    return TextTable(header, rows, caption, highlight=[advised], terminal_rows=_TERMINAL_ROWS)


def _ends(placing: Placing) -> tuple[float, float]:
    return placing.information.low, placing.information.high


def _status(placing: Placing, ranking: Ranking) -> str:
    if placing is ranking.best:
        return "best"
    return "tied with the best" if ranking.best.name in placing.tied_with else ""


def _omi_section(comparison: Comparison) -> Section:
    def cells(omi: OMI | None) -> list[str]:
        if omi is None:
            return [number(None)] * 3
        return [number(omi.entropy, 1), number(omi.information), number(omi.score, 4)]

    header = ["candidate", "H(x)", "MI", "OMI", "conv H(x)", "conv MI", "conv OMI"]
    rows = [
        [name, *(cell for model in _MODELS for cell in cells(omis.get(model)))]
        for name, omis in comparison.omis.items()
    ]
    caption = (
        "H(x) is how many bits the images hold, and MI is how many they share with the label, both "
        "by a Gaussian model. OMI is MI / H(x): the higher, the easier a candidate should be to "
        "learn from. The conv columns look at small patches, as a convolutional network does, "
        "and they rank the candidates for the families conv and resnet."
    )
    spectra = {name: omis["linear"] for name, omis in comparison.omis.items()}
    chart = Chart(
        partial(_draw_spectra, spectra),
        "The covariance eigenvalues behind the linear H(x). Candidates that are rotations of each "
        "other, as rgb and dct are, share one spectrum, so their lines lie on top of each other.",
        height=3.8,
    )
    blocks: list[Block] = [TextTable(header, rows, caption, terminal_rows=len(rows)), chart]
    ranks = comparison.score == "omi"
    return Section("Observed mutual information", blocks, in_terminal=ranks, folded=not ranks)


def _draw_spectra(spectra: Mapping[str, OMI], figure: Figure) -> None:
    axes = figure.subplots()
    dashes = cycle(("-", "--", ":"))
    for position, (name, omi) in enumerate(spectra.items()):
        ranks = range(1, len(omi.eigenvalues) + 1)
        colour = series_style(position)["color"]
        axes.plot(ranks, omi.eigenvalues, next(dashes), color=colour, label=label(name, 16))
    if any(len(omi.eigenvalues) for omi in spectra.values()):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    axes.set(xlabel="component", ylabel="eigenvalue")
    figure.legend(loc="outside lower center", ncols=max(2, int(figure.get_figwidth() / 1.4)))
