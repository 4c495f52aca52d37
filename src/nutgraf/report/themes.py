"""The themes that Chinese complaints raise: the common nouns that their headlines keep returning to."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from ..models.chinese import segmenter
from .subjects import HEADLINE_SAMPLE, MOST_SUBJECTS, NO_VERDICT, Subject, ranked, spread, typical
from .terms import is_content, terms_of

_SAMPLE_HEADLINES, _DIGEST_THEMES = 20_000, 6
_THEME_TAGS = ("n", "vn", "nz", "j", "l", "v")  # jieba's; names and places have others
_MIN_SALIENCE = 0.15  # of the texts that mention a word, the share whose headline does
_SAME_THEME = 0.6  # of a word's texts, the share that also have a commoner theme's word


@cache
def _tags() -> dict[str, str]:
    from jieba.posseg import POSTokenizer  # half a second to import

    return POSTokenizer(segmenter()).word_tag_tab


def find_themes(texts: Sequence[str], headlines: Sequence[str]) -> list[Subject]:
    tags, stride = _tags(), 1 + len(headlines) // _SAMPLE_HEADLINES
    counts = Counter(term for headline in headlines[::stride] for term in sorted(set(terms_of(headline, True))))
    words = [word for word, _ in counts.most_common() if is_content(word) and tags.get(word) in _THEME_TAGS]
    themes: list[Subject] = []
    for word in words[: 10 * MOST_SUBJECTS]:
        rows = {row for row, text in enumerate(texts) if word in text}
        is_salient = min(len(rows), stride * counts[word]) >= min(2, len(texts)) and stride * counts[
            word
        ] >= _MIN_SALIENCE * len(rows)
        if is_salient and not any(len(rows & theme.verdicts.keys()) > _SAME_THEME * len(rows) for theme in themes):
            themes.append(Subject(word, dict.fromkeys(sorted(rows), NO_VERDICT)))
    for theme in (themes := ranked(themes)):
        naming = spread([row for row in theme.verdicts if theme.name in headlines[row]], HEADLINE_SAMPLE)
        theme.headlines = [(headline, NO_VERDICT) for headline in typical([headlines[r] for r in naming], 3, True)]
    return themes


def complaint_digest(texts: Sequence[str], headlines: Sequence[str], max_characters: int) -> str:
    """Names the commonest themes, and gives a typical headline of each. Complaints' own sentences run on too far."""
    themes = find_themes(texts, headlines)[:_DIGEST_THEMES]
    is_broad = len(themes) > 2 and max_characters >= 60
    paragraph = f"提到较多的是{'、'.join(theme.name for theme in themes)}。例如：" if is_broad else ""
    candidates = [headline for theme in themes for headline, _ in theme.headlines[:1]]
    said: set[str] = set()
    for headline in candidates + typical(spread(headlines, HEADLINE_SAMPLE), _DIGEST_THEMES, True):
        terms, headline = set(filter(is_content, terms_of(headline, True))), headline.rstrip("。！？；，")
        is_new = not said or 2 * len(terms & said) < len(terms)
        if is_new and len(paragraph) + len(headline) < max_characters:
            paragraph, said = f"{paragraph}{headline}；", said | terms | {headline}
    return paragraph.removesuffix("。例如：").removesuffix("；") + "。" * bool(paragraph)
