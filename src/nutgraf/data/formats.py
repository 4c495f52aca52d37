"""Which format a file is in, and what a row is."""

from os import PathLike
from pathlib import Path
from typing import Any

FilePath = str | PathLike[str]
Row = dict[str, Any]
STANDARD_INPUT = "-"
SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xls": "xls",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".txt": "txt",
}


class BadRow(dict[str, Any]):
    """A row that could not be read as the others were. It holds all that the file had for it."""

    def __init__(self, cells: Row, problem: str) -> None:
        super().__init__(cells)
        self.problem = problem

    @classmethod
    def of_line(cls, line: str, problem: str) -> "BadRow":
        return cls({"unreadable_line": line.rstrip("\r\n")}, problem)


def is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def format_of(path: FilePath) -> str | None:
    return SUFFIXES.get(Path(Path(path).stem if is_gzipped(path) else path).suffix.lower())
