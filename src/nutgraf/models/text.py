"""Cleaning text, splitting it into words, and joining words back into text."""

import html
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html.entities import html5

import regex

MAX_CHARACTERS = 50_000
HEADLINE_WORDS, HEADLINE_CHARACTERS = 14, 30  # the most in English, and in Chinese
SENTENCE_ENDS = (".", "!", "?", "...", "。", "！", "？", "；")

_TAGS = "a|b|blockquote|br|div|em|font|h[1-6]|hr|i|img|li|ol|p|span|strong|table|td|tr|u|ul"
_NOISE = regex.compile(
    rf"""(?=[<&\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff])(?:
        (?P<tag> </?(?i:{_TAGS})(?:\s++[\w-]++=[^<>]*+)?\s*+/?> | &lt;(?i:br)\s*+/?&gt; )
      | &(?:amp;){{0,3}}(?P<entity> \#[0-9]{{1,7}}; | \#[xX][0-9a-fA-F]{{1,6}}; | [a-zA-Z][a-zA-Z0-9]{{1,30}}; )
      | (?P<invisible> [\xad\u200b\u200e\u200f\u2060\ufeff] )
      | [^<&]
    )""",
    regex.VERBOSE,
)

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d]*+"
_WORD = rf"""
    https?://[!-~]*[A-Za-z0-9/]
  | {_LETTER}[{_LETTER}._+-]{{0,63}}+@{_RUN}(?:[.-]{_RUN})*
  | [A-Za-z](?:\.[A-Za-z]){{1,7}}(?!{_LETTER}|['’])\.? | [wW]/$
  | ^[$€£]?\.(?:\d{_LETTER}*+|apk|avi|com|docx?|epub|exe|jpg|mkv|mobi|mp[34]|pdf|txt|zip)(?!{_LETTER})
  | [$€£¥\#]?{_RUN}
    (?: (?: [-'’&_] | (?<=\d)[.:/](?=\d) | (?<=\d),(?=\d{{3}}) | \.(?=(?:com|net|org|gov|edu|cn)\b) ) {_RUN} )*
    (?: (?<=\d)(?:[%"]|''|(?<![“]\S{{1,40}})”) | \++(?!{_LETTER}) )?
  | [!?]+ | \.+ | …+ | 。+ | [！？]+ | -+ | —+ | \*+
  | \X
"""
# Chinese is read by character. Elsewhere a run of Chinese characters is a name, to be copied whole.
_WORD_PATTERNS = {
    by_character: regex.compile(rf"{unspaced} | {_WORD}", regex.VERBOSE | regex.V1)
    for by_character, unspaced in [(True, rf"[{_UNSPACED}]\p{{M}}*"), (False, rf"[{_UNSPACED}][{_UNSPACED}\p{{M}}]*")]
}
_CLOSING = regex.compile(r"[.,!?;:…%/\p{Pe}\p{Pf}]+")
_OPENING = regex.compile(r"[/¿¡\p{Ps}\p{Pi}]")
_WIDE_PUNCTUATION = regex.compile(r"[[\u3001-\u303f\uff01-\uff65]--[\p{L}\p{N}]]", regex.V1)
_UNSPACED_WORD = regex.compile(rf"[{_UNSPACED}]")
_QUOTES = ('"', "'")


def _replacement(noise: regex.Match[str]) -> str:
    if noise["tag"]:
        return "\n"
    if entity := noise["entity"]:
        known = entity.startswith("#") or entity in html5
        return clean(html.unescape(f"&{entity}")) if known else noise[0]
    return "" if noise["invisible"] else " "


def clean(text: str) -> str:
    """Drop markup, control and invisible characters, and resolve HTML entities."""
    if text.isprintable() and "<" not in text and "&" not in text:
        return text
    return _NOISE.sub(_replacement, text)


def split_chunk(chunk: str, by_character: bool) -> list[str]:
    """The words of a stretch of clean text without white space. Together they are the whole chunk."""
    if chunk.isalpha() and chunk.isascii():
        return [chunk]
    return _WORD_PATTERNS[by_character].findall(chunk)


def split_words(text: str, by_character: bool = False) -> list[str]:
    """The words and punctuation marks of a raw text."""
    return [word for chunk in clean(text).split() for word in split_chunk(chunk, by_character)]


def word_spans(text: str, by_character: bool = False) -> Iterator[tuple[int, int]]:
    """Where each word of `split_words` starts and ends in the raw text."""
    edit_ends, shifts = [0], [0]  # in the clean text, and what to add from there on
    for noise in _NOISE.finditer(text):
        shifts.append(shifts[-1] + len(noise[0]) - len(_replacement(noise)))
        edit_ends.append(noise.end() - shifts[-1])
    cleaned, end = clean(text), 0
    for word in split_words(text, by_character):
        start = cleaned.index(word, end)
        end = start + len(word)
        yield start + shifts[bisect_right(edit_ends, start) - 1], end + shifts[bisect_right(edit_ends, end) - 1]


def word_key(word: str) -> str:
    """What a word's spellings share: `WiFi` and `wifi` are one word, and so are `!` and `!!!`."""
    if word[0] in "!?。！？":
        return word[0]
    if word.startswith(("..", "…")):
        return "..."
    return word.lower().replace("’", "'")


@lru_cache(maxsize=1 << 16)
def tight_sides(word: str, by_character: bool) -> tuple[bool, bool]:
    """Whether a word never takes a space before it, and after it."""
    if word[0].isascii() and word[0].isalnum():
        return False, False
    if _WIDE_PUNCTUATION.match(word) or (by_character and _UNSPACED_WORD.match(word)):
        return True, True
    return bool(_CLOSING.fullmatch(word)), bool(_OPENING.match(word))


def join_words(words: Iterable[tuple[str, bool]], by_character: bool) -> str:
    """Natural text from words, each with whether it was written against the word before it."""
    parts: list[str] = []
    after_tight, open_quote = True, None
    for word, glued in words:
        before, after = tight_sides(word, by_character)
        if word in _QUOTES:
            before = glued or open_quote == word
            after = not before
            open_quote = word if after else None
        parts.append(word if glued or before or after_tight else " " + word)
        after_tight = after
    return "".join(parts)
