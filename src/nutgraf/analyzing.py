"""Adds each row's headline, sentiment, aspects and confidence to a file."""

from collections.abc import Sequence
from typing import Any

from .data.formats import FilePath, Row
from .data.labels import ASPECT_COLUMNS, aspect_cells
from .loading import ModelName
from .summarizing import SUMMARY_COLUMN, Summarizer, write_with_results


class Analyzer(Summarizer):
    columns = (SUMMARY_COLUMN, "sentiment", *ASPECT_COLUMNS.values(), "confidence")
    number_columns = ("confidence",)

    def __init__(self, model: ModelName | None = None, device: str | None = None, **generate: Any) -> None:
        super().__init__(model, device, **generate, analyze=True)
        self.pipeline.require_analysis()

    def cells_of(self, result: dict[str, Any]) -> Row:
        sentiment, confidence = {"sentiment": result["sentiment"] or ""}, {"confidence": result["confidence"]}
        return super().cells_of(result) | sentiment | aspect_cells(result["aspects"]) | confidence

    def new_names(self, columns: Sequence[str], table_name: str) -> dict[str, str]:
        """An input's own `sentiment` is common enough, so it moves aside rather than stop the job."""
        names = {name: f"input_{name}" for name in self.columns if name in columns}
        for name in names:
            while names[name] in columns:
                names[name] = f"input_{names[name]}"
        return names


def analyze_file(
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
    """Writes every input row and column, in order, plus `Analyzer.columns`. Further arguments go to the pipeline."""
    analyzer = Analyzer(model, device, **generate)
    write_with_results(analyzer, input_path, output_path, text_column, encoding, overwrite, resume)
