"""The guarantees that change a finished summary: they cut off a bad end, or put a quotation in its place."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from torch.nn.functional import pad

from .guarantees import Guarantees
from .pieces import PieceWords
from .spelling import NOWHERE, Summary
from .token_ids import BOS, EOS, PAD, Mark
from .word_roles import Role

_TINY_WORDS, _TINY_CHARACTERS = 3, 6


class Quoter:
    """`allows` tells whether some words' keys keep to the caller's limits, such as `bad_words_ids`."""

    def __init__(self, guarantees: Guarantees, allows: Callable[[list[int]], bool], is_extractive: bool) -> None:
        self.words, self.layout, self.roles = guarantees.words, guarantees.layout, guarantees.word_roles
        self.room, self.allows, self.is_extractive = guarantees.room, allows, is_extractive

    def mended(self, summary: Summary, written: Tensor, is_unlikely: Tensor) -> Summary:
        """One with an unlikely join or a bad end becomes a whole clause. If none fits, it only loses the bad end.

        `written` is [summaries, 1 + steps] output ids, and `is_unlikely` a mask like it.
        """
        position = torch.arange(summary.ids.shape[1], device=written.device)
        is_word = (summary.ids > BOS) & (summary.ids != EOS)
        good_end = (position * (is_word & self._can_end(summary))).amax(1, keepdim=True)
        ends_badly = (is_word & (position > good_end)).any(1)
        is_unsure = ends_badly | (self._joins(summary, written) & is_unlikely).any(1)
        quotes = {row: self._clause(summary, row, not good_end[row]) for row in is_unsure.nonzero()[:, 0].tolist()}

        is_cut = ends_badly[:, None] & (position > good_end)
        ids = torch.where(is_cut, EOS * (position == good_end + 1), summary.ids)
        summary = Summary(ids, summary.places.masked_fill(is_cut, NOWHERE), summary.follows)
        return self._with_quotes(summary, {row: places for row, places in quotes.items() if places})

    def with_tiny_texts(self, summary: Summary, by_character: bool) -> tuple[Summary, Tensor]:
        """A text of a few words is its own headline, personal details aside. Also gives the mask of those summaries."""
        words, beams = self.words, len(summary.ids) // len(self.words.ids)
        is_word = words.is_copyable & ~self.roles[:, Role.PUNCTUATION][words.ids] & ~words.has(Mark.SYMBOL)
        is_tiny = is_word.sum(1) <= (_TINY_CHARACTERS if by_character else _TINY_WORDS)
        is_shown = words.is_copyable & ~self.layout.is_personal
        quotes: dict[int, list[int]] = {}
        for text in is_tiny.nonzero()[:, 0].tolist():
            if self._fits(text, places := is_shown[text].nonzero()[:, 0].tolist()):
                quotes |= dict.fromkeys(range(text * beams, (text + 1) * beams), places)
        is_quoted = is_tiny.new_zeros(len(summary.ids))
        is_quoted[list(quotes)] = True
        return self._with_quotes(summary, quotes), is_quoted

    def _joins(self, summary: Summary, written: Tensor) -> Tensor:
        """The steps that start copying in the middle of a phrase."""
        roles = self.roles[self.words.vocabulary_ids(written)]
        if isinstance(self.words, PieceWords):
            starts_copying = written >= self.words.generated_size
        else:
            starts_copying = roles[..., Role.BOUND] & ~summary.follows
        ends_phrase = roles[..., Role.PAUSE] | roles[..., Role.CONTRAST] | roles[..., Role.CONJUNCTION]
        return starts_copying & ~pad(ends_phrase | (written == BOS), (1, -1))

    def _can_end(self, summary: Summary) -> Tensor:
        """[summaries, words]: those after which a summary may end."""
        layout, roles, is_copied = self.layout, self.roles[summary.ids], summary.places != NOWHERE
        is_whole = self.words.at(layout.can_end & ~(layout.is_open | layout.awaits_negated), summary.places)
        if isinstance(self.words, PieceWords):
            needs_more = roles[..., Role.OPEN] | roles[..., Role.FIRST_HALF]
            if self.is_extractive:  # of the glue, only a noun such as 问题 ends a headline
                needs_more = ~pad(roles[..., Role.FIRST_HALF], (1, -1)) | (is_copied.cumsum(1) == 0)
            return torch.where(is_copied, is_whole, ~needs_more)
        # A free word may have been generated, wherever else the source has it.
        is_free_end = ~roles[..., Role.OPEN] | (is_copied & is_whole)
        return torch.where(is_copied & roles[..., Role.BOUND] & ~roles[..., Role.PAUSE], is_whole, is_free_end)

    def _clause(self, summary: Summary, row: int, takes_any: bool) -> list[int]:
        """The places of the clause that shares most words with a summary, if it fits. `takes_any` tries them all."""
        text, roles = row // (len(summary.ids) // len(self.words.ids)), self.roles[summary.ids[row]]
        keys, is_telling = self.words.keys[text].tolist(), ~(roles[:, Role.FILLER] | roles[:, Role.PUNCTUATION])
        wanted = {keys[place] for place in summary.places[row, is_telling].tolist() if place != NOWHERE}
        shares = [(len(wanted.intersection(keys[start:end])), start, end) for start, end in self._clauses(text)]
        for shared, start, end in sorted(shares, key=lambda one: -one[0]):
            if (shared or takes_any) and self._fits(text, places := list(range(start, end))):
                return places
            if 2 * shared <= len(wanted) and not takes_any:  # the rest are about something else
                break
        return []

    def _clauses(self, text: int) -> Iterator[tuple[int, int]]:
        """Each without the "and" or "but" that opens it."""
        layout, roles = self.layout, self.roles[self.words.ids[text]]
        is_link = (roles[:, Role.CONTRAST] | roles[:, Role.CONJUNCTION]) & layout.can_end[text]
        can_open, start = (layout.can_start[text] & ~is_link).tolist(), None
        for place, is_last in enumerate(layout.ends_clause[text].tolist()):
            start = place if start is None and can_open[place] else start
            if is_last and start is not None:
                yield start, place + 1
                start = None

    def _fits(self, text: int, places: list[int]) -> bool:
        has_room = len(places) <= self.room and self.words.widths[text, places].sum() <= self.room
        is_shown = has_room and not self.layout.is_personal[text, places].any()
        return bool(is_shown) and self.allows(self.words.keys[text, places].tolist())

    def _with_quotes(self, summary: Summary, quotes: dict[int, list[int]]) -> Summary:
        """`quotes` has the places of the words that replace some of the summaries."""
        if not quotes:
            return summary
        width = max(summary.ids.shape[1], 2 + max(map(len, quotes.values())))
        spare, rows = (0, width - summary.ids.shape[1]), summary.ids.new_tensor(list(quotes))
        ids, follows = pad(summary.ids, spare, value=PAD), pad(summary.follows, spare)
        places = pad(summary.places, spare, value=NOWHERE)

        quoted = places.new_tensor([[NOWHERE, *own] + [NOWHERE] * (width - len(own) - 1) for own in quotes.values()])
        is_word, texts = quoted != NOWHERE, rows // (len(ids) // len(self.words.ids))
        quoted_ids = self.words.ids[texts[:, None], quoted] * is_word
        quoted_ids[:, 0] = BOS
        ids[rows] = quoted_ids.scatter(1, 1 + is_word.sum(1, keepdim=True), EOS)
        places[rows], follows[rows] = quoted, is_word & (quoted == pad(quoted, (1, -1)) + 1)
        return Summary(ids, places, follows)
