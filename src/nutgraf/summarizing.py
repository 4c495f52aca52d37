"""Summarizes a file of texts."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tqdm.auto import tqdm

from .data.columns import cell_text, find_column
from .data.formats import FilePath, format_of
from .data.reading import Row, Table
from .data.writing import staged_file, write_rows
from .loading import ModelName, load_pipeline
from .models.pipeline_summarization import SummarizationPipeline
from .models.text import MAX_CHARACTERS, clean

logger = logging.getLogger(__name__)

SUMMARY_COLUMN = "generated_summary"
_CHUNK_ROWS = 8192  # enough to batch by length, while memory stays flat


class Summarizer:
    """A pipeline as the commands use it: it cuts texts to a T5's or BART's limit, and counts those it cannot read."""

    def __init__(self, model: ModelName | None = None, device: str | None = None, **generate: Any) -> None:
        self.pipeline: SummarizationPipeline = load_pipeline(model, device)
        self.generate = {name: value for name, value in generate.items() if value is not None}
        self.unreadable = 0

    def __call__(self, texts: list[str], first_number: int = 1) -> list[str]:
        texts = list(texts)
        for index, text in enumerate(texts):
            if len(text) > MAX_CHARACTERS:
                logger.warning(
                    "row %d has no summary: it is over %s characters", first_number + index, f"{MAX_CHARACTERS:,}"
                )
                texts[index] = ""
        results = self.pipeline.summarize(texts, truncation=True, **self.generate)
        summaries = [result[0]["summary_text"] for result in results]
        skipped = [text for text, summary in zip(texts, summaries, strict=True) if not summary and clean(text).strip()]
        self.unreadable += len(skipped) - sum(len(indices) for _, indices in self.pipeline.routes(skipped))
        return summaries

    def report(self) -> None:
        if self.unreadable:
            count = "1 summary" if self.unreadable == 1 else f"{self.unreadable} summaries"
            logger.warning("left %s empty: not in a language that the model reads", count)


def summarize_texts(
    texts: list[str], model: ModelName | None = None, device: str | None = None, **generate: Any
) -> list[str]:
    """One summary for each text. Further arguments go to `generate`."""
    summarizer = Summarizer(model, device, **generate)
    summaries = summarizer(texts)
    summarizer.report()
    return summaries


def _summarized_rows(table: Table, text_column: str, summarizer: Summarizer) -> Iterator[Row]:
    rows, done = iter(table), 0
    with tqdm(total=table.size, unit="row", disable=None) as bar:
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            summaries = summarizer([cell_text(row.get(text_column)) for row in chunk], done + 1)
            yield from (row | {SUMMARY_COLUMN: summary} for row, summary in zip(chunk, summaries, strict=True))
            done += len(chunk)
            bar.update(len(chunk))
    summarizer.report()


def summaries_of_file(
    path: FilePath, *, text_column: str | None = None, encoding: str | None = None, **options: Any
) -> Iterator[str]:
    """A stream of one summary for each row. Further arguments are those of `summarize_texts`."""
    table = Table(path, encoding)
    rows = _summarized_rows(table, find_column(table, "text", text_column), Summarizer(**options))
    return (row[SUMMARY_COLUMN] for row in rows)


def summarize_file(
    input_path: FilePath,
    output_path: FilePath,
    model: ModelName | None = None,
    *,
    text_column: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    device: str | None = None,
    **generate: Any,
) -> None:
    """Writes every input row and column, in order, plus `generated_summary`. Further arguments go to `generate`."""
    format_of(output_path)
    table = Table(input_path, encoding)
    text_column = find_column(table, "text", text_column)
    if SUMMARY_COLUMN in table.columns:
        raise ValueError(f"{input_path} already has a column {SUMMARY_COLUMN!r}: rename it, so that it is not lost")
    with staged_file(output_path, overwrite, [input_path]) as staged:
        rows = _summarized_rows(table, text_column, Summarizer(model, device, **generate))
        write_rows(staged, [*table.columns, SUMMARY_COLUMN], rows)
