"""The group and the part of every example, so that a user's training splits as the analysis did."""

import numpy as np
import pandas as pd

from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details
from infolens.analysis.new_data.entities import Entities, entities_of
from infolens.core.arrays import Floats, Integers
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.data.split_file import draw_parts, split_lines

_COPIES = ("near-duplicates", "repeated-rows")
_ACROSS_THE_CUT = "its group lies on the other side of a cut in time"


def split_table(
    data: Dataset, test_part: NewExamples | None, findings: Findings[Details], random_state: int
) -> pd.DataFrame:
    """A row for each example of `data`, of its `test_part`, and of those that were left out."""
    groups, reasons = findings.membership.of(data)
    parts = np.full(len(data), "train", object) if data.parts is None else data.parts
    is_overruled = data.parts is not None and findings.split.kind != "given"
    if is_overruled or (data.parts is None and test_part is None):
        kept, time = np.flatnonzero(reasons == ""), _time(data, findings)
        has_test = test_part is not None or findings.test is not None
        parts, time = np.full(len(data), None), None if time is None else time[kept]
        parts[kept] = draw_parts(data.labels.take(kept), groups[kept], time, has_test, random_state)
        reasons[pd.isna(parts) & (reasons == "")] = _ACROSS_THE_CUT
    pieces = [split_lines(data, groups, parts, reasons)]
    if test_part is not None:
        test = test_part.data
        issues = (each for each in findings.audit.issues if each.kind in _COPIES)
        copies = {each.example: f"copy of {each.other}" for each in issues}
        made = (each.example for each in findings.audit.issues if each.kind == "synthetic-rows")
        dropped = copies | dict.fromkeys(made, "synthetic")
        reasons = np.array([dropped.get(name, "") for name in test.examples.tolist()], object)
        own = _test_groups(groups, entities_of(data, test, findings.split, groups), len(test))
        pieces.append(split_lines(test, own, "test", reasons))
    pieces += [split_lines(gone, None, None, why) for why, gone in data.left_out.items()]
    lines = pd.concat(pieces).drop_duplicates("example").sort_index(kind="stable")
    lines["group"] = pd.array(pd.factorize(lines["group"])[0] + 1, "Int64")
    return lines.assign(group=lines["group"].mask(lines["group"] == 0)).reset_index(drop=True)


def _time(data: Dataset, findings: Findings[Details]) -> Floats | None:
    if (timeline := findings.split.timeline) is None:
        return data.time
    columns = data.inputs if data.others is None else data.others
    return np.asarray(columns[timeline.name].rank(method="dense", na_option="top"), np.float64)


def _test_groups(groups: Integers, entities: Entities | None, count: int) -> Integers:
    """Numbers beyond the training `groups`, but for the entities that those have too."""
    if entities is None:
        return np.asarray(groups.max() + 1 + np.arange(count))
    known = dict(zip(entities.old.tolist(), groups.tolist(), strict=True))
    return np.array([known.get(code, groups.max() + 1 + code) for code in entities.new.tolist()])
