"""What `pipeline("summarization")` gives when no model is named: each text goes to the model of its language."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from transformers import AutoModelForSeq2SeqLM

from .checkpoints import BUNDLED, checkpoint
from .models.marking import message_language
from .models.pipeline_summarization import SummarizationPipeline
from .models.text import clean

# transformers does not tell a pipeline that its model was the default, so the default has a spelling of its own.
DEFAULT_MODEL = checkpoint("reviews-en") + "/."
_MODEL_OF_LANGUAGE = {language: name for name, language in BUNDLED.items()}


class BundledSummarizationPipeline(SummarizationPipeline):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._routes_by_language = self.model.name_or_path == DEFAULT_MODEL
        self._others: dict[str, SummarizationPipeline] = {}

    def routes(self, texts: Sequence[str]) -> list[tuple[SummarizationPipeline, list[int]]]:
        if not self._routes_by_language:
            return super().routes(texts)
        indices = defaultdict(list)
        for index, text in enumerate(texts):
            language = message_language(text)
            if language or clean(text).strip():
                indices[language or "en"].append(index)  # which quotes a text without letters
        return [
            (self._pipeline_for(language), indices[language]) for language in _MODEL_OF_LANGUAGE if language in indices
        ]

    def _pipeline_for(self, language: str) -> SummarizationPipeline:
        if language in self.tokenizer.languages:
            return self
        if language not in self._others:
            folder = checkpoint(_MODEL_OF_LANGUAGE[language])
            model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=self.model.dtype)
            self._others[language] = SummarizationPipeline(model, model.tokenizer, device=self.device)
            self._others[language].mixed_precision = self.mixed_precision
        return self._others[language]
