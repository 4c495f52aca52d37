"""One short paragraph for many texts, made of their own sentences."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..fitting.polarity import verdict_of
from ..models.language import language_of
from ..models.sentences import split_clauses, split_sentences
from ..models.text import MAX_CHARACTERS
from .terms import is_content, terms_of

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS, _SHORTLIST = 2_000, 2_000, 400
_SHORTEST, _LONGEST = 4, 24  # words of a sentence
_CHARACTERS_A_WORD = 2  # of Chinese
_PERSONAL = frozenset(("i", "my", "me", "we", "our", "us", "he", "she", "her", "his", "im", "ive"))
# A sentence that opens so leans on the one before it.
_DEPENDENT = re.compile(r"^(?:(?:and|but|so|also|plus|however|overall|anyway|now|then|yes|well|oh)\b[, ]+)+", re.I)
# Tuned on the training and validation rows of the Amazon and Yelp sets (docs/data.md).
_WORD_COST, _PERSONAL_COST, _FUNCTION_WEIGHT, _REPEAT_WEIGHT = 0.1, 1.0, 0.8, 0.7
_FIRST_TEXT_WEIGHT, _SHARE_POWER, _LENGTH_POWER = 0.3, 0.7, 0.9


@dataclass
class Sentence:
    text: str
    words: int
    terms: Counter[str]
    verdict: int


def digest(texts: Iterable[str | None], max_words: int = 60) -> str:
    """What most of the texts say, in their own words and in their balance of praise and complaint.

    It reads a seeded sample of 2,000, in their commonest language. Two characters of Chinese count as a word.
    """
    sample, is_chinese = _sample(texts, max_words)
    by_text = [_sentences(text, is_chinese) for text in sample]
    in_texts = Counter(term for sentences in by_text for term in {t for one in sentences for t in one.terms})
    weights = _weights(in_texts, len(sample))
    distinct = list({one.text.lower(): one for sentences in by_text for one in sentences}.values())
    fitting = [one for one in distinct if _SHORTEST <= one.words <= min(_LONGEST, max_words)]
    candidates = fitting or [_cut(one, max_words, is_chinese) for one in distinct]
    verdicts = Counter(_sign(sum(one.verdict for one in sentences)) for sentences in by_text)
    complaints = verdicts[-1] / max(1, verdicts[-1] + verdicts[1])
    chosen = _choose(_shortlist(candidates, weights), weights, complaints, max_words)
    chosen.sort(key=lambda one: one.verdict * (1 if complaints > 0.5 else -1))  # the majority's view first
    return ("" if is_chinese else " ").join(_finished(one.text, is_chinese) for one in chosen)


def _sample(texts: Iterable[str | None], max_words: int) -> tuple[list[str], bool]:
    if isinstance(texts, str | bytes) or max_words < 1:
        raise ValueError("pass a list of texts, and a max_words above 0")
    present = [text for text in texts if text is not None and text == text]  # pandas has NaN for a missing one
    if not all(isinstance(text, str) and len(text) <= MAX_CHARACTERS for text in present):
        raise ValueError(f"each text must be a string of at most {MAX_CHARACTERS:,} characters")
    ordered = sorted(text[:_SAMPLE_CHARACTERS] for text in present if text)  # so that their order changes nothing
    sample = random.Random(0).sample(ordered, min(len(ordered), _SAMPLE_TEXTS))
    languages = list(map(language_of, sample))
    commonest = max(("en", "zh", "other"), key=languages.count)
    return [text for text, language in zip(sample, languages, strict=True) if language == commonest], commonest == "zh"


def _sentences(text: str, is_chinese: bool) -> list[Sentence]:
    parts = split_sentences(text) + ([] if is_chinese else split_clauses(text))
    if is_chinese:  # its sentences run on, so take two clauses at a time
        clauses = [part.split("，") for part in parts]
        parts = ["，".join(one[start : start + 2]) for one in clauses for start in range(max(1, len(one) - 1))]
    parts = [_DEPENDENT.sub("", part).strip(",;:-*， ") for part in dict.fromkeys(parts)]
    return [
        Sentence(part, _words(part, is_chinese), Counter(terms_of(part, is_chinese)), verdict_of(part))
        for part in parts
        if part
    ]


def _words(text: str, is_chinese: bool) -> int:
    return len(text) // _CHARACTERS_A_WORD + 1 if is_chinese else len(text.split())


def _cut(sentence: Sentence, max_words: int, is_chinese: bool) -> Sentence:
    """For texts that have no sentence of a usable length."""
    if sentence.words <= max_words:
        return sentence
    text = (
        sentence.text[: _CHARACTERS_A_WORD * max_words - 1]
        if is_chinese
        else " ".join(sentence.text.split()[:max_words])
    )
    return Sentence(text + "…", max_words, Counter(terms_of(text, is_chinese)), sentence.verdict)


def _weights(in_texts: Counter[str], texts: int) -> dict[str, float]:
    """How likely someone who summarized the texts would be to use each word."""
    top = max((count for term, count in in_texts.items() if is_content(term)), default=1)

    def weight(term: str, count: int) -> float:
        if term in _PERSONAL:
            return -_PERSONAL_COST
        if not is_content(term):
            return _FUNCTION_WEIGHT * count / texts * term.isascii() - _WORD_COST
        return ((count - 1 + _FIRST_TEXT_WEIGHT) / top) ** _SHARE_POWER - _WORD_COST

    return {term: weight(term, count) for term, count in in_texts.items()}


def _gain(sentence: Sentence, weights: dict[str, float], used: Counter[str]) -> float:
    """For each word of its length. A content word counts once, and a function word less each time."""
    total = 0.0
    for term, count in sentence.terms.items():
        weight = weights.get(term, 0)
        if weight < 0:
            total += weight * count
        elif is_content(term):
            total += 0 if used[term] else weight
        else:
            total += weight * sum(_REPEAT_WEIGHT**n for n in range(used[term], used[term] + count))
    return total / sentence.words**_LENGTH_POWER


def _shortlist(candidates: Sequence[Sentence], weights: dict[str, float]) -> list[Sentence]:
    """The best of each verdict, with few on any one word, so that there is something left to say after the first."""
    kept, on_topic = [], Counter[tuple[str, int]]()
    for sentence in sorted(candidates, key=lambda one: -_gain(one, weights, Counter())):
        topic = max(filter(is_content, sentence.terms), key=lambda term: weights.get(term, 0), default="")
        on_topic[topic, sentence.verdict] += 1
        kept += [sentence] * (on_topic[topic, sentence.verdict] <= _SHORTLIST // 20)
    return kept[: 5 * _SHORTLIST]


def _choose(candidates: list[Sentence], weights: dict[str, float], complaints: float, room: int) -> list[Sentence]:
    chosen: list[Sentence] = []
    used: Counter[str] = Counter()

    def is_new(sentence: Sentence) -> bool:
        content = list(filter(is_content, sentence.terms))
        return not chosen or (bool(content) and 2 * sum(term in used for term in content) <= len(content))

    while candidates := [one for one in candidates if one.words <= room and is_new(one)]:
        # A verdict waits while it already has more than its share.
        verdicts = Counter(one.verdict for one in chosen)
        due = -1 if verdicts[-1] + 0.5 <= complaints * (verdicts[-1] + verdicts[1] + 1) else 1
        pool = [one for one in candidates if one.verdict == due or (one.verdict == 0 and due == 1)]
        pool = pool or [one for one in candidates if one.verdict != -due]
        best = max(pool or ([] if chosen else candidates), key=lambda one: _gain(one, weights, used), default=None)
        if best is None:
            break
        chosen.append(best)
        used, room = used + best.terms, room - best.words
    return chosen


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


def _finished(text: str, is_chinese: bool) -> str:
    text = text[0].upper() + text[1:] if text.split()[0].islower() else text
    return text if text.endswith(tuple(".!?…。！？；")) else text + ("。" if is_chinese else ".")
