"""Narrows a text to what it says about one word or phrase."""

import re

from .sentences import split_clauses
from .text import clean, split_words

_LONGEST_QUOTE = 14  # words, or twice as many characters of Chinese
_SHORTEST_CLAUSE = 3
_PAUSE = re.compile(r"(, | - |，| and (?=the |it |i |I |my ))")
_NOT = re.compile(r"(?:\bnot|n['’]t)\b", re.IGNORECASE)
_OPENER = re.compile("^and ", re.IGNORECASE)
_IRREGULAR = {"lenses": "lens", "buses": "bus", "knives": "knife", "shelves": "shelf", "feet": "foot", "mice": "mouse"}
_IRREGULAR |= {word + "s": word for word in ("cookie", "movie", "hoodie", "selfie", "smoothie", "brownie", "veggie")}
_IRREGULAR |= {word: word for word in ("lens", "news", "series", "ios", "canvas")}


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "tches", "nches", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def _forms(word: str) -> set[str]:
    stem = singular(word)
    plurals = {stem + "s", re.sub("(?<=[sxzho])$", "es", stem), re.sub("y$", "ies", stem), re.sub("fe?$", "ves", stem)}
    return {word, stem, *plurals, *(plural for plural, own in _IRREGULAR.items() if own == stem)}


class Focus:
    def __init__(self, phrase: str) -> None:
        if not isinstance(phrase, str) or not any(map(str.isalnum, phrase)):
            raise ValueError(f"the focus must be a word or a phrase, not {phrase!r}")
        *first, last = phrase.lower().split()
        forms = sorted(_forms(last), key=len, reverse=True)
        pattern = r"[\s-]+".join([*map(re.escape, first), f"(?:{'|'.join(map(re.escape, forms))})"])
        self.by_character = bool(re.search("[\u3400-\u9fff]", phrase))
        self._find = re.compile(pattern if self.by_character else f"(?<![a-z0-9]){pattern}(?![a-z0-9])", re.I).search

    def is_in(self, text: str) -> bool:
        return bool(self._find(text))

    def accepts(self, summary: str, narrowed: str) -> bool:
        """A lone clause is easily taken for a complaint, so a negation must be its own."""
        return self.is_in(summary) and (bool(_NOT.search(narrowed)) or not _NOT.search(summary))

    def clauses(self, text: str) -> list[str]:
        """Those that name the focus. One too short to say anything, such as "The battery?", takes the next along."""
        clauses = split_clauses(text) if self.is_in(clean(text)) else []
        return [
            clause if len(split_words(clause, True)) > _SHORTEST_CLAUSE else " ".join(clauses[index : index + 2])
            for index, clause in enumerate(clauses)
            if self.is_in(clause)
        ]

    def narrowed(self, text: str) -> str:
        parts = (_OPENER.sub("", self._around(clause)) for clause in self.clauses(text))
        return " ".join(
            part if part.endswith((".", "!", "?", "。", "！", "？")) else part + self._stop for part in parts
        )

    def quote(self, text: str) -> str:
        """The text's own words on the focus, for when no summary names it."""
        parts = [_OPENER.sub("", self._around(clause)).rstrip(".,;。，； ") for clause in self.clauses(text)]
        return next((part for part in parts if not self._is_long(part)), min(parts, key=len, default=""))

    @property
    def _stop(self) -> str:
        return "。" if self.by_character else "."

    def _is_long(self, text: str) -> bool:
        return len(split_words(text, True)) > _LONGEST_QUOTE * (1 + self.by_character)

    def _around(self, clause: str) -> str:
        """From the pause before the focus to the first pause at which something has been said."""
        parts = _PAUSE.split(clause)
        start = next((index for index in range(0, len(parts), 2) if self.is_in(parts[index])), None)
        if start is None:
            return clause
        spans = ("".join(parts[start:end]) for end in range(start + 1, len(parts) + 1, 2))
        enough = (span for span in spans if len(split_words(span, True)) > _SHORTEST_CLAUSE * (1 + self.by_character))
        return next(enough, clause)
