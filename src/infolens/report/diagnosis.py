"""The learning curve, hard examples and hard classes, for images and tables alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.arrays import Array
from infolens.core.notes import counted
from infolens.core.options import option
from infolens.report.charts import ACCENT
from infolens.report.document import Block, Chart, Gallery, Paragraph, Picture, Section, TextTable
from infolens.report.text import interval, number
from infolens.scoring.curves import Curve

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_EXAMPLES_SHOWN = 12
_CLASSES_SHOWN = 30
_SMALL_GAIN = 0.03  # of the information that the model has


def diagnosis_sections(
    diagnosis: Diagnosis | None, pictures: Sequence[Array] = ()
) -> list[Section]:
    """The page's sections. `pictures` are those of the hardest examples, if they are images."""
    if diagnosis is None:
        return []
    return [
        _curve_section(diagnosis),
        _examples_section(diagnosis, pictures),
        _online_code_section(diagnosis),
    ]


def diagnosis_json(diagnosis: Diagnosis | None) -> dict[str, Any]:
    """The keys that a diagnosis adds to an analysis's JSON."""
    if diagnosis is None:
        return {"learning_curve": None, "class_difficulty": None}
    curve, classes = diagnosis.curve, diagnosis.classes
    points = [
        {"examples": size, "information": point.value, "interval": [point.low, point.high]}
        for size, point in zip(curve.sizes, curve.information, strict=True)
    ]
    return {
        "learning_curve": {
            "model": diagnosis.model,
            "points": points,
            "online_code_length": curve.online_code,
            "blind_code_length": curve.blind_code,
            "advice": more_data_advice(curve),
        },
        "class_difficulty": None if classes is None else classes.to_dict("records"),
    }


def more_data_advice(curve: Curve) -> str:
    """A cautious sentence on whether more examples would help."""
    gain = curve.last_gain
    if gain is None:
        return "There are too few examples to tell whether more would help."
    step = (
        f"going from {curve.sizes[-2]:,} to {curve.sizes[-1]:,} training examples changed the "
        f"score by {gain.value:+z.2f} bits ({interval(gain.low, gain.high)})"
    )
    if gain.low > 0 and gain.value < _SMALL_GAIN * curve.information[-1].value:
        return f"More data would help only a little: {step}."
    if gain.low > 0:
        return f"More data would probably help: {step}. The next doubling may add less."
    return f"There is no clear sign that more data would help: {step}. A larger model may differ."


def suspects_advice(diagnosis: Diagnosis) -> list[str]:
    """A sentence for the verdict, if any label is suspect."""
    if not (suspects := int(diagnosis.examples["suspect"].sum())):
        return []
    labels = counted(suspects, "label")
    return [
        f"Check {labels} that {'is' if suspects == 1 else 'are'} probably wrong, which "
        f"{option('issues')} writes to a file. The page's other hard examples may hold more."
    ]


def labels_and_answers(
    examples: pd.DataFrame, spell: Callable[[object], str]
) -> tuple[list[str], list[str]]:
    """Each example's label and its prediction as text, with several targets side by side."""
    labels, answers = (
        [", ".join(map(spell, row)) for row in examples.filter(regex=f"^{kind}").to_numpy()]
        for kind in ("label", "predicted")
    )
    return labels, answers


def _curve_section(diagnosis: Diagnosis) -> Section:
    curve = diagnosis.curve
    caption = f"From {diagnosis.model}, with 95% intervals for the held-out sample."
    chart = Chart(partial(_draw_curve, curve), caption, height=2.8)
    return Section("Would more data help?", [Paragraph(more_data_advice(curve)), chart])


def _online_code_section(diagnosis: Diagnosis) -> Section:
    curve = diagnosis.curve
    code = (
        f"The online code sends the {curve.sizes[-1]:,} training labels in blocks, and learns from "
        f"each block. It saves {curve.blind_code - curve.online_code:z,.0f} bits"
    )
    # The code length of a number depends on its units and precision, and only the saving does not.
    code += "." if diagnosis.classes is None else f" of the {curve.blind_code:,.0f} needed blind."
    return Section("The online code", [Paragraph(code)], folded=True)


def _draw_curve(curve: Curve, figure: Figure) -> None:
    axes = figure.subplots()
    lows, highs = ([getattr(p, end) for p in curve.information] for end in ("low", "high"))
    axes.fill_between(curve.sizes, lows, highs, color=ACCENT, alpha=0.15, linewidth=0)
    axes.plot(curve.sizes, [point.value for point in curve.information], "o-", color=ACCENT)
    axes.set_xscale("log")
    axes.set_xticks(curve.sizes, [f"{size:,}" for size in curve.sizes])
    axes.minorticks_off()
    axes.set(xlabel="training examples", ylabel="usable information (bits)", ylim=(0, None))


def _examples_section(diagnosis: Diagnosis, pictures: Sequence[Array]) -> Section:
    examples = diagnosis.examples
    judged = counted(len(examples), "example" if diagnosis.every_row else "held-out example")
    suspects = int(examples["suspect"].sum())
    summary = (
        f"Of {judged}, none is clearly mislabelled. If a label is wrong, it is most likely "
        "among the first of these."
    )
    if suspects:
        summary = (
            f"Of {judged}, {suspects:,} probably {'has' if suspects == 1 else 'have'} a wrong "
            f"label, and {option('issues')} writes those to a file. Only clear cases count, so "
            "look at the other examples here too, until their labels are right."
        )
    summary += " Information below zero means that the input points away from the label."
    if not diagnosis.every_row:
        summary += f" With {option('hard_examples')}, every example is judged out of fold."
    shown = examples.head(len(pictures) or _EXAMPLES_SHOWN)
    labels, answers = labels_and_answers(shown, _value)
    rows = [
        (str(name), label, answer, number(bits), "Probably wrong." if suspect else "")
        for name, label, answer, bits, suspect in zip(
            shown["example"], labels, answers, shown["information"], shown["suspect"], strict=True
        )
    ]
    blocks: list[Block] = [Paragraph(summary)]
    caption = f"The {len(shown)} hardest examples. {option('hard_examples')} lists them all."
    if pictures:
        gallery = [
            Picture(
                pixels,
                f"{label}, taken for {answer}",
                f"{name}: {bits} bits. {flag}".strip(),
                photograph=True,
            )
            for pixels, (name, label, answer, bits, flag) in zip(pictures, rows, strict=True)
        ]
        blocks.append(Gallery(gallery, caption))
    else:
        header = ("row", "label", "predicted", "information (bits)", "")
        blocks.append(TextTable(header, rows, f"{caption} Rows count from 1."))
    return Section("Hard examples", [*blocks, *_class_table(diagnosis)])


def _class_table(diagnosis: Diagnosis) -> list[TextTable]:
    if diagnosis.classes is None:
        return []
    rows = [
        (row.label, f"{row.examples:,}", number(row.information), f"{row.accuracy:.0%}")
        for row in diagnosis.classes.head(_CLASSES_SHOWN).itertuples()
    ]
    caption = "Each class's difficulty, hardest first."
    if len(diagnosis.classes) > _CLASSES_SHOWN:
        caption = f"The {_CLASSES_SHOWN} hardest classes. The JSON result lists them all."
    return [TextTable(("class", "examples", "information (bits)", "right"), rows, caption)]


def _value(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return number(cell, 0) if abs(cell) >= 100 else f"{cell:.3g}"
