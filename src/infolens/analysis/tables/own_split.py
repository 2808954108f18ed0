"""The split that `analyze` would find, for the commands that do one step of its work."""

from dataclasses import replace

from infolens.analysis.split.search import choose_split, open_roles
from infolens.analysis.tables.candidates import table_candidates
from infolens.analysis.tables.labelled import Labelled
from infolens.analysis.tables.splitting import TableSplit
from infolens.analysis.text.copies import with_near_copies
from infolens.core.findings import Audit
from infolens.core.notes import Note
from infolens.data.dataset import Dataset

_INFERRED = {
    "synthetic-rows": "those that were interpolated between two others, as by SMOTE, are left out",
    "repeated-entities": "taken as the groups, since random folds would flatter a model",
    "drift": "taken as the time, since later rows follow other rules than earlier ones",
}


def under_its_split(data: Dataset, table: Labelled, seed: int) -> tuple[Labelled, list[str]]:
    """The rows, columns, groups and time that `analyze` works with, and the inferred columns."""
    narrowing, roles = TableSplit(data), open_roles(data)
    real = narrowing.real_rows(with_near_copies(table), seed)
    candidates = table_candidates(real, narrowing.dropped_columns, roles, seed) if roles else None
    split = choose_split(data, candidates, "row", seed)
    narrowed = narrowing.following(real, split)
    inferred = [each.name for each in (split.grouping, split.timeline) if each is not None]
    notes = (*table.notes, *inferred_notes(narrowing.audit + split.audit), *narrowing.notes)
    return replace(narrowed, notes=notes), [n for n in inferred if n not in data.roles.drop]


def inferred_notes(audit: Audit) -> list[Note]:
    """What was done about each warning on the split, for a result that has only notes."""
    return [
        Note(each.kind, ", ".join(each.subjects) or "rows", _INFERRED[each.kind])
        for each in audit.warnings
        if each.kind in _INFERRED
    ]
