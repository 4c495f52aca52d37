"""Which language a text is in, as far as choosing a model needs to know."""

from collections import Counter
from collections.abc import Sequence

import regex

from .text import clean

_SAMPLE_CHARACTERS = 200
_FEWEST_WORDS = 3
_MIN_SHARE_OF_DATA = 0.1
_ENGLISH = "the a an and is are was it this that i my to of for in on with not but very have you they so as no"
# Common words of other languages in the Latin alphabet. None is common in English.
_OTHER_LATIN = """
    el la los las un una es muy que y en por para con pero del lo se su mi bien bueno buena producto está más excelente
    le les une est très et je pas pour avec ce c'est il du des au ne qui sur mais bon produit de à trop
    der das ist und nicht sehr ich ein eine mit für auf zu den dem aber auch nach ganz schlecht gerät funktioniert
    di che è non molto ma gli della sono questo ottimo prodotto dopo
    o não muito uma com é em meu mas bom produto ótimo
    het een niet zeer ik van voor maar goed heel erg
    och är inte att det jag på og ikke mycket
    nie jest się bardzo że na po ale
    bir ve bu çok için değil ama ürün
    yang dan tidak ini sangat saya dengan bagus
    và của không rất là tôi được này
"""
_ENGLISH_WORDS, _OTHER_LATIN_WORDS = frozenset(_ENGLISH.split()), frozenset(_OTHER_LATIN.split())
_LATIN_WORD = regex.compile(r"\p{Latin}(?:[-.'’]?[\p{Latin}\p{M}])*+")
_NAME = regex.compile(r"\p{Lu}\p{Ll}++(?: (?:(?:de|del|la|las|los|le|du|di|da) )*+\p{Lu}\p{Ll}++)++")
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_OTHER_WORD = regex.compile(r"[\p{L}--[\p{Latin}\p{Han}\p{Common}]][\p{L}\p{M}]{0,7}", regex.V1)


def language_of(text: str) -> str | None:
    """`en`, `zh` or `other`, by script and function words; None for a text without letters."""
    text = clean(text).strip()
    return _language_of_sample(text[:_SAMPLE_CHARACTERS]) or _language_of_sample(text[_SAMPLE_CHARACTERS:])


def _language_of_sample(sample: str) -> str | None:
    written, sample = sample, sample.lower()
    if sample.isascii() and _OTHER_LATIN_WORDS.isdisjoint(sample.split()):
        return "en" if sample.islower() else None
    latin = _LATIN_WORD.findall(sample)
    han, other = len(_HAN.findall(sample)), len(_OTHER_WORD.findall(sample))
    if not (latin or han or other):
        return None
    if han >= max(len(latin), other):
        return "other" if len(_KANA.findall(sample)) > han / 4 else "zh"
    is_foreign = _is_foreign(latin)
    if is_foreign:  # unless that is only for its names, as with "Casa de la Luna has spotless rooms"
        rest = _LATIN_WORD.findall(_NAME.sub(" ", written).lower())
        is_foreign = len(rest) < _FEWEST_WORDS or _is_foreign(rest)
    return "other" if other > len(latin) or is_foreign else "en"


def _is_foreign(words: list[str]) -> bool:
    return len(_OTHER_LATIN_WORDS.intersection(words)) > max(1, len(_ENGLISH_WORDS.intersection(words)))


def languages_of(texts: Sequence[str]) -> list[str]:
    """The languages that make up a real share of the texts, commonest first."""
    counts = Counter(filter(None, map(language_of, texts[:: max(1, len(texts) // 2000)])))
    return [language for language, count in counts.most_common() if count >= _MIN_SHARE_OF_DATA * counts.total()]
