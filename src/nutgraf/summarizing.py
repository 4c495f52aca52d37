"""Summarizes texts, or a file of them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from .data.columns import checked_text, find_column, text_of
from .data.formats import FilePath, Row
from .data.journal import Journal
from .data.reading import Table
from .data.staging import check_output_file, publish, work_folder
from .data.writing import output_format, renamed, write_rows
from .loading import ModelName, checked_device, load_pipeline
from .models.text import clean
from .processes import Processes

logger = logging.getLogger(__name__)

SUMMARY_COLUMN = "generated_summary"
# A chunk is enough to batch by length, while memory stays flat and a kill loses little.
_CHUNK_ROWS, _CHUNK_CHARACTERS, _SLOW_MODEL_SHARE = 8192, 4_000_000, 32


class Summarizer:
    """A pipeline as the commands use it: it cuts texts to a T5's or BART's limit, and counts those it cannot read.

    Under a launcher, the main process hands out the texts inside `leading`, and the others `assist`.
    """

    columns: tuple[str, ...] = (SUMMARY_COLUMN,)  # that it adds to a row
    number_columns: tuple[str, ...] = ()

    def __init__(self, model: ModelName | None = None, device: str | None = None, **generate: Any) -> None:
        self.processes = Processes(checked_device(device))
        self.pipeline = load_pipeline(model, self.processes.device)
        self.generate = {name: value for name, value in generate.items() if value is not None}
        self.settings = [str(model), self.generate]
        self.unreadable = 0

    def cells_of(self, result: dict[str, Any]) -> Row:
        return {SUMMARY_COLUMN: result["summary_text"]}

    def new_names(self, columns: Sequence[str], table_name: str) -> dict[str, str]:
        """For those of an input's columns that have the name of an added one."""
        if SUMMARY_COLUMN in columns:
            raise ValueError(f"{table_name} already has a column {SUMMARY_COLUMN!r}: rename it, so that it is not lost")
        return {}

    def __call__(self, texts: Sequence[str]) -> list[str]:
        return [result["summary_text"] for result in self.results(texts)]

    def results(self, texts: Sequence[str]) -> list[dict[str, Any]]:
        """The pipeline's first for each text."""
        results = self.processes.share(self._summarize, self.processes.from_main(lambda: texts))
        empty = (text for text, result in zip(texts, results, strict=True) if not result["summary_text"])
        skipped = [text for text in empty if clean(text).strip()]
        self.unreadable += len(skipped) - sum(len(indices) for _, indices in self.pipeline.routes(skipped))
        return results

    def _summarize(self, texts: Sequence[str]) -> list[dict[str, Any]]:
        return [result[0] for result in self.pipeline.summarize(texts, truncation=True, **self.generate)]

    @contextmanager
    def leading(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.processes.from_main(lambda: None)
        if self.unreadable:
            count = "1 summary" if self.unreadable == 1 else f"{self.unreadable} summaries"
            logger.warning("left %s empty: not in a language that the model reads", count)

    def assist(self) -> bool:
        """False on the main process. Any other summarizes its share of each chunk until there are no more."""
        texts: list[str] | None
        while not self.processes.is_main and (texts := self.processes.from_main(list)) is not None:
            self.processes.share(self._summarize, texts)
        return not self.processes.is_main

    def rows(self, table: Table, column: str, journal: Journal | None = None) -> Iterator[tuple[Row, Row]]:
        """Each row, and the cells to add to it."""
        share = 1 if getattr(self.pipeline.model, "is_small", False) else _SLOW_MODEL_SHARE
        with tqdm(total=table.size, unit="row", disable=None if table.size < _CHUNK_ROWS else False, delay=2) as bar:
            for rows, texts in _chunks(table, column, _CHUNK_ROWS // share, _CHUNK_CHARACTERS // share):
                cells = journal.recall(texts) if journal else None
                if cells is None:
                    cells = list(map(self.cells_of, self.results(texts)))
                    if journal:
                        journal.record(texts, cells)
                yield from zip(rows, cells, strict=True)
                bar.update(len(rows))


def _chunks(table: Table, column: str, most_rows: int, most_characters: int) -> Iterator[tuple[list[Row], list[str]]]:
    rows: list[Row] = []
    texts, characters = [], 0
    for number, row in enumerate(table, 1):
        rows.append(row)
        texts.append(checked_text(row, column, number))
        characters += len(cell) if isinstance(cell := row.get(column), str) else 0
        if len(rows) == most_rows or characters >= most_characters or number == table.size:
            yield rows, texts
            rows, texts, characters = [], [], 0


def summarize_texts(
    texts: Sequence[str], model: ModelName | None = None, device: str | None = None, **generate: Any
) -> list[str]:
    """One summary for each text. Further arguments go to the pipeline. Under a launcher, each process gets all."""
    return [result["summary_text"] for result in results_of(texts, Summarizer(model, device, **generate))]


def results_of(texts: Sequence[str], summarizer: Summarizer) -> list[dict[str, Any]]:
    results = []
    if not summarizer.assist():
        with summarizer.leading():
            results = summarizer.results([checked_text({"text": t}, "text", n) for n, t in enumerate(texts, 1)])
    return summarizer.processes.from_main(lambda: results)


def summaries_of_file(
    path: FilePath, *, text_column: str | None = None, encoding: str | None = None, **options: Any
) -> Iterator[str]:
    """A stream of one summary for each row. Further arguments are those of `summarize_texts`."""
    summarizer = Summarizer(**options)
    if not summarizer.assist():
        with summarizer.leading():
            table = Table(path, encoding, [text_column])
            rows = summarizer.rows(table, find_column(table, "text", text_column))
            yield from (cells[SUMMARY_COLUMN] for _, cells in rows)


def summarize_file(
    input_path: FilePath,
    output_path: FilePath,
    model: ModelName | None = None,
    *,
    text_column: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    resume: bool = False,
    device: str | None = None,
    **generate: Any,
) -> None:
    """Writes every input row and column, in order, plus `generated_summary`. Further arguments go to the pipeline."""
    summarizer = Summarizer(model, device, **generate)
    write_with_results(summarizer, input_path, output_path, text_column, encoding, overwrite, resume)


def write_with_results(
    summarizer: Summarizer,
    input_path: FilePath,
    output_path: FilePath,
    text_column: str | None,
    encoding: str | None,
    overwrite: bool,
    resume: bool,
) -> None:
    output_format(output := Path(output_path))
    if summarizer.assist():
        return None
    with summarizer.leading():
        table = Table(input_path, encoding, [text_column])
        column = find_column(table, "text", text_column)
        new_names = summarizer.new_names(table.columns, table.name)
        check_output_file(output, overwrite or resume, [table.path])
        with work_folder(output.with_name(f".{output.name}.unfinished")) as folder:
            journal = Journal(folder / "journal", summarizer.settings)
            if journal.path.exists() and not (resume or overwrite):
                raise ValueError(f"{output} has an unfinished run: pass --resume to go on, or --overwrite")
            if output.exists() and not overwrite:
                _confirm_finished(table, column, output, summarizer.columns)
                return journal.path.unlink(missing_ok=True)
            if resume:
                logger.info("resuming from row %d", journal.rows() + 1)
            else:
                journal.path.unlink(missing_ok=True)
            try:
                for name, new_name in new_names.items():
                    logger.info("the input's column %r is kept as %r", name, new_name)
                rows = (renamed(row, new_names) | cells for row, cells in summarizer.rows(table, column, journal))
                columns = [*(new_names.get(name, name) for name in table.columns), *summarizer.columns]
                write_rows(folder / f"rows {output.name}", columns, rows, table, new_names, summarizer.number_columns)
                publish(folder / f"rows {output.name}", output)
                journal.path.unlink()
            finally:
                for file in set(folder.iterdir()) - {journal.path, folder / "lock"}:
                    file.unlink()


def _confirm_finished(table: Table, column: str, output: Path, added: Sequence[str]) -> None:
    """A kill can come just after the end."""
    written = Table(output, columns=[column])
    pairs = ((text_of(row, column)[0] for row in rows) for rows in zip(table, written, strict=False))
    is_same = all(before.lstrip("'") == after.lstrip("'") for before, after in pairs if before)
    if not (is_same and written.size == table.size and set(added) <= set(written.columns)):
        raise ValueError(f"{output} exists, and is not this input's result: pass --overwrite to replace it")
    logger.info("nothing to resume: %s has every row. For other options, pass --overwrite", output)
