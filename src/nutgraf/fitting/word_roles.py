"""Fits the roles that depend on the training data (see `models.word_roles`)."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from torch import Tensor

from ..data.labels import Labels
from ..data.pairs import Pair
from ..models.text import word_key
from ..models.token_ids import EOS
from ..models.tokenization_copying import CopyingTokenizer
from ..models.word_roles import GLUE, Role, is_character, role_table

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 30_000, 2_000
_HABIT_SHARE, _HABIT_NOVELTY = 0.005, 0.85  # of all titles, and of those that use a word: their text lacks it
_OPEN_USES, _OPEN_ENDINGS = 30, 0.005  # a word in this many titles that ends under this share of them
_PRAISE_SHARE = 0.1  # a habit that is this much rarer in the titles of negative texts


def extractive_roles(tokenizer: CopyingTokenizer) -> Tensor:
    """[vocabulary, roles], in which only the glue is free."""
    roles = role_table(tokenizer.words, len(tokenizer))
    roles[EOS + 1 :, Role.BOUND] = True
    for word in (word for language in tokenizer.languages for word in GLUE.get(language, ())):
        ids = tokenizer.word_ids(word)[:-1]
        roles[ids, Role.BOUND] = False
        roles[ids[:-1], Role.FIRST_HALF] = True
    return roles


def abstractive_roles(
    pairs: Sequence[Pair],
    labels: Mapping[str, Labels],
    tokenizer: CopyingTokenizer,
    aspects: Collection[str],
    min_rows: int,
) -> Tensor:
    """[vocabulary, roles]. A word is bound unless it is listed as unspecific or titles mostly bring it in themselves.

    Aspects, names, numbers and other Chinese characters are bound however titles use them.
    """
    roles, sample = role_table(tokenizer.words, len(tokenizer)), pairs[:: 1 + len(pairs) // _SAMPLE_ROWS]
    is_word = (~roles[:, Role.PUNCTUATION]).tolist()
    used, novel, last, in_complaints, complaints = Counter[int](), Counter[int](), Counter[int](), Counter[int](), 0
    for text, summary in sample:
        ids = [id_ for id_ in tokenizer.word_ids(summary) if id_ > EOS and is_word[id_]]
        used.update(set(ids))
        novel.update(set(ids).difference(tokenizer.word_ids(text[:_SAMPLE_CHARACTERS])))
        last.update(ids[-1:])
        if labels.get(text, Labels()).sentiment == "negative":
            in_complaints.update(set(ids))
            complaints += 1

    for id_, uses in used.items():
        word = tokenizer.words[id_]
        is_habit = novel[id_] >= max(min_rows, _HABIT_SHARE * len(sample), _HABIT_NOVELTY * uses)
        if word_key(word) in aspects and not is_character(word):
            roles[id_, Role.BOUND] = True
        elif is_habit and not (is_character(word) or roles[id_, Role.NAME] or roles[id_, Role.NUMBER]):
            roles[id_, Role.BOUND] = False
            roles[id_, Role.PRAISE] |= in_complaints[id_] * len(sample) < _PRAISE_SHARE * uses * complaints
        roles[id_, Role.OPEN] |= uses >= _OPEN_USES and last[id_] < _OPEN_ENDINGS * uses
    return roles
