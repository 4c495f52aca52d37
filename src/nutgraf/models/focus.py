"""Narrows a text to what it says about one word or phrase."""

import re
from collections.abc import Sequence

from .boilerplate import boilerplate_spans
from .marking import without_spans
from .personal import personal_spans
from .sentences import sentences_at, split_clauses
from .text import HEADLINE_CHARACTERS, HEADLINE_WORDS, clean, split_words, word_key
from .word_roles import is_negator

_SHORTEST_CLAUSE = 3
_PAUSE = re.compile(r"(, | - |，| and (?=the |it |i |I |my ))")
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
    def __init__(self, phrase: str, plain: bool = False) -> None:
        """`plain` leaves personal details and boilerplate in."""
        self.plain = plain
        if not isinstance(phrase, str) or not any(map(str.isalnum, phrase)):
            raise ValueError(f"the focus must be a word or a phrase, not {phrase!r}")
        *first, last = phrase.lower().split()
        forms = sorted(_forms(last), key=len, reverse=True)
        pattern = r"[\s-]+".join([*map(re.escape, first), f"(?:{'|'.join(map(re.escape, forms))})"])
        self.by_character = bool(re.search("[\u3400-\u9fff]", phrase))
        self._find = re.compile(pattern if self.by_character else f"(?<![a-z0-9]){pattern}(?![a-z0-9])", re.I).search

    def is_in(self, text: str) -> bool:
        return bool(self._find(text))

    def clauses(self, text: str) -> list[str]:
        """Those that name the focus. One too short to say anything, such as "The battery?", takes the next along."""
        text = clean(text)
        if not self.is_in(text):
            return []
        clauses = split_clauses(
            text if self.plain else without_spans(text, personal_spans(text) + boilerplate_spans(text))
        )
        return [
            clause if len(split_words(clause, True)) > _SHORTEST_CLAUSE else " ".join(clauses[index : index + 2])
            for index, clause in enumerate(clauses)
            if self.is_in(clause)
        ]

    def narrowed(self, text: str, judged: Sequence[tuple[int, int]] = ()) -> str:
        """`judged` has the spans of the text's aspects. Where one names the focus, a passing mention is left out."""
        clauses = self.clauses(text)
        sentences = sentences_at(text, [start for start, end in judged if self.is_in(text[start:end])])
        clauses = [clause for clause in clauses if any(clause in one for one in sentences)] or clauses
        parts = (_OPENER.sub("", self._around(clause)) for clause in clauses)
        return " ".join(
            part if part.endswith((".", "!", "?", "。", "！", "？")) else part + self._stop for part in parts
        )

    def quote(self, text: str) -> str:
        """For when no summary names the focus: the first clause on it that is short enough, or else its name."""
        parts = [_OPENER.sub("", self._around(clause)).rstrip(".,;。，； ") for clause in self.clauses(text)]
        name = self._find(" ".join(parts))
        return next((part for part in parts if not self._is_long(part)), name[0] if name else "")

    @property
    def _stop(self) -> str:
        return "。" if self.by_character else "."

    def _is_long(self, text: str) -> bool:
        return len(text) > HEADLINE_CHARACTERS if self.by_character else len(split_words(text, True)) > HEADLINE_WORDS

    def _around(self, clause: str) -> str:
        """From the pause before the focus to the first pause at which something has been said."""
        parts = _PAUSE.split(clause)
        start = next((index for index in range(0, len(parts), 2) if self.is_in(parts[index])), None)
        if start is None:
            return clause
        while (
            start
            and parts[start - 1] == " and "
            and any(is_negator(word_key(word)) for word in split_words(parts[start - 2]))
        ):
            start -= 2  # "can't say it is sharp and the battery is good"
        spans = ("".join(parts[start:end]) for end in range(start + 1, len(parts) + 1, 2))
        enough = (
            span
            for span in spans
            if self.is_in(span) and len(split_words(span, True)) > _SHORTEST_CLAUSE * (1 + self.by_character)
        )
        return next(enough, clause)
