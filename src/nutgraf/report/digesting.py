"""One short paragraph for many texts."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ..models.language import language_of
from ..models.text import MAX_CHARACTERS
from .quotable import GAP, quotable
from .reading import Device, headlines_of, sentiments_of
from .review_digest import quotes_of, review_digest
from .themes import complaint_digest

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS, _LONGEST_WORD = 2_000, 2_000, 50
_BATCH_TEXTS = 2_000  # small groups wait for one another until the model has this many to read
_CHARACTERS_A_WORD = 2  # of Chinese


def digest(texts: Iterable[str | None], max_words: int = 60) -> str:
    """What most of the texts say, in their own words and in their balance of praise and complaint.

    It reads a seeded sample of 2,000, in their commonest language. Two characters of Chinese count as a word.
    It quotes no personal detail, greeting or signature.
    """
    if isinstance(texts, str | bytes) or max_words < 1:
        raise ValueError("pass a list of texts, and a max_words above 0")
    present = [text for text in texts if text is not None and text == text]  # pandas has NaN for a missing one
    if not all(isinstance(text, str) and len(text) <= MAX_CHARACTERS for text in present):
        raise ValueError(f"each text must be a string of at most {MAX_CHARACTERS:,} characters")
    [paragraph] = digests([present], max_words)
    return paragraph


def digests(groups: Iterable[Sequence[str]], max_words: int = 60, device: Device = None) -> Iterator[str]:
    """One for each group of texts, in order."""
    batch: list[_Sample] = []
    waiting = 0
    for texts in groups:
        batch.append(_sample(texts))
        waiting += len(batch[-1].texts)
        if waiting >= _BATCH_TEXTS:
            yield from _paragraphs(batch, max_words, device)
            batch, waiting = [], 0
    yield from _paragraphs(batch, max_words, device)


@dataclass
class _Sample:
    """All that a digest reads of a group."""

    texts: list[str]
    is_chinese: bool


def _sample(texts: Iterable[str]) -> _Sample:
    ordered = sorted(filter(None, texts))  # so that their order changes nothing
    drawn = random.Random(0).sample(ordered, min(len(ordered), _SAMPLE_TEXTS))
    openings = [_opening(quotable(text)) for text in drawn]
    languages = list(map(language_of, openings))
    language = max(("en", "zh", "other"), key=languages.count)
    kept = [text for text, own in zip(openings, languages, strict=True) if own == language]
    if language == "zh":  # a headline has no use for a gap
        return _Sample([text.replace(GAP, " ") for text in kept], is_chinese=True)
    return _Sample(kept, is_chinese=False)


def _opening(text: str) -> str:
    if len(text) <= _SAMPLE_CHARACTERS:
        return text
    opening = text[:_SAMPLE_CHARACTERS]
    last_space = opening.rfind(" ", _SAMPLE_CHARACTERS - _LONGEST_WORD)
    return f"{opening[:last_space] if last_space > 0 else opening} {GAP}"


def _paragraphs(samples: Sequence[_Sample], max_words: int, device: Device) -> Iterator[str]:
    """The model is called once for all of the Chinese texts, and once for all of the others' sentences."""
    headlines = headlines_of((text for one in samples if one.is_chinese for text in one.texts), device)
    quotes = {text: quotes_of(text) for one in samples if not one.is_chinese for text in one.texts}
    sentiments = sentiments_of(chain.from_iterable(quotes.values()), device)
    for sample in samples:
        if sample.is_chinese:
            own = [headlines[text] for text in sample.texts]
            yield complaint_digest(sample.texts, own, _CHARACTERS_A_WORD * max_words)
        else:
            yield review_digest([quotes[text] for text in sample.texts], sentiments, max_words)
