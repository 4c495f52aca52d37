"""The aspects that English reviews raise, in any domain and with no parser, and each review's verdict on them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from ..fitting.patterns import bundled_lexicon, extend_by_patterns
from ..fitting.polarity import verdict_of
from ..fitting.stop_words import is_candidate
from ..models.focus import singular
from ..models.sentences import split_clauses
from ..models.text import clean
from .subjects import MOST_SUBJECTS, Subject, ranked

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 10_000, 1_500
_TOKEN = re.compile(r"[A-Za-z]+(?:[-'’][A-Za-z]+)*|[.!?,:;\n]")
_PHRASE_BREAK = re.compile(r", (?:and )?| and (?=the |its )", re.IGNORECASE)
_SHORTEST_PHRASE = 3
# Shares of a word's uses. People write "this tablet" and "my Kindle", but "the screen".
_MAX_OWNED, _MAX_CAPITALIZED, _MAX_VERB, _MIN_NOUN, _BOUND = 0.15, 0.35, 0.3, 0.12, 0.5
_BEFORE_OWNED = frozenset(("this", "these", "my", "our", "her", "his"))
_BEFORE_VERB = frozenset(("to", "i", "you", "we", "can", "will", "it", "not", "they", "would"))
_BEFORE_NOUN = frozenset(("the", "its"))
_OCCASIONS = frozenset(("gift", "present", "summer", "winter", "home", "work", "user", "store", "coming"))


@lru_cache(maxsize=1 << 16)
def _key(token: str) -> str:
    return singular(token.lower().replace("-", ""))


def find_aspects(texts: Sequence[str]) -> list[Subject]:
    names = _names(texts[:: 1 + len(texts) // _SAMPLE_TEXTS])
    aspects = {key: Subject(name) for key, name in names.items()}
    first_words = {key.split()[0] for key in aspects}

    def raised(text: str) -> set[str]:
        keys = list(map(_key, _TOKEN.findall(text)))
        if first_words.isdisjoint(keys):
            return set()
        return aspects.keys() & {*keys, *map(" ".join, zip(keys, keys[1:], strict=False))}

    for row, text in enumerate(texts):
        totals: dict[str, int] = defaultdict(int)
        for clause in split_clauses(text):
            for key, verdict in _verdicts(clause, raised) if raised(clause) else ():
                totals[key] += verdict
        for key, total in totals.items():
            aspects[key].verdicts[row] = (total > 0) - (total < 0)
    return ranked(aspects.values())


def _verdicts(clause: str, raised: Callable[[str], set[str]]) -> Iterator[tuple[str, int]]:
    """By the phrase that names the aspect. A mere item of a list, as in "good screen, sound and price", has none."""
    for phrase in _PHRASE_BREAK.split(clause):
        if keys := raised(phrase):
            verdict = verdict_of(phrase) or (verdict_of(clause) if phrase.count(" ") < _SHORTEST_PHRASE - 1 else 0)
            yield from ((key, verdict) for key in keys)


def _names(texts: Sequence[str]) -> dict[str, str]:
    """The commonest aspects' keys, each with its usual spelling."""
    texts = [clean(text[:_SAMPLE_CHARACTERS]) for text in texts]
    min_texts = 2 if len(texts) < 1000 else 5
    lexicon = extend_by_patterns(bundled_lexicon(), texts, min_texts)
    usage = _Usage(texts, lexicon.opinions)
    known = {_key(word) for word in lexicon.aspects if is_candidate(singular(word))} - _OCCASIONS
    keys = {key for key in known if usage.texts[key] >= min(min_texts, len(texts)) and usage.is_aspect(key)}

    names = {key: usage.spelling(key) for key in keys}
    for (first, second), count in usage.pairs.items():
        if first in known and second in known and count >= min_texts:
            needs_second, needs_first = (count > _BOUND * usage.uses[key] for key in (first, second))
            if needs_first:  # "life" is only ever "battery life", which "battery" covers
                names.pop(second, None)
            if needs_second and not keys.isdisjoint((first, second)):
                names.pop(first, None)
                if needs_first or second not in keys:
                    names[f"{first} {second}"] = f"{usage.spelling(first)} {usage.spelling(second)}"
    commonest = sorted(names, key=lambda key: (-min(map(usage.texts.__getitem__, key.split())), key))
    return {key: names[key] for key in commonest[: MOST_SUBJECTS + 5]}


class _Usage:
    """How a sample of reviews uses each word."""

    def __init__(self, texts: Sequence[str], opinions: frozenset[str]) -> None:
        self.texts: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        self.forms: dict[str, Counter[str]] = defaultdict(Counter)
        self.roles: Counter[tuple[str, str]] = Counter()
        roles = dict.fromkeys(opinions | _BEFORE_NOUN, "noun")
        roles |= dict.fromkeys(_BEFORE_OWNED, "owned") | dict.fromkeys(_BEFORE_VERB, "verb")
        for text in texts:
            tokens = _TOKEN.findall(text)
            keys = list(map(_key, tokens))
            self.texts.update(set(keys))
            self.pairs.update(zip(keys, keys[1:], strict=False))
            for before, token, key in zip([".", *tokens], tokens, keys, strict=False):
                self.forms[key][token if token.isupper() else token.lower()] += 1
                self.roles[key, roles.get(before.lower(), "")] += 1
                if (token.istitle() and before.isalpha()) or (token[0].islower() and not token.islower()):  # or iPad
                    self.roles[key, "capitalized"] += 1
        self.uses = Counter({key: forms.total() for key, forms in self.forms.items()})

    def spelling(self, key: str) -> str:
        return self.forms[key].most_common(1)[0][0]

    def is_aspect(self, key: str) -> bool:
        """False for the product itself, a maker, and a word that is mostly a verb."""
        owned, capitalized, verb, noun = (
            self.roles[key, role] / self.uses[key] for role in ("owned", "capitalized", "verb", "noun")
        )
        return owned < _MAX_OWNED and capitalized < _MAX_CAPITALIZED and verb < _MAX_VERB and noun >= _MIN_NOUN
