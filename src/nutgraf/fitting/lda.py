"""Fits the topic model with gensim."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..models.text import clean, split_chunk, word_key
from ..models.tokenization_topic_graph import topic_words_of
from .stop_words import is_candidate
from .vocabulary import may_be_stored

if TYPE_CHECKING:
    from gensim.models import LdaModel

logger = logging.getLogger(__name__)

_TEXT_CHARACTERS = 1_000
_MAX_SHARE_OF_TEXTS = 0.3  # a commoner word tells no topics apart


def fit_lda(
    texts: Sequence[str], by_character: bool, topics: int, min_texts: int, sample_size: int, seed: int
) -> "LdaModel | None":
    """LDA on a sample of the texts, or None if they have no word that is neither rare nor everywhere."""
    from gensim.corpora import Dictionary  # a second to import
    from gensim.models import LdaModel

    distinct = list(dict.fromkeys(texts))
    documents = [_content_words(text, by_character) for text in distinct[:: 1 + len(distinct) // sample_size]]
    dictionary = Dictionary(documents)
    dictionary.filter_extremes(no_below=min_texts, no_above=_MAX_SHARE_OF_TEXTS, keep_n=20_000)
    if not dictionary:
        logger.warning("there are too few texts to find topics in")
        return None
    corpus = [dictionary.doc2bow(document) for document in documents]
    return LdaModel(
        corpus,
        topics,
        dictionary,
        chunksize=min(500, len(corpus) // 4 + 1),
        passes=3,
        eval_every=None,
        random_state=seed,
    )


def _content_words(text: str, by_character: bool) -> list[str]:
    # An address goes before jieba can cut a harmless-looking name out of it.
    chunks = (split_chunk(chunk, by_character) for chunk in clean(text)[:_TEXT_CHARACTERS].split())
    text = " ".join(
        "".join(word if word.isalpha() or may_be_stored(word_key(word)) else " " for word in words) for words in chunks
    )
    keys = (word_key(word) for chunk in text.split() for word in topic_words_of(chunk, by_character))
    return [key for key in keys if key.isalpha() and is_candidate(key)]
