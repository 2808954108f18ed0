"""A document with every kind of block, in which one name stands wherever a user's name can."""

import numpy as np

from infolens.core.notes import Note
from infolens.report.charts import Dot, dot_chart, label
from infolens.report.document import (
    Chart,
    Code,
    Document,
    Gallery,
    KeyFigure,
    Paragraph,
    Picture,
    Section,
    TextTable,
    Verdict,
)

# What people's columns, classes and files can be called. The pages' checks look for "injected".
HOSTILE_NAMES = (
    "<script>document.write('<b class=injected>')</script>",
    "\"><img class=injected src=x>'</svg></title></pre>",
    "$x$ and $\\frac{$",
    "[bold red]a[/] [/b] :smile: {{ 7 * 7 }}",
    "_private",
    "=1+1",
    "\x1b[2J\x00\r\u202eup\udcff",
    "売上高と営業利益の前年同期比" * 4,
    "long" * 80,
)


def sample_document(names):
    name = " ".join(names)
    ramp = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
    dots = [Dot(each, row, (row - 0.5, row + 1), row == 0) for row, each in enumerate(names)]

    def spectra(figure):
        axes = figure.subplots()
        for power, each in enumerate(names, start=1):
            axes.semilogy([1, 2, 3], [1, 0.1**power, 1e-9], label=label(each))
        axes.legend()

    table = TextTable([name, "bits"], [[each, "1.25"] for each in names], name, highlight=[0])
    wide = TextTable([f"column {n}" for n in range(7)], [["12,345.67"] * 7])
    pictures = [Picture(pixels, name, name) for pixels in (ramp, ramp[..., :1], ramp[..., 0])]
    return Document(
        title=name,
        subtitle=name,
        verdict=Verdict(f"Use {name}.", [f"{name} carries the most."]),
        figures=[KeyFigure(name, name, name)],
        sections=[
            Section("Scores", [table, dot_chart({name: dots}, "bits", name)], in_terminal=True),
            Section("Spectra", [Paragraph(name), Chart(spectra, name), Gallery(pictures, name)]),
            Section("Method", [Paragraph(name), wide], folded=True),
            Section(name, [Paragraph(name), Code(f"load({name})", name)], in_terminal=True),
        ],
        notes=[Note(each, each, f"skipped {each}") for each in names],
    )
