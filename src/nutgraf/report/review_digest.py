"""One short paragraph for many reviews, made of their own sentences."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from pathlib import Path

from ..models.sentences import split_clauses, split_sentences
from .quotable import GAP
from .subjects import NO_VERDICT, VERDICTS, sign
from .terms import is_content, terms_of

_SHORTLIST, _ON_ONE_WORD = 2_000, 20
_SHORTEST, _LONGEST = 4, 24  # words of a sentence
_MANY_SENTENCES, _SHORTEST_OF_MANY, _SHARED_PAIRS = 600, 6, 0.7
_STATEMENT = re.compile(r"(?:The|This|These|It|They|Very|Great|Good|Nice|Poor|Not|Easy)\b[^\"()?]*\w\w[.!]")
_PERSONAL = frozenset(("i", "my", "me", "we", "our", "us", "he", "she", "her", "his", "im", "ive"))
# A sentence that opens so leans on the one before it.
_DEPENDENT = re.compile(r"^(?:(?:and|but|so|also|plus|however|overall|anyway|now|then|yes|well|oh)\b[, ]+)+", re.I)
# Tuned on the training and validation rows of the Amazon and Yelp sets (docs/data.md).
_WORD_COST, _PERSONAL_COST, _FUNCTION_WEIGHT, _REPEAT_WEIGHT = 0.1, 0.4, 0.8, 0.7
_FIRST_TEXT_WEIGHT, _SHARE_POWER, _LENGTH_POWER, _BIAS_WEIGHT = 0.3, 0.7, 0.9, 2
WORDS_FILE = Path(__file__).with_name("digest_words.json")  # written by scripts/fit_digest_words.py


@dataclass
class Sentence:
    text: str
    words: int
    terms: Counter[str]
    sentiment: str | None

    @property
    def verdict(self) -> int:
        """A mixed sentence has none of its own: its clauses speak for it."""
        return VERDICTS.get(self.sentiment or "neutral", NO_VERDICT)

    @property
    def has_praise(self) -> bool:
        return self.sentiment in ("positive", "mixed")


def review_digest(texts: Sequence[Sequence[str]], sentiments: Mapping[str, str | None], max_words: int) -> str:
    """`texts` has the `quotes_of` each review, and `sentiments` has the model's for every quote."""
    by_text = [[_sentence(quote, sentiments[quote]) for quote in quotes] for quotes in texts]
    in_texts = Counter(term for sentences in by_text for term in {t for one in sentences for t in one.terms})
    weights = _weights(in_texts, len(texts))
    faulted = _faulted_terms(by_text)
    true_of_most = [one for one in chain(*by_text) if not one.has_praise or faulted.isdisjoint(one.terms)]
    distinct = list({one.text.lower(): one for one in true_of_most}.values())
    fitting = [one for one in distinct if _SHORTEST <= one.words <= min(_LONGEST, max_words) and GAP not in one.text]
    candidates = _well_said(fitting) or fitting
    # A verdict that is only ever given curtly, at length or around a gap, still needs its say.
    voiced = {one.verdict for one in candidates} | ({0} if candidates else set())
    candidates += [_cut(one, max_words) for one in distinct if one.verdict not in voiced]
    verdicts = Counter(sign(sum(one.verdict for one in sentences)) for sentences in by_text)
    complaints = verdicts[-1] / max(1, verdicts[-1] + verdicts[1])
    chosen = _choose(_shortlist(candidates, weights), weights, complaints, max_words)
    chosen.sort(key=lambda one: one.verdict * (1 if complaints > 0.5 else -1))  # the majority's view first
    return " ".join(_finished(one.text) for one in chosen)


def quotes_of(text: str) -> list[str]:
    """A review's sentences and their clauses, each trimmed to stand alone."""
    whole_and_parts = dict.fromkeys(split_sentences(text) + split_clauses(text))
    parts = (_DEPENDENT.sub("", part).strip(",;:-* ") for part in whole_and_parts)
    parts = (part.strip('" ') if part.count('"') % 2 else part for part in parts)
    return [part for part in parts if any(map(str.isalnum, part))]


def _sentence(quote: str, sentiment: str | None) -> Sentence:
    return Sentence(quote, len(quote.split()), Counter(terms_of(quote)), sentiment)


def _faulted_terms(by_text: list[list[Sentence]]) -> set[str]:
    """What draws complaints far more than other things do, so that one reviewer's praise of it would mislead."""
    votes = Counter(
        vote
        for sentences in by_text
        for vote in {(term, one.verdict) for one in sentences for term in one.terms if is_content(term)}
    )
    verdicts = Counter(one.verdict for one in chain(*by_text))
    odds = 2 * max(1, verdicts[-1] / max(1, verdicts[1]))
    return {term for (term, verdict), count in votes.items() if verdict < 0 and count > max(2, odds * votes[term, 1])}


def _well_said(sentences: list[Sentence]) -> list[Sentence]:
    """Many texts leave room to be choosy: whole statements that give a verdict, in phrases that others use too."""
    if len(sentences) < _MANY_SENTENCES:
        return []
    pairs = [list(pairwise(terms_of(one.text))) for one in sentences]
    uses = Counter(chain.from_iterable(pairs))
    return [
        one
        for one, own in zip(sentences, pairs, strict=True)
        if one.words >= _SHORTEST_OF_MANY
        and one.verdict
        and _STATEMENT.fullmatch(one.text)
        and sum(uses[pair] > 1 for pair in own) >= _SHARED_PAIRS * len(own)
    ]


def _cut(sentence: Sentence, max_words: int) -> Sentence:
    """For texts that have no sentence of a usable length."""
    if sentence.words <= max_words:
        return sentence
    text = " ".join(sentence.text.split()[:max_words])
    return Sentence(text + "…", max_words, Counter(terms_of(text)), sentence.sentiment)


def _weights(in_texts: Counter[str], texts: int) -> dict[str, float]:
    """How likely someone who summarized the texts would be to use each word."""
    top = max((count for term, count in in_texts.items() if is_content(term)), default=1)

    def weight(term: str, count: int) -> float:
        if term in _PERSONAL:
            return -_PERSONAL_COST
        if not is_content(term):
            return _FUNCTION_WEIGHT * count / texts - _WORD_COST
        return ((count - 1 + _FIRST_TEXT_WEIGHT) / top) ** _SHARE_POWER - _WORD_COST

    biases = _biases()
    return {term: weight(term, count) + _BIAS_WEIGHT * biases.get(term, 0) for term, count in in_texts.items()}


@cache
def _biases() -> dict[str, float]:
    return json.loads(WORDS_FILE.read_bytes())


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
        kept += [sentence] * (on_topic[topic, sentence.verdict] <= _ON_ONE_WORD)
    return kept[:_SHORTLIST]


def _choose(candidates: list[Sentence], weights: dict[str, float], complaints: float, room: int) -> list[Sentence]:
    chosen: list[Sentence] = []
    used: Counter[str] = Counter()

    def is_new(sentence: Sentence) -> bool:
        content = list(filter(is_content, sentence.terms))
        if any(one.terms <= sentence.terms for one in chosen):
            return False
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


def _finished(text: str) -> str:
    text = text[0].upper() + text[1:] if text.split()[0].islower() else text
    return text if text.endswith(tuple(".!?…")) else text + "."
