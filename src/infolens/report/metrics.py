"""How good a model is in the user's own metric, for images and tables alike."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from infolens.core.notes import joined
from infolens.core.options import option
from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric
from infolens.report.document import Block, KeyFigure, TextTable
from infolens.report.text import number, quantity, shortened
from infolens.targets.amounts import Amounts
from infolens.targets.base import Target

TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "auc": "AUC",
    "average_precision": "average precision",
    "f1": "F1",
    "log_loss": "log loss",
    "deviance": "Tweedie deviance",
    "mae": "mean absolute error",
    "rmse": "root mean squared error",
    "r2": "R²",
}

_MEANINGS = {
    "accuracy": "The share of right answers.",
    "balanced_accuracy": "The share of each class that is recognised, averaged over the classes.",
    "auc": "The chance that an example of a class scores higher for it than another example does.",
    "average_precision": "How pure the top of the ranking is, for the rarer class or each label.",
    "f1": "The harmonic mean of precision and recall, for the rarer of two classes or on average.",
    "log_loss": "How improbable the model finds the true labels, in nats. Lower is better. The "
    "bits are its gain on the baseline, less small corrections.",
    "deviance": "An error for skewed amounts that rewards the right mean. Lower is better.",
    "mae": "The average size of an error, in the target's units.",
    "rmse": "Like the mean absolute error, but large errors count for more.",
    "r2": "The share of the target's variance that is explained.",
}
_GUESSES = {
    "accuracy": "names the commonest class",
    "f1": "flags every example as positive",
    "macro_f1": "names each class as often as it occurs",
    "mae": "predicts the median",
    "rmse": "predicts the mean",
}
_WIDE = 0.6

_LESS_KNOWN = {
    "auc": " AUC is the chance that a true case scores higher than a false one, so 1 is perfect.",
    "r2": " R² is the share of the target's variance that is explained, so 1 is perfect.",
}
_MOST_CONFUSION_CLASSES = 12
_CONFUSIONS_SHOWN = 12
_CLASSES_SHOWN = 30


def metric_text(name: str, value: float) -> str:
    """A metric's value in its usual form: "94.2%", "0.873" or "31.62"."""
    if name.endswith("accuracy"):
        return f"{value:.2%}" if 0.99 < value < 0.99995 else f"{value:.1%}"
    if name in ("mae", "rmse", "deviance"):  # Trailing zeros stay, so that the digits line up.
        return f"{value:#.4g}" if 0 < abs(value) < 999 else quantity(value)
    return f"{value:z.3f}"


def metric_span(name: str, metric: Metric) -> str:
    """Its interval: "93.0% to 95.1%"."""
    return " to ".join(metric_text(name, end) for end in metric.interval)


def metric_phrase(name: str, metric: Metric) -> str:
    """For a sentence: "an accuracy of 94.2%"."""
    return f"{with_article(name)} of {metric_text(name, metric.value)}"


def with_article(name: str) -> str:
    """A metric's title in a sentence: "an accuracy"."""
    return f"{'an' if TITLES[name][0] in 'aAFR' else 'a'} {TITLES[name]}"


def against_blind(name: str, metric: Metric, *, defining: bool = True) -> str:
    """The sentences that follow a `metric_phrase`."""
    return (
        f"The 95% interval is {metric_span(name, metric)}, and the baseline, which ignores the "
        f"input, gets {metric_text(name, metric.blind)}.{_LESS_KNOWN.get(name, '') * defining}"
    )


def leaves_doubt(metric: Metric) -> bool:
    """Whether the interval is wide beside the model's lead over the baseline."""
    low, high = metric.interval
    return high - low > _WIDE * abs(metric.value - metric.blind)


def what_bits_mean(target: Target, bits: float, decimals: int = 2) -> str:
    """What a bit is, and what so many of them amount to for this `target`."""
    bit, learnt = nats_per("bits"), number(bits, decimals)
    share = f"{target.share(bits * bit):.0%}"
    if target.discrete:
        return (
            "A bit is the information in one fair yes-or-no answer. The baseline lacks "
            f"{number(target.entropy() / bit, decimals)} bits about each label, and the model "
            f"supplies {learnt} of them, or {share}."
        )
    if isinstance(target, Amounts):
        return (
            f"A bit is the information in one fair yes-or-no answer. The model's {learnt} bits "
            f"make each true amount {2**bits:,.2f} times as likely as the baseline finds it."
        )
    return (
        "A bit is the information in one fair yes-or-no answer, and each bit about halves the "
        f"error of a number. The model supplies {learnt} bits."
    )


def leading(metrics: Mapping[str, Metric]) -> tuple[str, Metric]:
    """The metric that suits the task best, which a target always gives first."""
    return next(iter(metrics.items()))


def metric_figure(metrics: Mapping[str, Metric]) -> KeyFigure:
    """The leading metric as a headline number."""
    name, metric = leading(metrics)
    detail = f"95% interval {metric_span(name, metric)}; baseline {metric_text(name, metric.blind)}"
    return KeyFigure(f"Held-out {TITLES[name]}", metric_text(name, metric.value), detail)


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    """The keys `information` and `interval`."""
    return {"information": estimate.value, "interval": [estimate.low, estimate.high]}


def metrics_json(metrics: Mapping[str, Metric]) -> dict[str, Any]:
    """Each metric's `value`, `interval` and `blind`."""
    return {name: asdict(metric) for name, metric in metrics.items()}


def confusion_json(held_out: HeldOut) -> dict[str, Any] | None:
    """The `classes`, and `counts` with a row for each label and a column for each prediction."""
    if (counts := held_out.target.confusion(held_out.decisions)) is None:
        return None
    return {
        "classes": held_out.target.classes,
        "counts": counts.tolist(),
        "threshold": held_out.threshold,
    }


def metric_blocks(held_out: HeldOut, metrics: Mapping[str, Metric]) -> list[Block]:
    """The table of a model's `metrics` and, for classes, how it does on each."""
    rows = [
        (
            TITLES[name],
            metric_text(name, metric.value),
            metric_span(name, metric),
            metric_text(name, metric.blind),
            _MEANINGS[name],
        )
        for name, metric in metrics.items()
    ]
    header = ("metric", "held out", "95% interval", "baseline", "what it means")
    return [
        TextTable(header, rows, _baselines(held_out.target, metrics), highlight=[0]),
        *_confusion_tables(held_out, metrics),
        *_class_tables(held_out),
    ]


def _baselines(target: Target, metrics: Mapping[str, Metric]) -> str:
    """Each metric has the baseline that suits it, so theirs are not the scores of one guess."""
    is_binary = target.classes is None or target.outputs == 2
    guesses = _GUESSES | {"f1": _GUESSES["f1" if is_binary else "macro_f1"]}
    told = [f"for {TITLES[name]} it {guesses[name]}" for name in metrics if name in guesses]
    if not told:
        return ""
    text = f"Each metric has its own baseline, which ignores the input: {joined(told)}."
    f1 = metrics.get("f1")
    if f1 is not None and f1.value < f1.blind and is_binary and leading(metrics)[0] != "f1":
        text += (
            " That can beat a threshold that was not chosen for F1. "
            f"{option('metric', 'f1')} chooses one."
        )
    return text


def _bias_in_examples(held_out: HeldOut, metrics: Mapping[str, Metric]) -> int:
    return round(
        len(held_out.rows) * (held_out.metrics["accuracy"].value - metrics["accuracy"].value)
    )


def _class_tables(held_out: HeldOut) -> list[TextTable]:
    if (classes := held_out.difficulty("bits")) is None:
        return []
    rows = [
        (
            row.label,
            f"{row.examples:,}",
            number(row.information),
            metric_text("accuracy", row.accuracy),
        )
        for row in classes.head(_CLASSES_SHOWN).itertuples()
    ]
    caption = "The classes, from the one about which the model learns least."
    if held_out.threshold is not None:
        caption += " Recall is at the threshold of the confusion matrix."
    if len(classes) > _CLASSES_SHOWN:
        caption += f" These are the first {_CLASSES_SHOWN}; the JSON result lists them all."
    return [TextTable(("class", "examples", "bits", "recall"), rows, caption)]


def _confusion_tables(held_out: HeldOut, metrics: Mapping[str, Metric]) -> list[TextTable]:
    counts, classes = held_out.target.confusion(held_out.decisions), held_out.target.classes
    if counts is None or classes is None:
        return []
    if len(classes) <= _MOST_CONFUSION_CLASSES:
        rows = [(name, *(f"{n:,}" for n in row)) for name, row in zip(classes, counts, strict=True)]
        header = ("label", *(f"→ {shortened(name, 16)}" for name in classes))
        caption = "The confusion matrix: each row counts what one label's examples were taken for."
        if held_out.threshold is not None:
            right = metric_text("accuracy", counts.trace() / counts.sum())
            caption += (
                f" It flags the rarer class from a probability of {quantity(held_out.threshold)}, "
                f"which has the best F1 and gets {right} of the examples right. The metrics above "
                "use 0.5, which misses most of that class."
            )
        elif bias := _bias_in_examples(held_out, metrics):
            caption += (
                f" They are as counted. To allow for selection bias, the accuracy above counts "
                f"{bias:,} fewer as right."
            )
        if TextTable(header, rows).wide:  # Zeros would hide the few confusions, and fill a phone.
            rows = [(name, *(n * (n != "0") for n in row)) for name, *row in rows]
        return [TextTable(header, rows, caption)]
    mistakes = counts - np.diag(counts.diagonal())
    order = np.argsort(-mistakes, axis=None, kind="stable")[:_CONFUSIONS_SHOWN]
    pairs = zip(*np.unravel_index(order, mistakes.shape), strict=True)
    rows = [(classes[a], classes[b], f"{mistakes[a, b]:,}") for a, b in pairs if mistakes[a, b]]
    caption = "The commonest confusions. The JSON result holds the whole confusion matrix."
    return [TextTable(("label", "taken for", "examples"), rows, caption)] if rows else []
