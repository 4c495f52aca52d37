"""Where a text may be cut, and what its negators govern: all that the guarantees need to know of it."""

from dataclasses import dataclass, fields, replace

import torch
from torch import Tensor
from torch.nn.functional import embedding, pad

from .spelling import Words
from .token_ids import EOS, Mark
from .word_roles import Role

_LONGEST_NAME = 6  # words; a longer run of capitals is a heading
_TITLE_CASE_SHARE = 0.8  # where so many words have a capital, it tells nothing
_NEGATION_REACH = 8  # words


@dataclass
class Layout:
    """Each tensor is a [batch, words] mask.

    In "it is not a sturdy lid for pots", `not` is the negator. `not a` awaits what it negates, `a sturdy lid` is
    negated, and all from `a` on is in the negation.
    """

    words: Words
    can_start: Tensor  # a copied stretch may start here
    can_end: Tensor  # or end here
    is_personal: Tensor
    next_personal: Tensor  # not a mask, but the place of the next such word
    is_pause: Tensor
    ends_clause: Tensor
    is_open: Tensor  # cannot end a phrase
    is_negator: Tensor
    awaits_negated: Tensor
    is_negated: Tensor  # may be written only after a negator
    is_in_negation: Tensor  # may follow a negator

    @classmethod
    def of(cls, words: Words, word_roles: Tensor, is_place: Tensor | None = None) -> "Layout":
        roles = embedding(words.ids, word_roles).movedim(-1, 0).contiguous()  # [roles, batch, words]
        is_personal, is_negator, in_word = words.has(Mark.PERSONAL), words.has(Mark.NEGATOR), words.has(Mark.JOINED)
        is_pause = (roles[Role.PAUSE] & ~_next(in_word)) | ~words.is_copyable  # but not the sign of -20
        turns = roles[Role.CONTRAST] & ~(in_word | _previous(is_negator))  # but not 不但, or "nothing but"

        # A line break ends a clause too, unless it only wraps a line straight after a negator.
        is_break, is_stop = words.has(Mark.BREAK), is_pause | turns
        is_nearest, _, _ = _negation(words, roles, is_stop | (is_break & words.has_capital))
        is_break = is_break & ~is_nearest
        is_nearest, is_negated, is_in_negation = _negation(words, roles, is_stop | is_break)
        ends_clause = _next(is_stop | is_break)

        is_joined = in_word | _inside_name(words, roles) | _inside_number(words, roles)
        if is_place is not None:
            is_joined |= is_place & _previous(is_place)
        is_joined &= ~(is_pause | is_break | is_personal | _previous(is_pause | is_personal))
        return cls(
            words,
            can_start=~(is_joined | is_pause),
            can_end=~(_next(is_joined) | is_pause),
            is_personal=is_personal,
            next_personal=first_place(is_personal),
            is_pause=is_pause,
            ends_clause=ends_clause,
            # The writer's own ending will do, as in "what you pay for." So will the end of a Chinese word.
            is_open=roles[Role.OPEN] & ~((ends_clause | in_word) & ~is_pause),
            is_negator=is_negator,
            awaits_negated=_next(is_nearest),
            is_negated=is_negated,
            is_in_negation=is_in_negation,
        )

    def select(self, rows: Tensor, words: Words) -> "Layout":
        masks = {field.name: getattr(self, field.name)[rows] for field in fields(self)[1:]}
        return replace(self, words=words, **masks)


def _negation(words: Words, roles: Tensor, is_stop: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The words from a negator to the first that says something, those that are negated, and those in its reach."""
    is_negator, position = words.has(Mark.NEGATOR), torch.arange(words.ids.shape[1], device=words.ids.device)
    start = _last_place(_previous(is_negator))
    is_in_reach = (start > _last_place(is_stop)) & (position - start < _NEGATION_REACH)

    is_known = words.ids > EOS  # an unknown word may be a filler
    says_something = is_known & ~(roles[Role.FILLER] | roles[Role.PUNCTUATION] | is_negator)
    is_nearest = is_in_reach & (start > _last_place(_previous(says_something)))
    # The first may only grade the one straight after it, as in "not overly friendly" and 不是特别满意.
    first_word = is_nearest & says_something
    first_word |= _previous(first_word) & words.has(Mark.JOINED)
    is_second = is_in_reach & says_something & _previous(first_word)
    is_swept = is_in_reach & (_last_place(_previous(words.has(Mark.SWEEPING))) >= start)
    return is_nearest & ~is_negator, (is_nearest | is_second | is_swept) & ~is_negator, is_in_reach


def _inside_name(words: Words, roles: Tensor) -> Tensor:
    """The later words of "San Miguel de los Altos" and of "Xiaomi Mi 11 SE"."""
    is_small = roles[Role.FILLER] | roles[Role.OPEN] | roles[Role.NEGATOR] | roles[Role.PUNCTUATION]
    has_capital = (words.has_capital | roles[Role.NAME]) & ~is_small
    is_shouted = words.is_upper_case & (words.ids > EOS) & ~roles[Role.NAME]
    is_name = has_capital & ~is_shouted
    letter_words = (words.mask & ~roles[Role.PUNCTUATION]).sum(1, keepdim=True)
    is_name &= words.has_capital.sum(1, keepdim=True) < _TITLE_CASE_SHARE * letter_words
    may_close = has_capital | roles[Role.NUMBER] | words.is_unknown_number
    is_outside = ~(may_close | roles[Role.PARTICLE])

    before, after = _last_place(is_outside), first_place(is_outside)
    opens_name = is_name & ~(words.opens_sentence & ~roles[Role.NAME] & ~_next(has_capital))  # not "Waited 3 days"
    follows_name = _last_place(_previous(opens_name)) > before + 1
    return follows_name & (first_place(may_close) < after) & (after - before - 1 <= _LONGEST_NAME)


def _inside_number(words: Words, roles: Tensor) -> Tensor:
    """The rest of "two hundred", and the unit of "3 months". The 7 of "Fire 7" has none."""
    is_number = roles[Role.NUMBER] | words.is_unknown_number
    is_small = roles[Role.FILLER] | roles[Role.OPEN] | roles[Role.PUNCTUATION] | roles[Role.NEGATOR]
    is_in_name = _previous(roles[Role.NAME] | (words.has_capital & ~words.opens_sentence))
    return _previous(is_number) & (is_number | ~(is_small | _previous(is_in_name)))


def _previous(mask: Tensor) -> Tensor:
    return pad(mask, (1, -1))


def _next(mask: Tensor) -> Tensor:
    return pad(mask, (-1, 1))


def _last_place(mask: Tensor) -> Tensor:
    """For each word, the last place up to it where the mask is true, or -1."""
    position = torch.arange(1, mask.shape[-1] + 1, device=mask.device, dtype=torch.int32)
    return (position * mask).cummax(-1).values - 1


def first_place(mask: Tensor) -> Tensor:
    """For each word, the first place from it on where the mask is true, or the number of words."""
    return mask.shape[-1] - 1 - _last_place(mask.flip(-1)).flip(-1)
