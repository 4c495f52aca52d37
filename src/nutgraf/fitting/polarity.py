"""Labels a title's polarity by VADER's rules (Hutto and Gilbert 2014), taught the words of reviews."""

import re
from functools import cache

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from ..models.style import Polarity
from ..models.text import clean

# Model-written. VADER's own list was made for social media.
_VALENCES = {
    0.0: """
        fire amazon gift play playing free energy lucky pretty please want wish friend friends cut hard low no pay
        freaking alarm alarms easily
        """,
    1.5: """
        work works worked worth fast quick sturdy durable reliable affordable bargain handy comfy soft flattering
        versatile lightweight decent fits fit recommend recommended deal compatible last charge buy bought
        accurate precise smooth quiet crisp sleek sharp responsive powerful
        """,
    -2.0: """
        junk garbage trash crap stopped stops quit died dies broke breaks defective faulty flimsy slow sluggish laggy
        buggy glitchy glitches freezes froze freezing crashes crashed cracked returned returning refund beware
        overpriced cheaply unusable unreliable unresponsive unflattering lemon meh mediocre scam ripoff misleading
        leaks leaked itchy scratchy boxy apart paperweight issue issues lacking lacks unhappy letdown too
        cons beat dissapointed scratches jammed noisy dim loose blurry
        """,
}
_ONLY_IF_NEGATED = frozenset(("work", "worked", "fit", "last", "charge", "buy", "bought", "deal", "compatible", "beat"))
_IN_COMPLAINTS_TOO = frozenset(
    """
    works like super definitely truly honestly clearly hope hopes hoped hoping hopefully luck help care kind hand save
    promised yes thanks thank lol ready true tops heart agree interested trust
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_CONTRASTS = frozenset(("but", "however", "although", "though", "except", "until"))
_NEGATORS = frozenset(("not", "no", "never", "nothing", "cannot", "dont", "doesnt", "didnt", "wont", "cant"))


@cache
def _analyzer() -> SentimentIntensityAnalyzer:
    analyzer = SentimentIntensityAnalyzer()
    analyzer.lexicon |= {word: valence for valence, words in _VALENCES.items() for word in words.split()}
    return analyzer


def is_praise(key: str) -> bool:
    return _analyzer().lexicon.get(key, 0) >= 1.5 and key not in _ONLY_IF_NEGATED | _IN_COMPLAINTS_TOO


def _scores(text: str) -> tuple[dict[str, float], list[str], bool]:
    """VADER's scores, the words, and whether one is a negator."""
    keys = _WORD.findall(text[:400].lower().replace("’", "'"))
    keys = keys[:-1] if keys[-1:] == ["too"] else keys  # "too slow", but "good too"
    has_negator = any(key in _NEGATORS or key.endswith("n't") for key in keys)
    words = ["not" if key == "no" else key for key in keys if has_negator or key not in _ONLY_IF_NEGATED]
    if _analyzer().lexicon.keys().isdisjoint(words):
        return {"pos": 0, "neg": 0, "compound": 0}, keys, has_negator
    return _analyzer().polarity_scores(" ".join(words)), keys, has_negator


def verdict_of(clause: str) -> int:
    """1 for praise, -1 for a complaint, and otherwise 0."""
    compound = _scores(clause)[0]["compound"]
    return (compound > 0) - (compound < 0)


def polarity_of(title: str) -> Polarity:
    """Neutral for a title that gives no verdict, and so for any that is not English."""
    scores, keys, has_negator = _scores(clean(title))
    if not _CONTRASTS.isdisjoint(keys) or (scores["pos"] and scores["neg"] and scores["compound"] > -0.3):
        return Polarity.MIXED
    if scores["compound"] > 0:
        return Polarity.POSITIVE
    return Polarity.NEGATIVE if scores["compound"] < 0 or has_negator else Polarity.NEUTRAL
