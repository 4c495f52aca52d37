"""Batches of pairs of similar length."""

import random
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import count

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..data.labels import SENTIMENTS, Labels
from ..data.pairs import Pair
from ..models.analysis import POLARITIES, UNLABELLED
from ..models.memo import Memo
from ..models.text import split_words
from ..models.tokenization_copying import CopyingTokenizer

Batch = dict[str, Tensor]
_POOL_BATCHES = 50  # sorted together: enough to waste little on padding, few enough to stay shuffled
_MAX_SUMMARY_WORDS = 200
_SAMPLE_SUMMARIES = 5_000
_CHARACTERS_A_WORD = 20  # at most, on average


class Examples:
    """Pairs that are tokenized when first needed, so a short run on a large file starts at once."""

    def __init__(
        self, pairs: Sequence[Pair], labels: Mapping[str, Labels], tokenizer: CopyingTokenizer, max_source_words: int
    ) -> None:
        self.pairs, self.labels, self.tokenizer, self.max_source_words = pairs, labels, tokenizer, max_source_words
        self._tokenized: dict[int, dict[str, np.ndarray]] = {}
        self._key_of = Memo(tokenizer.key_of)

    def __getitem__(self, index: int) -> dict[str, np.ndarray]:
        if index not in self._tokenized:
            text, summary = self.pairs[index]
            columns = self.tokenizer.encode_words(text, self.max_source_words)
            columns["labels"] = self.tokenizer.encode_words(summary, _MAX_SUMMARY_WORDS)["input_ids"]
            columns |= self._analysis_columns(text, self.labels.get(text, Labels()))
            self._tokenized[index] = {name: np.array(ids, np.int32) for name, ids in columns.items()}
        return self._tokenized[index]

    def subset(self, indices: Sequence[int]) -> "Examples":
        kept = copy(self)
        kept.pairs, kept._tokenized = (
            [self.pairs[index] for index in indices],
            dict(enumerate(map(self.__getitem__, indices))),
        )
        return kept

    def _analysis_columns(self, text: str, labels: Labels) -> dict[str, list[int]]:
        """A label does not say which mention it means, so each is tagged."""
        sentiment = [UNLABELLED if labels.sentiment is None else SENTIMENTS.index(labels.sentiment)]
        if labels.aspects is None:
            unlabelled = [UNLABELLED] * self.max_source_words
            return {"sentiment": sentiment, "aspect_tags": unlabelled, "place_tags": unlabelled}
        keys = self._keys(text[: _CHARACTERS_A_WORD * self.max_source_words])[: self.max_source_words]
        no_place = UNLABELLED if labels.place is None and self.tokenizer.by_character else 0
        aspect_tags, place_tags = [0] * len(keys), [no_place] * len(keys)
        for name, polarity in sorted(labels.aspects, key=lambda one: len(one.aspect)):  # a longer one wins
            first = 1 + 2 * POLARITIES.index(polarity)
            for start, end in _mentions(self._keys(name), keys):
                aspect_tags[start:end] = [first] + [first + 1] * (end - start - 1)
        for start, end in _mentions(self._keys(labels.place or ""), keys):
            place_tags[start:end] = [1] * (end - start)
        return {"sentiment": sentiment, "aspect_tags": [*aspect_tags, 0], "place_tags": [*place_tags, 0]}

    def _keys(self, text: str) -> list[str]:
        return list(map(self._key_of.__getitem__, split_words(text, self.tokenizer.by_character)))

    def summary_lengths(self) -> list[int]:
        """In words, of a sample."""
        sample = self.pairs[:: 1 + len(self.pairs) // _SAMPLE_SUMMARIES]
        return [min(len(self.tokenizer.word_ids(pair.summary)), _MAX_SUMMARY_WORDS + 1) for pair in sample]

    def collate(self, indices: Sequence[int]) -> Batch:
        rows = [self[index] for index in indices]
        batch = {name: pad_sequence([torch.from_numpy(row[name]) for row in rows], True).long() for name in rows[0]}
        return batch | {"sentiment": batch["sentiment"][:, 0]}

    def by_length(self, indices: Sequence[int], batch_size: int) -> list[list[int]]:
        ordered = sorted(indices, key=self.length)
        return [ordered[start : start + batch_size] for start in range(0, len(ordered), batch_size)]

    def length(self, index: int) -> int:
        """Of the source, in words."""
        return int(np.count_nonzero(self[index]["input_ids"] < self.tokenizer.first_spelling_id))

    def shuffled(self, batch_size: int, seed: int | str, skip: int = 0) -> Iterator[list[int]]:
        """Batches of indices, epoch after epoch, without the first `skip`."""
        pool_size = _POOL_BATCHES * batch_size
        for epoch in count():
            indices = random.Random(f"{seed} {epoch}").sample(range(len(self.pairs)), len(self.pairs))
            for start in range(0, len(indices), pool_size):
                pool = indices[start : start + pool_size]
                size = len(range(0, len(pool), batch_size))
                if skip < size:
                    batches = self.by_length(pool, batch_size)
                    yield from random.Random(f"{seed} {epoch} {start}").sample(batches, size)[skip:]
                skip = max(0, skip - size)


def _mentions(phrase: list[str], keys: list[str]) -> Iterator[tuple[int, int]]:
    starts = (start for start, key in enumerate(keys) if key == phrase[0]) if phrase else ()
    return ((start, start + len(phrase)) for start in starts if keys[start : start + len(phrase)] == phrase)
