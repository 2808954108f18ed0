"""The hardest examples, whose labels may be wrong."""

import pandas as pd

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.analysis.diagnosis import wrong_in_all
from infolens.report.document import Block, Gallery, Paragraph, Picture, Section, TextTable
from infolens.report.text import number, quantity


def examples_section(diagnosis: Diagnosis) -> Section:
    """The hardest examples, as a gallery where their previews are pictures, or else as a table."""
    previews = diagnosis.previews
    if (shown := diagnosis.shown.head(len(previews))).empty:
        return Section("Hard examples", [Paragraph(_examples_summary(diagnosis))])
    names, (labels, answers) = map(str, shown["example"]), labels_and_answers(shown)
    bits = map(number, shown["information"])
    flags = ("Probably wrong" if suspect else "Worth a look" for suspect in shown["suspect"])
    rows = list(zip(names, labels, answers, bits, flags, previews, strict=True))
    caption = (
        f"The model missed these most firmly. {option('hard_examples')} ranks "
        "every example (see “The full lists”). The further the bits lie below zero, the more "
        "firmly the input points away from the label."
    )
    gallery = [
        Picture(
            preview.picture,
            f"Labelled {label}, taken for {answer}",
            f"{flag} ({information} bits). {name}",
            photograph=True,
            sound=preview.sound,
        )
        for name, label, answer, information, flag, preview in rows
        if not isinstance(preview, str)
    ]
    listing: Block = Gallery(gallery, caption)
    if not gallery:
        header = ("row", "label", "predicted", "information (bits)", "verdict", "input")
        cells = [list(map(str, row)) for row in rows]
        listing = TextTable(header, cells, f"{caption} Rows count from 1.")
    return Section("Hard examples", [Paragraph(_examples_summary(diagnosis)), listing])


def labels_and_answers(examples: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Each example's label and its prediction as text, with several targets side by side."""
    labels, answers = (
        [", ".join(map(_cell, row)) for row in examples.filter(regex=f"^{kind}").to_numpy()]
        for kind in ("label", "predicted")
    )
    return labels, answers


def _cell(value: object) -> str:
    return quantity(value) if isinstance(value, float) else str(value)


def _examples_summary(diagnosis: Diagnosis) -> str:
    noun = "example" if diagnosis.every_example else "held-out example"
    judged, suspects = counted(len(diagnosis.examples), noun), diagnosis.suspects
    if suspects:
        summary = (
            f"Of {judged}, {suspects:,} probably {'has' if suspects == 1 else 'have'} a wrong "
            f"label, and {option('issues')} lists those. Check each before you change it, and go "
            "on in the full list for as long as wrong labels keep turning up."
        )
    elif diagnosis.shown.empty:
        summary = (
            f"Of {judged}, none has an input that points firmly away from its label. "
            f"{option('hard_examples')} lists them all, hardest first."
        )
    else:
        summary = (
            f"Of {judged}, these surprised the model most. Wrong labels would be among them, but "
            "so are hard cases and rare outcomes, and only a look can tell which is which."
        )
    source = f"The predictions come from {diagnosis.examples_model}."
    return " ".join(filter(None, [summary, wrong_in_all(diagnosis), source]))
