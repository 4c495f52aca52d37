"""Where a table's bytes or rows come from: a file, a pipe, a saved data set or the Hub."""

import gzip
import re
import shutil
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, cast

import chardet

from .formats import STANDARD_INPUT, format_of

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][\x30-\xff]*")
_BLOCK_BYTES, _SAMPLE_BYTES = 1 << 20, 4_000


def split_part(name: str) -> tuple[str, str | None]:
    """`book.xlsx#March` names a sheet, and `owner/reviews#test` a split."""
    path, _, part = name.rpartition("#")
    is_part = path and not Path(name).exists() and (Path(path).exists() or is_data_set(path))
    return (path, part) if is_part else (name, None)


def is_data_set(name: str) -> bool:
    return Path(name).is_dir() or bool(_HUB_ID.fullmatch(name) and not format_of(name) and not Path(name).exists())


def _loaded(name: str) -> Any:
    import datasets

    try:
        return datasets.load_from_disk(name) if Path(name).is_dir() else datasets.load_dataset(name)
    except Exception as error:  # the network, the Hub and each file format have their own
        if Path(name).is_dir():
            raise ValueError("it is a folder, and not a saved data set") from None
        raise ValueError(f"it is not a file, and the Hub did not supply it ({str(error).splitlines()[0]})") from None


def has_split(name: str, split: str) -> bool:
    data = _loaded(name) if is_data_set(name) else None
    return isinstance(data, dict) and split in data


def load_data_set(name: str, chosen: str | None, usual: str) -> Any:
    """The chosen split, or else the usual or the only one."""
    data = _loaded(name)
    if not isinstance(data, dict):
        if chosen:
            raise ValueError(f"it has no splits, so #{chosen} names nothing")
        return data.with_format(None)
    split = chosen or (next(iter(data)) if len(data) == 1 else usual)
    if split not in data:
        raise ValueError(f"choose one of its splits by adding #NAME: {', '.join(data)}")
    return data[split].with_format(None)


class Source:
    """Bytes that can be read more than once. What a pipe gives is kept in a temporary file."""

    def __init__(self, name: str) -> None:
        self.path = Path(name)
        if name == STANDARD_INPUT or not self.path.is_file():
            with ExitStack() as files:
                pipe = sys.stdin.buffer if name == STANDARD_INPUT else files.enter_context(self.path.open("rb"))
                self._folder = TemporaryDirectory()
                self.path = Path(self._folder.name, "piped")
                shutil.copyfileobj(pipe, files.enter_context(self.path.open("wb")))
        with self.path.open("rb") as file:
            self._is_gzipped = file.read(2) == b"\x1f\x8b"
        with self.open() as file:
            self.head = file.read(4096)

    def open(self) -> BinaryIO:
        return cast(BinaryIO, gzip.open(self.path) if self._is_gzipped else self.path.open("rb"))  # noqa: SIM115

    def encoding(self) -> str:
        return chardet.detect(self._telling_bytes(), include_encodings=_ENCODINGS)["encoding"] or "utf-8"

    def _telling_bytes(self) -> bytes:
        """A file's first accent can lie megabytes in, and the ASCII around it says nothing of the encoding."""
        if self.head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or 0 in self.head[:2]:
            return self.head
        sample = b""
        with self.open() as file:
            while len(sample) < _SAMPLE_BYTES and (block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES)):
                sample += b"" if block.isascii() else b" ".join(_BEYOND_ASCII.findall(block)) + b" "
        return sample[: sample.find(b" ", _SAMPLE_BYTES) + 1 or None]
