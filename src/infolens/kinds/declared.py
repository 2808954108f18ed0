"""Data sets whose columns have the kinds that the user declares."""

from collections.abc import Mapping
from dataclasses import replace

from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.data.dataset import Dataset, Roles
from infolens.data.roles import table_dataset
from infolens.data.tables.declaring import WHOLE_INPUT, retyped
from infolens.data.tables.reading import Table, find_column
from infolens.kinds.registry import KINDS
from infolens.kinds.signal.kind import Signal
from infolens.kinds.signal.sets import row_signals


def declared_dataset(
    table: Table, asked: Roles, task: str | None, kinds: Mapping[str, str]
) -> Dataset:
    """`table_dataset`, with the `kinds` that `read_kinds` gave."""
    if Signal.name in kinds.values():
        if kinds.keys() != {WHOLE_INPUT}:
            raise InputError(
                f"A signal takes a whole row. Give {option('kinds', Signal.name)} alone, with no "
                "column's name."
            )
        return row_signals(table_dataset(table, asked, task))
    try:
        named = {find_column(table.frame, c): kind for c, kind in kinds.items() if c != WHOLE_INPUT}
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    data = table_dataset(table := _retyped(table, named), asked, task)
    if clash := [name for name in data.roles.target if name in named]:
        raise InputError(f"{clash[0]!r} is the target, which {option('task')} says how to read.")
    if WHOLE_INPUT in kinds:
        others = data.inputs.columns.drop([*named, data.roles.time], errors="ignore")
        rest = dict.fromkeys(others, kinds[WHOLE_INPUT])
        data, named = table_dataset(_retyped(table, rest), asked, task), named | rest
    return replace(data, kinds={name: named[name] for name in named if name in data.inputs})


def confirm_kinds(data: Dataset, kinds: Mapping[str, str]) -> Dataset:
    """Files and arrays tell their own kind, so the user can only agree."""
    for column, kind in kinds.items():
        if kind not in (data.kinds.values() if column == WHOLE_INPUT else [data.kinds.get(column)]):
            own = " and ".join(data.kinds.values())
            raise InputError(f"{data.name} is of the kind {own}. Leave out {option('kinds')}.")
    return data


def _retyped(table: Table, kinds: Mapping[str, str]) -> Table:
    types = {name: KINDS[kind].cells for name, kind in kinds.items()}
    return retyped(table, {name: wanted for name, wanted in types.items() if wanted is not None})
