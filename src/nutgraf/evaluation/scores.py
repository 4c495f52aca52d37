"""ROUGE, and the measures of what it misses. docs/evaluation.md defines them."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer

from .tokens import ScoringTokenizer

_ROUGES = ("rouge1", "rouge2", "rougeL")
_STOCK_TOKENS = 100


def score_summaries(
    predictions: Sequence[str], references: Sequence[str], sources: Sequence[str] | None = None
) -> dict[str, float]:
    tokenizer = ScoringTokenizer(references)
    scorer = RougeScorer(_ROUGES, tokenizer=tokenizer)
    rouges = [scorer.score(*pair) for pair in zip(references, predictions, strict=True)]
    written = [tuple(tokenizer.tokenize(summary)) for summary in predictions]
    shares = {name: fmean(rouge[name].fmeasure for rouge in rouges) for name in _ROUGES} | {
        "specific": _specific(written, [tokenizer.tokenize(reference) for reference in references]),
        "distinct": len(set(written)) / len(written),
        "empty": fmean(not tokens for tokens in written),
    }
    if sources is not None:
        pairs = zip(predictions, sources, strict=True)
        shares["invented_numbers"] = fmean(_invents_number(summary, source) for summary, source in pairs)
    return {name: 100 * share for name, share in shares.items()}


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
