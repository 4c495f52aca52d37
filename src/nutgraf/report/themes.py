"""The themes that Chinese complaints raise: the common nouns that their headlines keep returning to."""

from collections import Counter
from collections.abc import Sequence

from ..models.chinese import segmenter
from .subjects import MOST_SUBJECTS, NO_VERDICT, Subject, ranked
from .terms import is_content, terms_of

_SAMPLE_HEADLINES = 20_000
_THEME_TAGS = ("n", "vn", "nz", "j", "l", "v")  # jieba's; names and places have others
_MIN_SALIENCE = 0.2  # of the texts that mention a word, the share whose headline does
_SAME_THEME = 0.6  # of a word's texts, the share that also have a commoner theme's word


def find_themes(texts: Sequence[str], headlines: Sequence[str]) -> list[Subject]:
    from jieba.posseg import POSTokenizer  # half a second to import

    tags, stride = POSTokenizer(segmenter()).word_tag_tab, 1 + len(headlines) // _SAMPLE_HEADLINES
    counts = Counter(term for headline in headlines[::stride] for term in sorted(set(terms_of(headline, True))))
    words = [word for word, _ in counts.most_common() if is_content(word) and tags.get(word) in _THEME_TAGS]
    themes: list[Subject] = []
    for word in words[: 10 * MOST_SUBJECTS]:
        rows = {row for row, text in enumerate(texts) if word in text}
        is_salient = len(rows) >= min(2, len(texts)) and stride * counts[word] >= _MIN_SALIENCE * len(rows)
        if is_salient and not any(len(rows & theme.verdicts.keys()) > _SAME_THEME * len(rows) for theme in themes):
            themes.append(Subject(word, dict.fromkeys(sorted(rows), NO_VERDICT)))
    return ranked(themes)
