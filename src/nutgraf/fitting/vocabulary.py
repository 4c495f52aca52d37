"""Chooses the words that a model reads and generates."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from ..data.pairs import Pair
from ..models.lexicon import Lexicon, WordType
from ..models.memo import Memo
from ..models.text import clean, split_chunk, word_key
from ..models.token_ids import RESERVED_WORDS

_SENTENCE_OPENER = re.compile(r"(?:^|[.!?:\n])\s*\S*")
_ADDRESS = re.compile(r".@|://|\w\.(com|net|org|gov|edu|cn)\b")
_SPELLING_SAMPLE = 20_000
_MAX_WORD_CHARACTERS = 24
_MAX_DIGITS = 4


@dataclass
class Vocabulary:
    """Words in their usual spelling, without the reserved ones."""

    generated: list[str] = field(default_factory=list)
    read_only: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, words: Sequence[str], generated_size: int) -> "Vocabulary":
        return cls(list(words[len(RESERVED_WORDS) : generated_size]), list(words[generated_size:]))

    @property
    def words(self) -> list[str]:
        return [*RESERVED_WORDS, *self.generated, *self.read_only]

    @property
    def generated_size(self) -> int:
        return len(RESERVED_WORDS) + len(self.generated)

    def extended(self, other: "Vocabulary") -> "Vocabulary":
        """Both vocabularies' words, in this one's spelling."""
        spelling = {word_key(word): word for word in other.words + self.words}
        generated = dict.fromkeys(map(word_key, self.generated + other.generated))
        read_only = dict.fromkeys(map(word_key, self.read_only + other.read_only))
        return Vocabulary([spelling[k] for k in generated], [spelling[k] for k in read_only if k not in generated])

    def sorted_by_type(self, lexicon: Lexicon) -> tuple["Vocabulary", Counter[WordType]]:
        """With each type's generated words together, and how many there are of each."""
        types = {word: lexicon.type_of(word_key(word)) for word in self.generated}
        return Vocabulary(sorted(types, key=types.__getitem__), self.read_only), Counter(types.values())


def may_be_stored(key: str) -> bool:
    """False for what could identify someone however often it occurs: addresses, links and long numbers."""
    return not _ADDRESS.search(key) and len(key) <= _MAX_WORD_CHARACTERS and sum(map(str.isdigit, key)) <= _MAX_DIGITS


def fit_vocabulary(
    pairs: Sequence[Pair], languages: Sequence[str], size: int, generated_size: int, min_rows: int
) -> Vocabulary:
    """The commonest words of those in at least `min_rows` different texts. The summaries' commonest are generated."""
    by_character = "zh" in languages
    chunk_keys = Memo(lambda chunk: [word_key(word) for word in split_chunk(chunk, by_character)])

    def keys(text: str) -> set[str]:
        return set(chain.from_iterable(map(chunk_keys.__getitem__, clean(text).split())))

    in_rows: Counter[str] = Counter()
    in_summaries: Counter[str] = Counter()
    for text, summary in dict(pairs).items():
        summary_keys = keys(summary)
        in_summaries.update(summary_keys)
        in_rows.update(keys(text) | summary_keys)

    allowed = {key for key, rows in in_rows.items() if rows >= min_rows and may_be_stored(key)} - set(RESERVED_WORDS)
    # A number or a Chinese place code that the text lacks would be a guess, so these can only be copied.
    guess = re.compile(r"[\dA-Za-z]" if list(languages) == ["zh"] else r"\d")
    writable = (key for key in allowed if in_summaries[key] and not guess.search(key))
    generated = sorted(writable, key=lambda key: (-in_summaries[key], -in_rows[key], key))[:generated_size]
    read_only = sorted(allowed - set(generated), key=lambda key: (-in_rows[key], key))[: max(0, size - len(generated))]
    spelling = _usual_spellings((pair.text for pair in pairs[:: 1 + len(pairs) // _SPELLING_SAMPLE]), by_character)
    return Vocabulary(*([spelling.get(key, key) for key in part] for part in (generated, read_only)))


def _usual_spellings(texts: Iterable[str], by_character: bool) -> dict[str, str]:
    """How each word is most often written in the middle of a sentence."""
    texts = (clean(text) if by_character else _SENTENCE_OPENER.sub(" ", clean(text)) for text in texts)
    chunks = Counter(chain.from_iterable(map(str.split, texts)))
    forms: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for word in split_chunk(chunk, by_character):
            forms[word] += count
    return {word_key(word): word for word, _ in reversed(forms.most_common())}
