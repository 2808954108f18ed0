"""Classes that are one label in several spellings, as after joining two files."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from infolens.core.findings import Audit, DataWarning
from infolens.evaluation.engine import HeldOut
from infolens.targets.base import Target
from infolens.targets.classes import Classes
from infolens.targets.metrics import Measurement

_LONGEST_SYMBOL = 2
_SETS_SHOWN = 5


def with_spellings(audit: Audit, target: Target, best: HeldOut | None) -> Audit:
    """The `audit`, led by a warning if classes differ only in case, spaces or a final full stop."""
    spellings = defaultdict(list)
    for code, label in enumerate(target.classes or ()):
        spellings[_plain(label)].append(code)
    if not (split := [codes for codes in spellings.values() if len(codes) > 1]):
        return audit
    assert target.classes is not None
    sets = [[target.classes[code] for code in codes] for codes in split]
    shown = "; ".join(" and ".join(map(repr, labels)) for labels in sets[:_SETS_SHOWN])
    message = f"Some classes differ only in spelling, and were evaluated as distinct: {shown}."
    if best is not None and "auc" in (merged := _merged_metrics(best, spellings)):
        accuracy, auc = merged["accuracy"].value, merged["auc"].value
        message += f" Merged, the accuracy is {accuracy:.1%} and the AUC {auc:.3f}."
    remedy = "Give each class one spelling, and run the analysis again."
    subjects = tuple(label for labels in sets for label in labels)
    # A spelling that changes along the rows looks like drift.
    others = [warning for warning in audit.warnings if warning.kind != "drift"]
    return replace(
        audit,
        warnings=[DataWarning("label-spellings", message, subjects, remedy), *others],
        questions=[q for q in audit.questions if q.kind not in ("time", "groups")],
    )


def _plain(label: str) -> str:
    """In symbols, such as the letters a and A or the genotypes Aa and aa, case has a meaning."""
    words = " ".join(label.split()).removesuffix(".").strip() or label
    return words.casefold() if len(words) > _LONGEST_SYMBOL else words


def _merged_metrics(best: HeldOut, spellings: dict[str, list[int]]) -> dict[str, Measurement]:
    """Those of the same predictions, with the probabilities of a class's spellings added up."""
    merged = np.empty(best.target.outputs, np.int64)
    for code, codes in enumerate(spellings.values()):
        merged[codes] = code
    logs = [logsumexp(best.predictions[:, codes], axis=1) for codes in spellings.values()]
    target = Classes(best.target.names, merged[best.target.values], levels=tuple(spellings))
    return target.weighted(best.target.weights).metrics(np.column_stack(logs))
