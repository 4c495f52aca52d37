"""Tells summaries that were made by deleting words from titles that were written freely."""

from collections.abc import Sequence
from statistics import fmean

from ..data.pairs import Pair
from ..models.text import HEADLINE_CHARACTERS, HEADLINE_WORDS, split_words, word_key
from ..models.word_roles import GLUE

_SAMPLE_ROWS = 500
_LEAST_SHARE = 0.9


def glue_words(languages: Sequence[str]) -> list[str]:
    """As the models read them, and so Chinese by character."""
    return [part for language in languages for word in GLUE.get(language, ()) for part in split_words(word, True)]


def headline_room(languages: Sequence[str]) -> int:
    return HEADLINE_CHARACTERS if "zh" in languages else HEADLINE_WORDS


def are_extracts(pairs: Sequence[Pair], languages: Sequence[str]) -> bool:
    """Whether nearly all summaries hold only their text's words and glue, and are as short as a headline."""
    glue, by_character = set(glue_words(languages)), "zh" in languages

    def is_extract(text: str, summary: str) -> bool:
        written, read = (list(map(word_key, split_words(one, by_character))) for one in (summary, text))
        return len(written) <= headline_room(languages) and glue.union(read).issuperset(written)

    return fmean(is_extract(*pair) for pair in pairs[:: 1 + len(pairs) // _SAMPLE_ROWS]) >= _LEAST_SHARE


def are_capitalized(pairs: Sequence[Pair]) -> bool:
    return 2 * sum(summary[:1].isupper() for _, summary in pairs) > len(pairs)
