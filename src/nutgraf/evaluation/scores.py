"""ROUGE, and the measures of what it misses. docs/evaluation.md defines them."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer

from .tokens import ScoringTokenizer

ROUGES = ("rouge1", "rouge2", "rougeL")
_STOCK_TOKENS = 100


def row_rouges(predictions: Sequence[str], references: Sequence[str]) -> dict[str, list[float]]:
    """Each row's F1, from 0 to 100."""
    scorer = RougeScorer(ROUGES, tokenizer=ScoringTokenizer(references))
    scores = [scorer.score(*pair) for pair in zip(references, predictions, strict=True)]
    return {name: [100 * score[name].fmeasure for score in scores] for name in ROUGES}


def score_summaries(
    predictions: Sequence[str],
    references: Sequence[str],
    sources: Sequence[str] | None = None,
    rouges: dict[str, list[float]] | None = None,
) -> dict[str, float]:
    """`rouges` are the `row_rouges`, where the caller has them already."""
    tokenizer, rouges = ScoringTokenizer(references), rouges or row_rouges(predictions, references)
    written = [tuple(tokenizer.tokenize(summary)) for summary in predictions]
    shares = {
        "specific": _specific(written, [tokenizer.tokenize(reference) for reference in references]),
        "distinct": len(set(written)) / len(written),
        "empty": fmean(not tokens for tokens in written),
    }
    if sources is not None:
        pairs = zip(predictions, sources, strict=True)
        shares["invented_numbers"] = fmean(_invents_number(summary, source) for summary, source in pairs)
    return {name: fmean(rouges[name]) for name in ROUGES} | {name: 100 * share for name, share in shares.items()}


def _specific(written: Sequence[Sequence[str]], wanted: Sequence[Sequence[str]]) -> float:
    stock = dict(Counter(token for tokens in wanted for token in tokens).most_common(_STOCK_TOKENS))
    shared = total = 0
    for pair in zip(written, wanted, strict=True):
        ours, theirs = ({token for token in tokens if token not in stock} for tokens in pair)
        shared, total = shared + len(ours & theirs), total + len(ours) + len(theirs)
    return 2 * shared / total if total else 0.0


def _invents_number(summary: str, source: str) -> bool:
    def numbers(text: str) -> set[str]:
        return set(re.findall(r"\d+", unicodedata.normalize("NFKC", html.unescape(text))))

    written = numbers(summary)
    return bool(written and written - numbers(source))
