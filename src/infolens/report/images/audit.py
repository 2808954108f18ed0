"""The evidence for an image audit's warnings: copies side by side, and maps of fixed marks."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from infolens.analysis.checks.copies import where_listed
from infolens.analysis.checks.images.audit import MARKS_SHOWN, Exhibit, ImageEvidence
from infolens.analysis.checks.images.copies import Copy
from infolens.analysis.checks.images.marks import Mark
from infolens.core.notes import counted
from infolens.report.document import NARROW, Block, Chart, Gallery, Paragraph, Picture, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def audit_sections(evidence: ImageEvidence) -> list[Section]:
    """A section for marks and one for copies, where there are any."""
    sections = []
    if evidence.marks:
        blocks = [block for mark in evidence.marks for block in _mark_blocks(*mark)]
        if len(evidence.marks) == MARKS_SHOWN:
            blocks.append(Paragraph("These are the clearest marks. The warnings name them all."))
        sections.append(Section("Fixed marks", blocks))
    if evidence.pairs:
        pairs = [_side_by_side(*pair) for pair in evidence.pairs]
        sections.append(Section("Copies", [_copies_introduction(evidence), *pairs]))
    return sections


def _mark_blocks(mark: Mark, example: Exhibit) -> list[Block]:
    subject = mark.telling.subject
    caption = f"What each pixel alone tells about whether an image belongs to {subject!r}."
    if mark.anchored:
        caption += (
            " The images differ in shape, so the map joins nine patches of them: the corners, the "
            "middles of the sides, and the centre."
        )
    picture = Picture(
        example.picture, example.file, "an image that shows it clearly", photograph=True
    )
    return [
        Paragraph(f"Images of {subject!r} have {mark.what}."),
        Chart(partial(_draw_map, mark), caption, width=NARROW),
        Gallery([picture]),
    ]


def _draw_map(mark: Mark, figure: Figure) -> None:
    axes = figure.subplots()
    image = axes.imshow(mark.bits, cmap="Blues", vmin=0, interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    figure.colorbar(image, label="bits", shrink=0.8)


def _copies_introduction(evidence: ImageEvidence) -> Paragraph:
    found = counted(evidence.copies, "copy was", "copies were")
    text = f"{found} found. Each pair shows an original and then its copy, as the files hold them."
    if len(evidence.pairs) < evidence.copies:
        text += f" These are {len(evidence.pairs)} of the pairs. {where_listed()}"
    return Paragraph(text)


def _side_by_side(copy: Copy, original: Exhibit, repeat: Exhibit) -> Gallery:
    label = f"{'but ' if copy.conflicts else ''}labelled {copy.label}"
    details = f"the original, labelled {copy.original_label}", f"a copy ({copy.how}), {label}"
    return Gallery(
        [
            Picture(exhibit.picture, exhibit.file, detail, photograph=True)
            for exhibit, detail in zip((original, repeat), details, strict=True)
        ]
    )
