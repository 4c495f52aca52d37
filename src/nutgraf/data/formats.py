"""Which format a file name stands for."""

from os import PathLike
from pathlib import Path

FilePath = str | PathLike[str]
_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}


def is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def format_of(path: FilePath) -> str:
    suffix = Path(Path(path).stem if is_gzipped(path) else path).suffix.lower()
    if suffix not in _FORMATS:
        raise ValueError(f"{path}: the file name must end in one of {', '.join(_FORMATS)}, with or without .gz")
    return _FORMATS[suffix]
