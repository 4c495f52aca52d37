"""A digest for each product or district of a file."""

from collections import defaultdict
from typing import Any

from tqdm.auto import tqdm

from ..data.cells import as_text
from ..data.columns import checked_text, find_column
from ..data.formats import FilePath, Row
from ..data.reading import Table
from ..data.staging import check_output_file, staged_file
from ..data.writing import output_format, write_rows
from ..models.focus import Focus
from ..summarizing import SUMMARY_COLUMN
from .digesting import digests
from .quotable import quotable

COUNT_COLUMN = "text_count"


def group_of(row: Row, column: str) -> str:
    cell = row.get(column)
    return as_text(cell).strip() if cell == cell else ""  # pandas writes NaN for a missing value


def digest_file(
    path: FilePath,
    group_by: str,
    output: FilePath | None = None,
    *,
    focus: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> dict[str, str]:
    """Each group's digest, in the order that the groups first appear. `output` gets one row for each."""
    wanted = None if focus is None else Focus(focus)
    table = Table(path, encoding, [text_column, group_by])
    column, key = find_column(table, "text", text_column), find_column(table, "group", group_by, "--group-by")
    if output is not None:
        output_format(output)
        check_output_file(output, overwrite, [table.path])
        if key in (COUNT_COLUMN, SUMMARY_COLUMN):
            raise ValueError(f"the output has its own column {key!r}: rename the one to group by")
    cells: dict[str, Any] = {}
    texts = defaultdict(list)
    for number, row in enumerate(table, 1):
        cells.setdefault(group := group_of(row, key), row.get(key))
        text = checked_text(row, column, number)
        texts[group].append(text if wanted is None else wanted.narrowed(quotable(text)))
    written = tqdm(digests(texts.values()), total=len(texts), unit="group", disable=None, delay=2)
    paragraphs = dict(zip(texts, written, strict=True))
    if output is not None:
        rows = (
            {key: cells[group], COUNT_COLUMN: sum(bool(text.strip()) for text in texts[group]), SUMMARY_COLUMN: found}
            for group, found in paragraphs.items()
        )
        with staged_file(output, overwrite, [table.path]) as staged:
            write_rows(staged, [key, COUNT_COLUMN, SUMMARY_COLUMN], rows)
    return paragraphs
