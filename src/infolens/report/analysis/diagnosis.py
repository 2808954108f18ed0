"""What should be fixed, and whether more data would help, for images and tables alike."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.notes import counted
from infolens.evaluation.curves import Curve
from infolens.report.analysis.hard_examples import examples_section
from infolens.report.charts import ACCENT
from infolens.report.document import Chart, Paragraph, Section
from infolens.report.metrics import estimate_json
from infolens.report.text import interval
from infolens.targets.base import Target

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SMALL_GAIN = 0.03  # of the model's information, or of its error


def diagnosis_sections(diagnosis: Diagnosis | None, target: Target) -> list[Section]:
    """The page's sections."""
    if diagnosis is None:
        return []
    return [
        _curve_section(diagnosis),
        examples_section(diagnosis),
        _online_code_section(diagnosis, target.discrete),
    ]


def diagnosis_json(diagnosis: Diagnosis | None) -> dict[str, Any] | None:
    """The JSON's `learning_curve`."""
    if diagnosis is None:
        return None
    curve = diagnosis.curve
    points = zip(curve.sizes, curve.information, strict=True)
    return {
        "model": diagnosis.curve_model,
        "points": [{"examples": size, **estimate_json(point)} for size, point in points],
        "online_code_length": curve.online_code,
        "blind_code_length": curve.blind_code,
        "advice": more_data_advice(curve),
    }


def more_data_advice(curve: Curve) -> str:
    """A cautious sentence on whether more examples would help, with its evidence."""
    if (gain := curve.last_gain) is None:
        return f"{_would_more_help(curve)}."
    evidence = (
        f"{_would_more_help(curve)}: going from {curve.sizes[-2]:,} to {curve.sizes[-1]:,} "
        f"training examples changed the score by {gain.value:+z.2f} bits "
        f"({interval(gain.low, gain.high)})"
    )
    if gain.low <= 0:
        return f"{evidence}. A larger model may differ."
    before, after = curve.errors[-2:]
    if after < (1 - _SMALL_GAIN) * before:
        evidence += f", and removed {1 - after / before:.0%} of the model's error"
    return f"{evidence}. The next doubling may add less."


def what_to_fix(diagnosis: Diagnosis | None) -> str:
    """The answer to "What should be fixed?"."""
    if diagnosis is None:
        return "The labels could not be checked, and the notes say why."
    labels = f"None of the {len(diagnosis.examples):,} labels that were checked is clearly wrong."
    if suspects := diagnosis.suspects:
        labels = (
            f"At least {counted(suspects, 'label is', 'labels are')} probably wrong. That counts "
            "only the clearest cases, so look at all the “Hard examples” on the page."
        )
    return f"{labels} {_would_more_help(diagnosis.curve)}."


def _would_more_help(curve: Curve) -> str:
    if (gain := curve.last_gain) is None:
        return "There are too few examples to tell whether more would help"
    if gain.low <= 0:
        return "There is no clear sign that more data would help"
    if gain.value < _SMALL_GAIN * curve.information[-1].value:
        return "More data would help only a little"
    return "More data would probably help"


def _curve_section(diagnosis: Diagnosis) -> Section:
    curve = diagnosis.curve
    caption = (
        f"The learning curve of {diagnosis.curve_model}, with its 95% interval as a band. More "
        "examples would help if its last step rises by more than chance."
    )
    chart = Chart(partial(_draw_curve, curve), caption, height=2.8)
    return Section("Would more data help?", [Paragraph(more_data_advice(curve)), chart])


def _online_code_section(diagnosis: Diagnosis, discrete: bool) -> Section:
    curve = diagnosis.curve
    code = (
        f"Suppose that the {curve.sizes[-1]:,} training labels are sent in blocks, each compressed "
        "by a model that has learnt from the blocks before it. That is the online code, and the "
        "sooner a model learns, the more it saves. Here it "
        f"saves {curve.blind_code - curve.online_code:z,.0f} bits"
    )
    # The code length of a number depends on its units and precision, and only the saving does not.
    code += f" of the baseline's {curve.blind_code:,.0f}." if discrete else "."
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
