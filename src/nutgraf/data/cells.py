"""A cell's value as text."""

import json
from base64 import b64encode
from typing import Any


def _unusual(value: Any) -> str:
    """Dates, decimals and bytes, which workbooks and Parquet have and JSON lacks."""
    return b64encode(value).decode() if isinstance(value, bytes) else str(value)


as_json = json.JSONEncoder(ensure_ascii=False, default=_unusual).encode


def as_text(value: Any) -> str:
    """For a format whose cells are text."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return as_json(value) if isinstance(value, bool | list | tuple | dict) else _unusual(value)
