"""Extractive baselines for English and Chinese."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from scipy.sparse import csr_array

from ..data.pairs import Pair
from ..models.sentences import split_sentences
from ..models.text import clean, split_words, word_spans
from .tokens import ScoringTokenizer

_MAX_SENTENCES = 500  # the graph methods are quadratic in this
# Tuned on the validation splits of reviews-electronics and complaints-zh.
LEAD_WORDS = {False: 8, True: 24}  # by whether the data is Chinese
_PACSUM_EARLIER_WEIGHT = -2.0  # its threshold on similarity scored best at 0


def sentences_of(text: str) -> list[str]:
    return split_sentences(text)[:_MAX_SENTENCES] or [""]


def lead(pairs: Sequence[Pair], tokenizer: ScoringTokenizer) -> list[str]:
    """The first words, or characters of Chinese. Punctuation is not counted."""

    def first_words(text: str) -> str:
        text = " ".join(clean(text).split())[:1000]
        spans = zip(split_words(text, tokenizer.is_chinese), word_spans(text, tokenizer.is_chinese), strict=True)
        ends = [end for word, (_, end) in spans if any(map(str.isalnum, word))]
        return text[: max(ends[: LEAD_WORDS[tokenizer.is_chinese]], default=0)]

    return [first_words(pair.text) for pair in pairs]


def oracle(pairs: Sequence[Pair], tokenizer: ScoringTokenizer) -> list[str]:
    """Sentences chosen greedily for their ROUGE-1 and ROUGE-2 against the reference: a ceiling, not a method."""

    def best_sentences(text: str, reference: str) -> str:
        sentences, wanted = sentences_of(text), _ngrams(tokenizer.tokenize(reference))
        tokens = [tokenizer.tokenize(sentence) for sentence in sentences]

        def score(chosen: list[int]) -> float:
            found = _ngrams([token for index in chosen for token in tokens[index]])
            return fmean(
                2 * (a & b).total() / max(1, a.total() + b.total()) for a, b in zip(found, wanted, strict=True)
            )

        chosen: list[int] = []
        while True:
            options = (sorted([*chosen, index]) for index in range(len(sentences)) if index not in chosen)
            best = max(options, key=score, default=chosen)
            if chosen and score(best) <= score(chosen):
                return ("" if tokenizer.is_chinese else " ").join(sentences[index] for index in chosen)
            chosen = best

    return [best_sentences(*pair) for pair in pairs]


def _ngrams(tokens: list[str]) -> tuple[Counter, Counter]:
    return Counter(tokens), Counter(zip(tokens, tokens[1:], strict=False))


def textrank(pairs: Sequence[Pair], tokenizer: ScoringTokenizer) -> list[str]:
    return [own[text_ranks(own, tokenizer).argmax()] for own in (sentences_of(pair.text) for pair in pairs)]


def text_ranks(sentences: Sequence[str], tokenizer: ScoringTokenizer) -> np.ndarray:
    """Each sentence's PageRank in the graph of word overlap (Mihalcea and Tarau 2004)."""
    tokens = [tokenizer.tokenize(sentence) for sentence in sentences]
    log_lengths = np.log([max(2, len(sentence)) for sentence in tokens])
    weights = _products([dict.fromkeys(sentence, 1.0) for sentence in tokens]) / (log_lengths + log_lengths[:, None])
    transitions = weights / weights.sum(1, keepdims=True).clip(min=1e-9)
    return np.linalg.solve(np.eye(len(tokens)) - 0.85 * transitions.T, np.full(len(tokens), 0.15)).round(9)


def pacsum(pairs: Sequence[Pair], tokenizer: ScoringTokenizer) -> list[str]:
    """The most central sentence by tf-idf similarity, with edges weighed by direction (Zheng and Lapata 2019)."""
    in_texts = Counter(token for pair in pairs for token in set(tokenizer.tokenize(clean(pair.text))))
    idf = {token: np.log(1 + len(pairs) / count) for token, count in in_texts.items()}

    def top_sentence(sentences: list[str]) -> str:
        counts = (Counter(tokenizer.tokenize(sentence)) for sentence in sentences)
        similarity = _products([{token: n * idf.get(token, 0) for token, n in one.items()} for one in counts])
        edges = np.triu(similarity)  # from earlier to later
        return sentences[(edges.sum(1) + _PACSUM_EARLIER_WEIGHT * edges.sum(0)).argmax()]

    return [top_sentence(sentences_of(pair.text)) for pair in pairs]


def _products(vectors: list[dict[str, float]]) -> np.ndarray:
    """[sentences, sentences] dot products of sparse vectors, with a zero diagonal."""
    columns: dict[str, int] = {}
    indices = [columns.setdefault(token, len(columns)) for vector in vectors for token in vector]
    values = [value for vector in vectors for value in vector.values()]
    matrix = csr_array((values, indices, np.cumsum([0, *map(len, vectors)])), (len(vectors), max(1, len(columns))))
    products = (matrix @ matrix.T).toarray().astype(float)
    np.fill_diagonal(products, 0)
    return products


BASELINES: dict[str, Callable[[Sequence[Pair], ScoringTokenizer], list[str]]] = {
    baseline.__name__: baseline for baseline in (lead, oracle, textrank, pacsum)
}
