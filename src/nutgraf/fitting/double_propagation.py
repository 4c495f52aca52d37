"""Double Propagation (Qiu et al. 2011), with the four rules of the typed-decoder paper's Table 1."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..models.lexicon import Lexicon, WordType
from ..models.text import word_key
from .stop_words import NEUTRAL_SEEDS, is_candidate

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

ASPECT, OPINION = WordType.ASPECT, WordType.OPINION
Typed = tuple[str, WordType]
_NOUNS, _ADJECTIVES = {"NN", "NNS", "NNP", "NNPS"}, {"JJ", "JJR", "JJS"}
# Against drift: of the reviews that use a word, the share in which a rule must tie it to a known word.
_MIN_SHARE = {ASPECT: 0.15, OPINION: 0.2}
_MIN_PREDICATE_SHARE = 0.25
_MAX_PRODUCT_SHARE = 0.25
_OWNING = {"this", "these", "my"}


def _with_conjuncts(tokens: Iterable["Token"], tags: set[str]) -> list["Token"]:
    return [each for token in tokens for each in (token, *token.conjuncts) if each.tag_ in tags]


def _children(token: "Token", *relations: str) -> list["Token"]:
    return [child for child in token.children if child.dep_ in relations]


def _subjects(verb: "Token") -> list["Token"]:
    """In "the screen is big and looks sharp", `looks` shares the subject of `is`."""
    while not (subjects := _children(verb, "nsubj")) and verb.dep_ == "conj":
        verb = verb.head
    return _with_conjuncts(subjects, _NOUNS)


def linked_words(doc: "Doc") -> Iterator[tuple["Token", "Token"]]:
    """The pairs of words that a rule relates. A noun may be an aspect, and an adjective an opinion."""
    for token in doc:
        if token.dep_ == "compound" and {token.tag_, token.head.tag_} <= _NOUNS:  # R1: Mac OS
            yield token, token.head
        if token.tag_ in _ADJECTIVES:  # R2: light and portable
            yield from ((token, other) for other in token.conjuncts if other.tag_ in _ADJECTIVES and other.i > token.i)
        if token.dep_ == "acomp":  # R3: the speed is incredible
            adjectives = _with_conjuncts([token], _ADJECTIVES)
            yield from ((noun, adjective) for noun in _subjects(token.head) for adjective in adjectives)
        if token.dep_ == "amod" and token.head.tag_ in _NOUNS:  # R4: great design
            yield from ((token.head, adjective) for adjective in _with_conjuncts([token], _ADJECTIVES))


def _typed(token: "Token") -> Typed:
    return word_key(token.text), ASPECT if token.tag_ in _NOUNS else OPINION


def default_support(reviews: int) -> int:
    """How many reviews must support a new word: more in a larger corpus, where chance links are commoner."""
    return 1 if reviews < 200 else 2 if reviews < 5000 else 5


class _Evidence:
    """What the parses show. Each count is of reviews, so that one long review cannot carry a word."""

    def __init__(self, docs: Iterable["Doc"]) -> None:
        self.reviews = 0
        self.links: dict[Typed, list[tuple[Typed, int]]] = defaultdict(list)  # the other end, and the review
        self.uses: Counter[str] = Counter()
        self.roles: dict[str, Counter[str]] = defaultdict(Counter)
        for doc in docs:
            roles = {(word_key(token.text), _role(token)) for token in doc if not token.is_space}
            self.uses.update({word for word, _ in roles})
            for word, role in roles:
                self.roles[word][role] += 1
            for pair in linked_words(doc):
                one, other = map(_typed, pair)
                self.links[one].append((other, self.reviews))
                self.links[other].append((one, self.reviews))
            self.reviews += 1

    def is_sound_seed(self, word: str) -> bool:
        """False where most uses carry no opinion: `like` as a preposition, `pretty good`, `hard drive`, `my Fire`."""
        roles = self.roles[word]
        fixed_phrase = max((n for role, n in roles.items() if role.startswith("before ") and n >= 10), default=0)
        return (
            word not in NEUTRAL_SEEDS
            and 2 * (roles["grammar"] + roles["whole product"] + fixed_phrase) <= self.uses[word]
        )

    def is_gradable(self, word: str) -> bool:
        """Opinions are said of things ("is sturdy"). Adjectives that name a kind (`external`) only precede them."""
        return self.roles[word]["other"] >= _MIN_PREDICATE_SHARE * self.uses[word]

    def is_mostly_noun(self, word: str) -> bool:
        return 2 * (self.roles[word]["noun"] + self.roles[word]["whole product"]) > self.uses[word]

    def is_part(self, word: str) -> bool:
        """False for the product itself and its maker: people write "this laptop" and "my Dell", but "the screen"."""
        return self.roles[word]["whole product"] < _MAX_PRODUCT_SHARE * self.uses[word]


def _role(token: "Token") -> str:
    if token.tag_ in _NOUNS:
        determiners = {
            child.lower_ for child in _children(token if token.dep_ != "compound" else token.head, "det", "poss")
        }
        return (
            "whole product" if determiners & _OWNING and (token.dep_ != "compound" or token.tag_ == "NNP") else "noun"
        )
    if token.tag_ in ("IN", "DT") or (token.dep_ == "advmod" and token.head.tag_ in {*_ADJECTIVES, "RB"}):
        return "grammar"
    return f"before {token.head.lower_}" if token.dep_ == "amod" else "other"


def double_propagation(docs: Iterable["Doc"], seeds: set[str], min_support: int | None = None) -> Lexicon:
    """Grows aspects and opinions from the seeds that occur in the parsed reviews, until no rule adds a word."""
    evidence = _Evidence(docs)
    min_support = min_support or default_support(evidence.reviews)
    support: dict[Typed, set[int]] = defaultdict(set)

    def is_accepted(word: str, kind: WordType) -> bool:
        is_supported = len(support[word, kind]) >= max(min_support, _MIN_SHARE[kind] * evidence.uses[word])
        return (
            is_supported
            and is_candidate(word)
            and (min_support == 1 or (evidence.is_part if kind == ASPECT else evidence.is_gradable)(word))
        )

    known = {(word, OPINION) for word in seeds if word in evidence.uses and evidence.is_sound_seed(word)}
    frontier = list(known)
    while frontier:
        for found, review in evidence.links[frontier.pop()]:
            support[found].add(review)
            if found not in known and is_accepted(*found):
                known.add(found)
                frontier.append(found)

    aspects, opinions = ({word for word, kind in known if kind == wanted} for wanted in (ASPECT, OPINION))
    # A word in both goes by the majority of its uses: `light` and `support` can be either.
    opinions -= {word for word in aspects if evidence.is_mostly_noun(word)}
    return Lexicon(frozenset(aspects - opinions), frozenset(opinions))
