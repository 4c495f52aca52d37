"""Finds a new domain's aspects and opinions by word patterns, with no parser."""

from collections import Counter
from collections.abc import Sequence

from ..checkpoints import checkpoint
from ..models.lexicon import Lexicon
from ..models.text import split_words, word_key
from .stop_words import is_candidate

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 10_000, 1_500
_DETERMINERS = frozenset(("the", "this", "these", "a", "an", "my", "its", "our", "their"))
_COPULAS = frozenset(("is", "are", "was", "were", "seems", "feels", "looks"))
_INTENSIFIERS = frozenset(("very", "so", "too", "really", "super", "extremely", "quite", "pretty", "fairly", "not"))
_MIN_SHARE = 0.1  # of the texts that use a word, those in which it must fit a pattern


def bundled_lexicon() -> Lexicon:
    return Lexicon.load(f"{checkpoint('reviews-en')}/lexicon.json")


def extend_by_patterns(lexicon: Lexicon, texts: Sequence[str], min_texts: int) -> Lexicon:
    """Adds aspects from `great X` and `the X is poor`, and opinions from `is very X`. Known words keep their type."""
    distinct = list(dict.fromkeys(texts))
    sample = distinct[:: 1 + len(distinct) // _SAMPLE_TEXTS]
    reviews = [[word_key(word) for word in split_words(text[:_SAMPLE_CHARACTERS])] for text in sample]
    uses = Counter(word for words in reviews for word in set(words))

    def supported(found: Counter[str]) -> frozenset[str]:
        enough = (word for word, count in found.items() if count >= max(min_texts, _MIN_SHARE * uses[word]))
        return frozenset(filter(is_candidate, enough))

    opinions = supported(Counter(word for words in reviews for word in _graded(words)))
    lexicon = lexicon.extended(Lexicon(opinions=opinions))
    aspects = supported(Counter(word for words in reviews for word in _judged(words, lexicon)))
    return lexicon.extended(Lexicon(aspects=aspects))


def _graded(words: list[str]) -> set[str]:
    triples = zip(words, words[1:], words[2:], strict=False)
    return {word for verb, adverb, word in triples if verb in _COPULAS and adverb in _INTENSIFIERS - {"not", "really"}}


def _judged(words: list[str], lexicon: Lexicon) -> set[str]:
    words = [".", ".", *(word for word in words if word not in _INTENSIFIERS)]
    found = set()
    for index, word in enumerate(words):
        if word in lexicon.opinions and word not in _COPULAS:
            # Requiring the start of a noun phrase leaves out the verb in "the battery easily lasts".
            if (
                words[index - 1] in _DETERMINERS
                or words[index - 1] in ("has", "with")
                or not words[index - 1].isalpha()
            ):
                found.update(words[index + 1 : index + 2])
            if words[index - 1] in _COPULAS and _DETERMINERS.intersection(words[max(0, index - 4) : index - 2]):
                found.add(words[index - 2])
    return found
