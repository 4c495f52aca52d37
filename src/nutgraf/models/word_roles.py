"""The roles that words play in the guarantees, and model-written lists of the small words that play them.

Chinese goes by character, as the models read it.
"""

from collections.abc import Sequence
from enum import IntEnum

import torch
from torch import Tensor

from .text import SENTENCE_ENDS, word_key
from .token_ids import EOS, UNKNOWN


class Role(IntEnum):
    """The columns of a model's `word_roles`. The first four also depend on its training data."""

    BOUND = 0  # written only where the text has it
    OPEN = 1  # cannot end a phrase
    PRAISE = 2
    FIRST_HALF = 3  # of a Chinese glue word, whose second half has the next id
    ONCE = 4  # not written twice
    NEGATOR = 5
    FILLER = 6  # a negation reaches past it, as in "not very good"
    NUMBER = 7  # or a code
    PUNCTUATION = 8
    PAUSE = 9  # punctuation that ends a clause
    CONTRAST = 10  # a word that does
    CONJUNCTION = 11
    BRACKET = 12  # or a quotation mark
    NAME = 13  # usually written with a capital
    PARTICLE = 14  # may stand inside a name


def _listed(english: str, chinese: str = "") -> frozenset[str]:
    return frozenset((*english.split(), *"".join(chinese.split())))


# The only words that an extractive model adds to a text's own.
GLUE = {
    "en": "a an the and but or is are was no not too very for with to of in on at after from than ,".split(),  # noqa: SIM905
    "zh": "的 但 和 不 无 未 被 在 ， 咨询 建议 反映 请求 问题".split(),  # noqa: SIM905
}
CHINESE_NEGATORS = "不没未无别勿非"
_NEGATORS = _listed(
    """
    not no never nothing none nobody noone nowhere without nor neither hardly barely scarcely cannot cant couldnt dont
    doesnt didnt wont wouldnt isnt arent wasnt werent hasnt havent hadnt shouldnt aint dosent dosnt
    """
)
SWEEPING = _listed("none nobody noone neither think believe")
_FILLERS = _listed(
    """
    a an the very so too that as all at really even be been being quite much any of it its it's this they they're my
    your to have had get got seem seems exactly particularly always yet ever in for is are was were i one think believe
    feel feels felt seemed look looks looked say find would actually
    """,
    "有 是 太 很 能 会 法 要 可 够 再 怎 么 得 也 都 并 从 尚 仍 还 毫 绝 予 许 准 让 给 用 算 人",
)
_PAUSES = _listed(", : ; - -- --- – —", "，：；、") | frozenset(SENTENCE_ENDS)
_CONTRASTS = _listed("but however although whereas except", "但")
_CONJUNCTIONS = _listed("and or &", "和")
_OPEN = _listed(
    """
    a an the my your our their its and or but because if than although unless with without for of to from at as into
    very is are was were has i i'm i've it's we they he she will would not no which when while after
    , : ; - -- & / ( [ $ # + = “ ‘
    """,
    "和 与 及 但 在 对 于 把 被 请 不 没 未 无 ， 、 ： （ “ 《 【",
)
_BRACKETS = _listed('( ) [ ] " “ ”', "（）《》【】「」")
_PARTICLES = _listed("de del la las los le du da di von van der el al of the &")
_NUMBERS = _listed(
    """
    two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred thousand million
    """,
    "零 一 二 两 三 四 五 六 七 八 九 十 百 千 万 亿",
)
_PRAISE = _listed(
    """
    well like love loves loved great good nice fine ok okay best better excellent perfect awesome amazing happy pleased
    wonderful fantastic decent satisfied worth works recommend recommended
    """
)
# Any summary may use these: they give a verdict or hold a phrase together, and name nothing.
_UNSPECIFIC = (
    _NEGATORS
    | _PRAISE
    | _PAUSES
    | _OPEN - _listed("( [ $ # + = “ ‘", "（ “ 《 【")
    | _listed(
        """
        so too that all really even be been quite much any it this have had get got seem seems exactly always yet in
        on up out off about by what you me them these those do does did can could should am just only still more
        most some ever so-so hate bad poor worst terrible horrible awful disappointed disappointing useless junk garbage
        crap beware disappointment highly absolutely waste work worked working buy expected expectations advertised
        wanted needed needs need product item purchase money deal choice thing everything way far overall enough
        problem problems issues
        """,
        """
        关于 反映 咨询 建议 请求 投诉 举报 问题 何时 是否 能否 可以 如何 怎么 什么 时候 相关 情况 事宜 存在 希望 解决
        的 有 太 很 会 法 吗 了 为
        """,
    )
)


def is_negator(key: str) -> bool:
    """For an English word. A Chinese character negates only in some words: see `is_chinese_negator`."""
    return key in _NEGATORS or key.endswith("n't")


def is_chinese_negator(word: str) -> bool:
    """True of 不, 没有 and 并不是, which negate what follows. False of 不错, 无锡 and 不得不."""
    others = [character for character in word if character not in CHINESE_NEGATORS]
    asks = len(word) == 3 and word[0] == word[2]  # as 是不是 does
    return len(others) == len(word) - 1 and _FILLERS.issuperset(others) and not asks and word != "别人"


def is_character(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff" or word[0] >= "\U00020000"


def role_table(words: Sequence[str], vocab_size: int) -> Tensor:
    """[vocabulary, roles], as far as the lists and each word's usual spelling tell them."""
    table = torch.zeros(vocab_size, len(Role), dtype=torch.bool)
    table[EOS + 1 : len(words)] = torch.tensor(list(map(_listed_roles, words[EOS + 1 :])))
    table[UNKNOWN:EOS, [Role.BOUND, Role.ONCE]] = True
    return table


def _listed_roles(word: str) -> list[bool]:
    key, is_word = word_key(word), any(map(str.isalnum, word))
    negates = is_negator(key) or key in set(CHINESE_NEGATORS)
    is_small = negates or key in _UNSPECIFIC
    roles = {
        Role.BOUND: not is_small,
        Role.OPEN: key in _OPEN,
        Role.PRAISE: key in _PRAISE,
        Role.ONCE: is_word and not (is_character(word) or key in _OPEN),
        Role.NEGATOR: negates,
        Role.FILLER: key in _FILLERS,
        Role.NUMBER: key in _NUMBERS or any(map(str.isdigit, key)),
        Role.PUNCTUATION: not is_word,
        Role.PAUSE: key in _PAUSES,
        Role.CONTRAST: key in _CONTRASTS,
        Role.CONJUNCTION: key in _CONJUNCTIONS,
        Role.BRACKET: key in _BRACKETS,
        Role.NAME: word != word.lower() and not is_small,
        Role.PARTICLE: key in _PARTICLES,
    }
    return [roles.get(role, False) for role in Role]
