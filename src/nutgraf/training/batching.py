"""Batches of pairs of similar length."""

import random
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..data.pairs import Pair
from ..fitting.polarity import polarity_of
from ..models.tokenization_copying import CopyingTokenizer

Batch = dict[str, Tensor]
_POOL_BATCHES = 50  # sorted together: enough to waste little on padding, few enough to stay shuffled
_MAX_SUMMARY_WORDS = 200
_SAMPLE_TITLES = 150_000


class Examples:
    """Pairs that are tokenized when first needed, so a short run on a large file starts at once."""

    def __init__(self, pairs: Sequence[Pair], tokenizer: CopyingTokenizer, max_source_words: int) -> None:
        self.pairs, self.tokenizer, self.max_source_words = pairs, tokenizer, max_source_words
        self._tokenized: dict[int, Batch] = {}

    def __getitem__(self, index: int) -> Batch:
        if index not in self._tokenized:
            text, summary = self.pairs[index]
            columns = self.tokenizer.encode_words(text, self.max_source_words)
            columns |= {"labels": self._labels(summary), "polarity": [polarity_of(summary)]}
            self._tokenized[index] = {name: torch.from_numpy(np.array(ids, np.int32)) for name, ids in columns.items()}
        return self._tokenized[index]

    def _labels(self, summary: str) -> list[int]:
        return list(self.tokenizer.encode_words(summary, _MAX_SUMMARY_WORDS)["input_ids"])

    def titles(self) -> list[list[int]]:
        """The vocabulary ids of the summaries, or of a sample of them."""
        sample = self.pairs[:: 1 + len(self.pairs) // _SAMPLE_TITLES]
        return [self.tokenizer.word_ids(pair.summary)[: _MAX_SUMMARY_WORDS + 1] for pair in sample]

    def collate(self, indices: Sequence[int]) -> Batch:
        rows = [self[index] for index in indices]
        batch = {name: pad_sequence([row[name] for row in rows], batch_first=True).long() for name in rows[0]}
        return batch | {"polarity": batch["polarity"][:, 0]}

    def by_length(self, indices: Sequence[int], batch_size: int) -> list[list[int]]:
        ordered = sorted(indices, key=self.length)
        return [ordered[start : start + batch_size] for start in range(0, len(ordered), batch_size)]

    def length(self, index: int) -> int:
        """Of the source, in words."""
        return int(np.count_nonzero(self[index]["input_ids"].numpy() < self.tokenizer.first_spelling_id))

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
