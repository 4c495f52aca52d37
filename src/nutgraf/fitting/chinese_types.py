"""Word types for Chinese, which the typed decoders read by character."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..models.chinese import segmenter
from ..models.lexicon import Lexicon, WordType
from ..models.text import clean

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 2_000, 300
_TYPE_OF_TAG = {"n": WordType.ASPECT, "a": WordType.OPINION, "z": WordType.OPINION}  # by a tag's first letter


def character_types(texts: Sequence[str], words: Lexicon | None, min_texts: int) -> Lexicon:
    """Each character takes the commonest type of the words that it occurs in.

    A word's type comes from the lexicon, if it has Chinese words. Otherwise jieba's nouns are aspects and its
    adjectives are opinions.
    """
    from jieba.posseg import POSTokenizer  # half a second to import

    if words and all(map(str.isascii, words.aspects | words.opinions)):
        words = None
    tagger = POSTokenizer(segmenter())
    votes: dict[str, Counter[WordType]] = defaultdict(Counter)
    distinct = list(dict.fromkeys(texts))
    for text in distinct[:: 1 + len(distinct) // _SAMPLE_TEXTS]:
        tagged = tagger.cut(clean(text)[:_SAMPLE_CHARACTERS], HMM=False)
        typed = (
            (word, words.type_of(word) if words else _TYPE_OF_TAG.get(tag[0], WordType.CONTEXT)) for word, tag in tagged
        )
        for character, kind in {character: kind for word, kind in typed for character in word}.items():
            votes[character][kind] += 1
    types = {c: n.most_common(1)[0][0] for c, n in votes.items() if n.total() >= min_texts and not c.isascii()}
    return Lexicon(*(frozenset(c for c in types if types[c] == kind) for kind in (WordType.ASPECT, WordType.OPINION)))
