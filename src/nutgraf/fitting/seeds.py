"""The opinion words that mining starts from."""

from collections.abc import Iterable
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from ..data.formats import FilePath
from ..models.text import word_key


def default_seeds() -> set[str]:
    """The words of the vaderSentiment package, without its emoticons."""
    return {word for word in SentimentIntensityAnalyzer().lexicon if word.islower() and word.isalpha()}


def read_seeds(paths: Iterable[FilePath]) -> set[str]:
    """Word lists with one word a line. Lines that start with `;` or `#` are comments."""
    seeds = set()
    for path in paths:
        # Hu and Liu's list circulates in Latin-1, for the sake of one word.
        lines = Path(path).read_text(encoding="utf-8-sig", errors="replace").splitlines()
        words = {word_key(line.split()[0]) for line in lines if line.strip() and line.lstrip()[0] not in ";#"}
        if not words or any("\0" in word for word in words):
            raise ValueError(f"{path} is not a UTF-8 list of seed words, one a line")
        seeds |= words
    return seeds
