"""The one writer of every command."""

import csv
import gzip
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .formats import FilePath, format_of, is_gzipped
from .reading import Row

_FORMULA = re.compile(r"[\t\r]*[=+\-@]")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@contextmanager
def staged_file(path: FilePath, overwrite: bool, inputs: Iterable[FilePath] = ()) -> Iterator[Path]:
    """A file to write, which gets its final name only once the block has succeeded."""
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"the output {path} is a folder")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise ValueError(f"the output {path} is also an input: choose another name")
    if path.exists() and not overwrite:
        raise ValueError(f"{path} exists: pass --overwrite to replace it")
    with _scratch_beside(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def staged_folder(path: FilePath, overwrite: bool, outdated: Iterable[str] = ()) -> Iterator[Path]:
    """A folder to fill, whose files move into `path` once the block has succeeded.

    Other files there stay, but for those named in `outdated`.
    """
    path = Path(path).resolve()
    if path.exists() and not path.is_dir():
        raise ValueError(f"the output {path} is a file, not a folder")
    if path.exists() and any(path.iterdir()) and not overwrite:
        raise ValueError(f"{path} is not empty: pass --overwrite to replace the model in it")
    with _scratch_beside(path / "model" if path.exists() else path) as scratch:
        yield scratch
        path.mkdir(exist_ok=True)
        written = {file.replace(path / file.name).name for file in scratch.iterdir()}
        for name in set(outdated) - written if written else ():
            (path / name).unlink(missing_ok=True)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".nutgraf-") as scratch:
        yield Path(scratch)


def write_rows(path: FilePath, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Writes a stream of rows in the format that the file's name stands for."""
    is_csv = format_of(path) == "csv"
    opener = gzip.open if is_gzipped(path) else open
    # Excel needs the byte-order mark to read UTF-8. Half an emoji, which JSON can hold, goes out as its escape.
    encoding = "utf-8-sig" if is_csv else "utf-8"
    with opener(path, "wt", encoding=encoding, errors="backslashreplace", newline="") as file:
        if is_csv:
            writer = csv.writer(file)
            writer.writerow(map(_csv_cell, columns))
            writer.writerows([_csv_cell(row.get(name)) for name in columns] for row in rows)
        else:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _csv_cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    return "'" + value if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
