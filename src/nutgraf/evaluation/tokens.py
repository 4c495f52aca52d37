"""The tokens that summaries are scored by."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rouge_score.tokenizers import DefaultTokenizer, Tokenizer

_CHINESE = "[\u3400-\u9fff]"
_english = DefaultTokenizer(use_stemmer=True)


@lru_cache(maxsize=1 << 17)
def _stems(chunk: str) -> list[str]:
    return _english.tokenize(chunk)


class ScoringTokenizer(Tokenizer):
    """English is stemmed. Chinese goes by character, with a run of Latin letters and digits as one token."""

    def __init__(self, references: Sequence[str]) -> None:
        self.is_chinese = 2 * sum(bool(re.search(_CHINESE, text)) for text in references) > len(references)

    def tokenize(self, text: str) -> list[str]:
        if self.is_chinese:
            return re.findall(f"{_CHINESE}|[a-z0-9]+", text.lower())
        return [stem for chunk in text.split() for stem in _stems(chunk)]
