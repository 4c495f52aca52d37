"""JSON and JSON Lines, told apart by their content: either is often saved under the other's name."""

import json
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from .delimited import OpenText
from .formats import BadRow, Row
from .headers import plain_name

_decode = json.JSONDecoder(strict=False).decode
_WRAPPERS = ("data", "items", "list", "results", "rows", "texts")


def json_rows(open_text: OpenText, is_named_lines: bool, names: Collection[str]) -> Iterator[Row]:
    with open_text() as file:
        first = [_row_of_line(line, 0) for line in islice(filter(str.strip, file), 2)]
    is_lines = bool(first) and not isinstance(first[0], BadRow) and (is_named_lines or len(first) > 1)
    with open_text() as file:
        if not is_lines:
            try:
                document = _decode(file.read() if first else "[]")
            except (ValueError, RecursionError) as error:
                if isinstance(error, UnicodeError) or not is_named_lines:
                    raise ValueError(f"it is not valid JSON: {error}") from None
                file.seek(0)
            else:
                yield from map(_row_of, _records(document, names))
                return
        yield from (_row_of_line(line, number) for number, line in enumerate(file, 1) if not line.isspace())


def _row_of_line(line: str, number: int) -> Row:
    try:
        value = _decode(line.lstrip("\ufeff").rstrip(", \r\n"))
    except (ValueError, RecursionError) as error:
        return BadRow.of_line(line, f"line {number} is not valid JSON ({getattr(error, 'msg', 'too deep or long')})")
    return value if isinstance(value, dict) else BadRow.of_line(line, f"line {number} is not a JSON object")


def _row_of(record: Any) -> Row:
    if isinstance(record, dict):
        return record
    if isinstance(record, str | None):
        return {"text": record}
    return BadRow.of_line(json.dumps(record, ensure_ascii=False), "it is not a JSON object")


def _records(document: Any, names: Collection[str]) -> list[Any]:
    """A list of records, one that an object wraps, pandas' columns, or a single record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    wrapped = dict(_wrapped_texts(document, names))
    if len(wrapped) > 1:
        raise ValueError(f"it has several lists of records: {', '.join(map(repr, wrapped))}")
    if wrapped:
        return next(iter(wrapped.values()))
    if any(isinstance(value, str) and plain_name(name) in names for name, value in document.items()):
        return [document]
    values = list(document.values())
    lists = [name for name, value in document.items() if value and isinstance(value, list) and _are_objects(value)]
    if len(lists) > 1:
        raise ValueError(f"it has several lists of records: {', '.join(map(repr, lists))}")
    if lists:
        return document[lists[0]]
    if values and _are_objects(values) and all(value.keys() == values[0].keys() for value in values):
        if all(map(str.isdecimal, values[0])):
            return [{name: column[key] for name, column in document.items()} for key in values[0]]
        return [{"key": key} | value for key, value in document.items()]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    return [document]


def _wrapped_texts(document: dict[str, Any], names: Collection[str]) -> Iterator[tuple[str, list[Any]]]:
    """Lists of texts or of records with one, at any depth, as in an API's answer beside its `"message": "ok"`."""
    for name, value in document.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{inner}", found) for inner, found in _wrapped_texts(value, names))
        elif value and isinstance(value, list):
            has_texts = isinstance(value[0], dict) and any(plain_name(key) in names for key in value[0])
            if has_texts or (isinstance(value[0], str) and name in _WRAPPERS):
                yield name, value


def _are_objects(values: list[Any]) -> bool:
    return all(isinstance(value, dict) for value in values)
