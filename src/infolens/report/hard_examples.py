"""The hardest examples and classes, for images and tables alike."""

from collections.abc import Sequence

import pandas as pd

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.arrays import Array
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.document import Block, Gallery, Paragraph, Picture, Section, TextTable
from infolens.report.text import number, quantity

_EXAMPLES_SHOWN = 12
_CLASSES_SHOWN = 30


def examples_section(diagnosis: Diagnosis, pictures: Sequence[Array]) -> Section:
    """A table of the hardest examples or, where there are `pictures` of them, a gallery."""
    shown = diagnosis.examples.head(len(pictures) or _EXAMPLES_SHOWN)
    names, (labels, answers) = map(str, shown["example"]), labels_and_answers(shown)
    bits = map(number, shown["information"])
    flags = ("Probably wrong" if suspect else "Worth a look" for suspect in shown["suspect"])
    rows = list(zip(names, labels, answers, bits, flags, strict=True))
    caption = (
        f"These are the {len(shown)} hardest examples, and {option('hard_examples')} ranks every "
        "one (see “The full lists”). The further the bits lie below zero, the more "
        "firmly the input points away from the label."
    )
    listing: Block = TextTable(
        ("row", "label", "predicted", "information (bits)", "verdict"),
        rows,
        f"{caption} Rows count from 1.",
    )
    if pictures:
        gallery = [
            Picture(
                pixels,
                f"Labelled {label}, taken for {answer}",
                f"{flag} ({information} bits). {name}",
                photograph=True,
            )
            for pixels, (name, label, answer, information, flag) in zip(pictures, rows, strict=True)
        ]
        listing = Gallery(gallery, caption)
    blocks = [Paragraph(_examples_summary(diagnosis)), listing, *_class_table(diagnosis)]
    return Section("Hard examples", blocks)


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
    noun = "example" if diagnosis.every_row else "held-out example"
    judged, suspects = counted(len(diagnosis.examples), noun), diagnosis.suspects
    summary = (
        f"Of {judged}, none is clearly mislabelled. These are the ones whose labels surprised the "
        "model most. If any label is wrong, it is most likely among them."
    )
    if suspects:
        summary = (
            f"Of {judged}, {suspects:,} probably {'has' if suspects == 1 else 'have'} a wrong "
            f"label, and {option('issues')} lists those. That count is cautious: the next hardest "
            "examples are often mislabelled too. Look at all of these, and go on in the full "
            "list for as long as wrong labels keep turning up."
        )
    if not diagnosis.every_row:
        summary += f" With {option('hard_examples')}, the training examples are judged too."
    return summary


def _class_table(diagnosis: Diagnosis) -> list[TextTable]:
    if diagnosis.classes is None:
        return []
    rows = [
        (row.label, f"{row.examples:,}", number(row.information), f"{row.accuracy:.0%}")
        for row in diagnosis.classes.head(_CLASSES_SHOWN).itertuples()
    ]
    caption = (
        "The classes in order of the bits that are learnt about them. These figures cover all "
        f"{len(diagnosis.examples):,} examples that were judged here. The confusion matrix can "
        "rest on other examples or on another model, and then differs a little."
    )
    if len(diagnosis.classes) > _CLASSES_SHOWN:
        caption += f" These are the first {_CLASSES_SHOWN}; the JSON result lists them all."
    return [TextTable(("class", "examples", "information (bits)", "right"), rows, caption)]
