"""The results of an unfinished job, kept so that it can go on after a kill."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .formats import Row


class Journal:
    """One line for each chunk of texts: a digest of the texts and the settings, and the cells added to each row.

    A line counts only if it is whole and its digest matches, so neither a kill nor a changed input can misplace one.
    """

    def __init__(self, path: Path, settings: Any) -> None:
        self.path, self._settings, self._offset = path, json.dumps(["cells", settings], sort_keys=True, default=repr), 0

    def rows(self) -> int:
        return sum(len(entry.get("cells", ())) for entry, _ in self._entries())

    def recall(self, texts: Sequence[str]) -> list[Row] | None:
        """The next chunk's cells, if the earlier run got that far."""
        for entry, size in self._entries():
            if entry["digest"] != self._digest(texts):
                raise ValueError("the input or the options differ from the unfinished run's: leave out --resume")
            self._offset += size
            return entry["cells"]
        return None

    def record(self, texts: Sequence[str], cells: Sequence[Row]) -> None:
        line = json.dumps({"digest": self._digest(texts), "cells": cells}).encode() + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self._offset)  # half a line that a kill left
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._offset += len(line)

    def _entries(self) -> Iterator[tuple[dict[str, Any], int]]:
        if self.path.exists():
            with self.path.open("rb") as file:
                file.seek(self._offset)
                yield from ((json.loads(line), len(line)) for line in file if line.endswith(b"\n"))

    def _digest(self, texts: Sequence[str]) -> str:
        return hashlib.sha256("\0".join([self._settings, *texts]).encode(errors="surrogatepass")).hexdigest()
