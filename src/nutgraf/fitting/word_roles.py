"""Works out each word's roles in grounding (see `models.grounding`)."""

from collections import Counter
from collections.abc import Collection, Sequence

import torch
from torch import Tensor

from ..data.pairs import Pair
from ..models.grounding import Role
from ..models.text import word_key
from ..models.token_ids import BOS, EOS, UNKNOWN
from ..models.tokenization_copying import CopyingTokenizer
from . import word_lists
from .polarity import is_praise

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 30_000, 2_000
_STOCK_WORDS = 120
_HABIT_SHARE, _HABIT_NOVELTY = 0.005, 0.85  # of all titles, and of those that use a word: their text lacks it
_OPEN_USES, _OPEN_ENDINGS = 30, 0.005  # a word in this many titles that ends under this share of them


def fit_roles(pairs: Sequence[Pair], tokenizer: CopyingTokenizer, aspects: Collection[str], min_rows: int) -> Tensor:
    """[vocabulary, roles]. A word is bound unless it is listed as unspecific or titles mostly bring it in themselves.

    Aspects, names, numbers and other Chinese characters are bound however titles use them.
    """
    used: Counter[int] = Counter()
    novel: Counter[int] = Counter()
    last: Counter[int] = Counter()
    sample = pairs[:: 1 + len(pairs) // _SAMPLE_ROWS]
    habit_rows = max(min_rows, _HABIT_SHARE * len(sample))
    for text, summary in sample:
        ids = [id_ for id_ in tokenizer.word_ids(summary) if id_ > EOS]
        used.update(set(ids))
        novel.update(set(ids).difference(tokenizer.word_ids(text[:_SAMPLE_CHARACTERS])))
        last.update([id_ for id_ in ids if _is_word(tokenizer.words[id_])][-1:])
    stock = set([id_ for id_, _ in used.most_common() if _is_word(tokenizer.words[id_])][:_STOCK_WORDS])

    def roles_of(id_: int, word: str) -> list[bool]:
        key, is_word, is_character = word_key(word), _is_word(word), _is_character(word)
        is_code = tokenizer.languages == ["zh"] and is_word and not is_character
        is_number = key in word_lists.NUMBERS or any(map(str.isdigit, key)) or is_code
        is_name = word != word.lower() and key not in word_lists.UNSPECIFIC
        is_habit = is_word and not is_character and novel[id_] >= max(habit_rows, _HABIT_NOVELTY * used[id_])
        is_aspect = key in aspects and not is_character
        never_ends = is_word and used[id_] >= _OPEN_USES and last[id_] < _OPEN_ENDINGS * used[id_]
        roles = {
            Role.BOUND: is_aspect or is_number or is_name or not (key in word_lists.UNSPECIFIC or is_habit),
            Role.OPEN: key in word_lists.UNFINISHED or never_ends,
            Role.STRANDS: key in word_lists.STRANDING,
            Role.ONCE: is_word and not (is_character or is_code or key in word_lists.UNFINISHED),
            Role.NEGATOR: key in word_lists.NEGATORS,
            Role.FILLER: key in word_lists.FILLERS,
            Role.NUMBER: is_number,
            Role.PUNCTUATION: not is_word,
            Role.PRAISE: is_praise(key) and not is_aspect,  # "support never answered"
            Role.STOCK: id_ in stock,
            Role.BRACKET: key in word_lists.BRACKETS,
        }
        return [roles[role] for role in Role]

    table = torch.zeros(len(tokenizer), len(Role), dtype=torch.bool)
    known = list(enumerate(tokenizer.words))[EOS + 1 :]
    table[EOS + 1 : len(tokenizer.words)] = torch.tensor([roles_of(id_, word) for id_, word in known])
    table[BOS, Role.OPEN] = table[UNKNOWN:EOS, Role.BOUND] = True
    table[UNKNOWN:EOS, Role.NUMBER if tokenizer.by_character else Role.ONCE] = True
    return table


def _is_word(word: str) -> bool:
    return any(map(str.isalnum, word))


def _is_character(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff" or word[0] >= "\U00020000"
