"""One table in many files, as Spark, Hive and Dask write it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data.tables.cells import Cells
from infolens.data.tables.layout import NoRowsError, listed

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def in_one_table(
    paths: Sequence[str],
    read: Callable[[str], Iterable[Cells]],
    name: str,
    types: pa.Schema | None = None,
) -> Iterator[Cells]:
    """The batches of all parts, with a column for each key of their paths, such as year=2024/.

    All have the columns of the first, and the `types` that typed parts share.
    """
    message = f"joined the rows of {len(paths):,} files: {listed(paths)}"
    notes = (Note("joined-files", name, message),) * (len(paths) > 1)
    keys, schema = _keys(paths, typed=types is not None), None
    for path in paths:
        for cells in _rows_of(read, path, may_be_empty=schema is not None or path != paths[-1]):
            table = cells.columns
            for key, value in keys[path].items():
                if key not in cells.columns.column_names:
                    table = table.append_column(key, pa.repeat(value, len(table)))
            if schema is None:
                shared = {field.name: field for field in types or ()}
                schema = pa.schema(shared.get(field.name, field) for field in table.schema)
            if odd := sorted(set(schema.names) ^ set(table.column_names)):
                raise InputError(
                    f"{name} holds different tables: only one of {paths[0]} and {path} has "
                    f"{listed(odd)}. Give one file, or a folder of parts with the same columns."
                )
            if table.schema != schema:
                table = table.select(schema.names).cast(schema)
            yield replace(cells, columns=table, notes=(*notes, *cells.notes))


def _rows_of(
    read: Callable[[str], Iterable[Cells]], path: str, may_be_empty: bool
) -> Iterator[Cells]:
    """Spark and Dask write a partition without rows as a header alone."""
    with suppress(*[NoRowsError] * may_be_empty):
        yield from read(path)


def shared_schema(schemas: Sequence[pa.Schema], name: str) -> pa.Schema:
    """The types that hold the values of every part."""
    # A column may be categorical in some parts only.
    plain = {field.name for schema in schemas for field in schema if field == _decoded(field)}
    schemas = [pa.schema(_decoded(f) if f.name in plain else f for f in each) for each in schemas]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowTypeError as error:
        raise InputError(f"The parts of {name} differ in their types: {error}.") from error


def _decoded(field: pa.Field) -> pa.Field:
    return field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field


def _keys(paths: Sequence[str], typed: bool) -> dict[str, dict[str, pa.Scalar]]:
    """The value of each key in each path."""
    written: dict[str, dict[str, str | None]] = {}
    for path in paths:
        for key, value in re.findall(r"([^/=]+)=([^/]*)/", path):
            cell = None if value == _NO_PARTITION else unquote(value)
            written.setdefault(unquote(key), {}).setdefault(path, cell)
    keys: dict[str, dict[str, pa.Scalar]] = {path: {} for path in paths}
    for key, cells in written.items():
        column = pa.array(cells.values(), pa.string())
        values = _typed_key(column) if typed else column.fill_null("")
        for path, value in zip(cells, values, strict=True):
            keys[path][key] = value
    return keys


def _typed_key(column: pa.Array) -> pa.Array:
    """A partition's keys as numbers, truth values or dates, if they would be written back alike."""
    for kind in (pa.int64(), pa.float64(), pa.bool_(), pa.date32()):
        with suppress(pa.ArrowInvalid):
            keys = column.unique().drop_null()
            written = [key.lower().removesuffix(".0") for key in keys.to_pylist()]
            if keys.cast(kind).cast(pa.string()).to_pylist() == written:
                return column.cast(kind)
    return column
