"""The aspect and opinion words of a domain (section 2.2 of the typed-decoder paper)."""

import json
from dataclasses import dataclass
from enum import IntEnum
from os import PathLike
from pathlib import Path

from .text import word_key
from .versioning import FORMAT_VERSION, require_readable


class WordType(IntEnum):
    CONTEXT = 0
    ASPECT = 1
    OPINION = 2


@dataclass(frozen=True)
class Lexicon:
    """Lower-case aspect and opinion words. Any other word is context, and a word in both sets is an opinion."""

    aspects: frozenset[str] = frozenset()
    opinions: frozenset[str] = frozenset()

    def type_of(self, key: str) -> WordType:
        if key in self.opinions:
            return WordType.OPINION
        return WordType.ASPECT if key in self.aspects else WordType.CONTEXT

    def extended(self, other: "Lexicon") -> "Lexicon":
        """This lexicon plus the words of `other` that it lacks."""
        return Lexicon(self.aspects | (other.aspects - self.opinions), self.opinions | (other.opinions - self.aspects))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Lexicon":
        try:
            saved = json.loads(Path(path).read_bytes())
        except ValueError as error:
            raise ValueError(f"the lexicon {path} is not valid JSON: {error}") from None
        lists = [saved.get(name) if isinstance(saved, dict) else None for name in ("aspects", "opinions")]
        if isinstance(saved, dict):
            require_readable(saved, f"the lexicon {path}")
        keys = []
        for words in lists:
            if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
                raise ValueError(f'the lexicon {path} needs "aspects" and "opinions", each a list of words')
            keys.append(frozenset(word_key(word.strip()) for word in words if word.strip()))
        return cls(*keys)

    def to_json(self) -> str:
        saved = {"format_version": FORMAT_VERSION, "aspects": sorted(self.aspects), "opinions": sorted(self.opinions)}
        return json.dumps(saved, ensure_ascii=False, indent=1) + "\n"
