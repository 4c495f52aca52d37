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
from .digesting import digest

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
    narrowed = str if focus is None else Focus(focus).narrowed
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
        texts[group].append(narrowed(checked_text(row, column, number)))
    digests = {group: digest(texts[group]) for group in tqdm(texts, unit="group", disable=None, delay=2)}
    if output is not None:
        rows = (
            {key: cells[group], COUNT_COLUMN: sum(bool(text.strip()) for text in texts[group]), SUMMARY_COLUMN: found}
            for group, found in digests.items()
        )
        with staged_file(output, overwrite, [table.path]) as staged:
            write_rows(staged, [key, COUNT_COLUMN, SUMMARY_COLUMN], rows)
    return digests
