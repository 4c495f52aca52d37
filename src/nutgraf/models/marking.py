"""Finds the stretches of a text that the tokenizer marks (see `token_ids.Mark`)."""

import re
from collections.abc import Iterable, Iterator

from .boilerplate import boilerplate_spans
from .chinese import ChineseWords
from .language import language_of
from .personal import personal_spans
from .text import clean
from .token_ids import Mark
from .word_roles import CHINESE_NEGATORS, SWEEPING, is_chinese_negator, is_negator

MarkedSpan = tuple[int, int, Mark]
_AFTER_LINE_BREAK = re.compile(r"\n[^\S\n]*\S")
_AFTER_CHINESE_SPACE = re.compile(r"[\u3400-\u9fff]\s+(?=[\u3400-\u9fff])")
_NEGATING_PHRASE = re.compile(r"anything (but)\b|far (from)\b")
_SPLIT_UNIT = re.compile(r"-(?<![^\s(]-)\d|/(?<=\b\w/)\w\b", re.ASCII)  # -20 and A/C, which are several words
_CHINESE_NEGATOR = re.compile(f"[{CHINESE_NEGATORS}]")


def word_marks(key: str, is_known: bool) -> list[Mark]:
    """Those that a word has wherever it stands."""
    marks = [Mark.NEGATOR] if is_negator(key) else []
    if key in SWEEPING:
        marks.append(Mark.SWEEPING)
    if not (is_known or any(map(str.isalnum, key))):
        marks.append(Mark.SYMBOL)
    return marks


def marked_spans(text: str, chinese: ChineseWords | None) -> list[MarkedSpan]:
    """For a clean text."""
    spans = [(start, end, Mark.PERSONAL) for start, end in personal_spans(text)]
    spans += [(start, end, Mark.BOILERPLATE) for start, end in boilerplate_spans(text)]
    if "anything but" in text or "far from" in text:
        spans += [
            (*one.span(one.lastindex or 0), Mark.NEGATOR | Mark.JOINED) for one in _NEGATING_PHRASE.finditer(text)
        ]
    if "-" in text or "/" in text:
        spans += [(one.start() + (one[0][0] == "-"), one.end(), Mark.JOINED) for one in _SPLIT_UNIT.finditer(text)]
    if "\n" in text:
        spans += [(found.end() - 1, found.end(), Mark.BREAK) for found in _AFTER_LINE_BREAK.finditer(text)]
    if not text.isascii():
        spans += [(found.end(), found.end() + 1, Mark.BREAK) for found in _AFTER_CHINESE_SPACE.finditer(text)]
        spans += _chinese_spans(text, chinese)
    return spans


def without_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """A space takes the place of each."""
    parts, end = [], 0
    for start, stop in sorted(spans):
        parts += [text[end:start]] if start >= end else []
        end = max(end, stop)
    return " ".join([*parts, text[end:]])


def message_language(text: str) -> str | None:
    """Of what a model reads in a raw text. A translation's original, or a quoted message, may be in another."""
    if "\n" in text or "(" in text or "（" in text:
        text = clean(text)
        text = without_spans(text, boilerplate_spans(text))
    return language_of(text)


def _chinese_spans(text: str, chinese: ChineseWords | None) -> Iterator[MarkedSpan]:
    """Without a dictionary, each character is a word."""
    if chinese is None:
        yield from ((*found.span(), Mark.NEGATOR) for found in _CHINESE_NEGATOR.finditer(text))
        return
    text = chinese.simplified(text)
    for start, end in chinese.spans(text):
        if end - start > 1:
            yield start + 1, end, Mark.JOINED
        if (found := _CHINESE_NEGATOR.search(text, start, end)) and is_chinese_negator(text[start:end]):
            yield *found.span(), Mark.NEGATOR
