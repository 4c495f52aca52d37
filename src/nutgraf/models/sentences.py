"""Splits a raw text into sentences, and a sentence into clauses."""

import re

from .text import clean

_SENTENCE_BREAK = re.compile(
    r"\n|(?<=[。！？；])(?![。！？；”’）])|(?<=[.!?])(?:\s+|(?<=[a-z].)(?=[A-Z]))|(?<=[!?;])(?=[\u3400-\u9fff])"
)
_CONTRAST = re.compile(r"; |,? (?:but|however|although|though|whereas)\b,? |，(?:但是|但|可是|不过)", re.IGNORECASE)


def split_sentences(text: str) -> list[str]:
    sentences = (" ".join(part.split()) for part in _SENTENCE_BREAK.split(clean(text)))
    return [sentence for sentence in sentences if any(map(str.isalnum, sentence))]


def split_clauses(text: str) -> list[str]:
    """Sentences, cut where they turn from one verdict to another."""
    return [clause for sentence in split_sentences(text) for clause in _CONTRAST.split(sentence) if clause]
