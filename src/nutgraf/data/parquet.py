"""Parquet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import parquet

from .cells import as_text
from .formats import Row

_BATCH_ROWS = 4096


def parquet_schema(file: BinaryIO) -> pa.Schema:
    schema = parquet.ParquetFile(file).schema_arrow
    if repeated := [name for name, count in Counter(schema.names).items() if count > 1]:
        raise ValueError(f"it has several columns named {repeated[0]!r}: rename one")
    return schema


def parquet_rows(file: BinaryIO) -> Iterator[Row]:
    for batch in parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20).iter_batches(_BATCH_ROWS):
        yield from batch.to_pylist()


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    stream = iter(rows)
    return iter(lambda: list(islice(stream, _BATCH_ROWS)), [])


def infer_schema(columns: Sequence[str], rows: Iterable[Row]) -> pa.Schema:
    """A column whose values no one type holds exactly becomes text."""
    types = dict.fromkeys(columns, pa.null())
    for batch in _batches(rows):
        for name in columns:
            if types[name] != pa.string():
                types[name] = _widened(types[name], [row.get(name) for row in batch])
    return pa.schema(types)


def _widened(known: pa.DataType, values: list[Any]) -> pa.DataType:
    try:
        array = pa.array(values)
        schemas = [pa.schema({"": kind}) for kind in (known, array.type)]
        kind = pa.unify_schemas(schemas, promote_options="permissive")[0].type
        kinds = set(map(type, values)) - {type(None)}
        is_exact = not pa.types.is_nested(kind) or (array.to_pylist() == values and known in (pa.null(), kind))
        is_exact &= (len(kinds) < 2 or kinds == {int, float}) and "struct<>" not in str(kind)
        return kind if is_exact else pa.string()
    except (pa.ArrowException, OverflowError, UnicodeError):
        return pa.string()


def write_parquet(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Row],
    known: pa.Schema,
    new_names: Mapping[str, str],
    numbers: Sequence[str],
) -> None:
    """A column that the `known` schema lacks, under its `new_names`, is text unless it is among `numbers`."""
    fields = {name: pa.field(name, pa.float64() if name in numbers else pa.string()) for name in columns}
    for field in known:
        name = new_names.get(field.name, field.name)
        fields[name] = field.with_name(name)
    # pandas and datasets describe the columns by name in the metadata.
    schema = pa.schema([fields[name] for name in columns], None if new_names else known.metadata)
    with parquet.ParquetWriter(path, schema) as writer:
        for batch in _batches(rows):
            arrays = [_array([row.get(field.name) for row in batch], field.type) for field in schema]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        values = [None if value is None else as_text(value).encode(errors="backslashreplace") for value in values]
    return pa.array(values, kind)
