"""Builds the dictionary that a Chinese model carries, from jieba's words and OpenCC's table of characters."""

from functools import cache
from math import log

from ..models.chinese import ChineseWords, segmenter

_COMMON_WORDS, _LONGEST_COMMON_WORD = 60_000, 4  # a longer entry is mostly a phrase
_PLACE_TAG = "ns"
_CHARACTERS = range(0x4E00, 0xA000)


@cache
def chinese_words() -> ChineseWords:
    from opencc import OpenCC  # only Chinese needs it

    converter = OpenCC("t2s")
    forms = {old: converter.convert(old) for old in map(chr, _CHARACTERS)}
    forms = {old: new for old, new in forms.items() if new != old and len(new) == 1 and forms.get(new) == new}

    with segmenter().get_dict_file() as file:
        entries = [(word, int(count), tag) for word, count, tag in (line.decode().split() for line in file)]
    entries = sorted((one for one in entries if forms.keys().isdisjoint(one[0])), key=lambda one: -one[1])
    common = [one for one in entries if len(one[0]) <= _LONGEST_COMMON_WORD][:_COMMON_WORDS]
    places = [one for one in entries if one[2] == _PLACE_TAG]  # however rare, since a cut name is another place's
    costs = {word: round(log(segmenter().total / count)) for word, count, _ in common + places}
    return ChineseWords(costs, ["".join(forms), "".join(forms.values())])
