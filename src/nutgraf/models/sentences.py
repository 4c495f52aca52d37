"""Splits a raw text into sentences, and a sentence into clauses."""

import re
from bisect import bisect_right
from collections.abc import Collection

from .text import clean

_SENTENCE_BREAK = re.compile(
    r"\n|(?<=[。！？；])(?![。！？；”’）])|(?<=[.!?])(?:\s+|(?<=[a-z].)(?=[A-Z]))|(?<=[!?;])(?=[\u3400-\u9fff])"
)
_CONTRAST = re.compile(r"; |,? (?:but|however|although|though|whereas)\b,? |，(?:但是|但|可是|不过)", re.IGNORECASE)


def split_sentences(text: str) -> list[str]:
    sentences = (" ".join(part.split()) for part in _SENTENCE_BREAK.split(clean(text)))
    return [sentence for sentence in sentences if any(map(str.isalnum, sentence))]


def sentences_at(text: str, offsets: Collection[int]) -> list[str]:
    """The sentences that hold these characters of a raw text."""
    if not offsets:
        return []
    ends = [found.end() for found in _SENTENCE_BREAK.finditer(text)]
    bounds = [0, *ends, len(text)]
    parts = {bisect_right(ends, offset) for offset in offsets}
    return [sentence for part in parts for sentence in split_sentences(text[bounds[part] : bounds[part + 1]])]


def split_clauses(text: str) -> list[str]:
    """Sentences, cut where they turn from one verdict to another."""
    return [clause for sentence in split_sentences(text) for clause in _CONTRAST.split(sentence) if clause]
