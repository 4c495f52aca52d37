"""One short paragraph for many texts."""

import random
from collections.abc import Iterable, Sequence
from functools import cache

from ..loading import load_pipeline
from ..models.language import language_of
from ..models.text import MAX_CHARACTERS
from .review_digest import review_digest
from .themes import complaint_digest

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 2_000, 2_000
_CHARACTERS_A_WORD = 2  # of Chinese
_pipeline = cache(load_pipeline)


def digest(texts: Iterable[str | None], max_words: int = 60) -> str:
    """What most of the texts say, in their own words and in their balance of praise and complaint.

    It reads a seeded sample of 2,000, in their commonest language. Two characters of Chinese count as a word.
    """
    if isinstance(texts, str | bytes) or max_words < 1:
        raise ValueError("pass a list of texts, and a max_words above 0")
    present = [text for text in texts if text is not None and text == text]  # pandas has NaN for a missing one
    if not all(isinstance(text, str) and len(text) <= MAX_CHARACTERS for text in present):
        raise ValueError(f"each text must be a string of at most {MAX_CHARACTERS:,} characters")
    sample = _sample(present)
    languages = list(map(language_of, sample))
    language = max(("en", "zh", "other"), key=languages.count)
    sample = [text for text, own in zip(sample, languages, strict=True) if own == language]
    headlines = [one["summary_text"] for one in _pipeline("complaints-zh")(sample)] if language == "zh" else []
    return digest_of(sample, headlines, language, max_words)


def digest_of(texts: Sequence[str], headlines: Sequence[str], language: str, max_words: int = 60) -> str:
    """For texts in one language. Only Chinese needs their headlines."""
    if language == "zh":
        own = [headline if text else "" for text, headline in zip(texts, headlines, strict=True)]
        return complaint_digest(texts, own, _CHARACTERS_A_WORD * max_words)
    return review_digest(_sample(texts), max_words)


def _sample(texts: Iterable[str]) -> list[str]:
    ordered = sorted(text[:_SAMPLE_CHARACTERS] for text in texts if text)  # so that their order changes nothing
    return random.Random(0).sample(ordered, min(len(ordered), _SAMPLE_TEXTS))
