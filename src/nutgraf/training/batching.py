"""Batches of pairs of similar length."""

import random
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..data.columns import Pair
from ..models.tokenization_copying import CopyingTokenizer

Batch = dict[str, Tensor]
_POOL_BATCHES = 50  # sorted together: enough to waste little on padding, few enough to stay shuffled
_MAX_SUMMARY_WORDS = 200


class Examples:
    """Pairs that are tokenized when first needed, so a short run on a large file starts at once."""

    def __init__(self, pairs: Sequence[Pair], tokenizer: CopyingTokenizer, max_source_words: int) -> None:
        self.pairs, self.tokenizer, self.max_source_words = pairs, tokenizer, max_source_words
        self._tokenized: dict[int, Batch] = {}

    def __getitem__(self, index: int) -> Batch:
        if index not in self._tokenized:
            text, summary = self.pairs[index]
            labels = self.tokenizer.encode_words(summary, _MAX_SUMMARY_WORDS)["input_ids"]
            columns = self.tokenizer.encode_words(text, self.max_source_words) | {"labels": labels}
            self._tokenized[index] = {name: torch.from_numpy(np.array(ids, np.int32)) for name, ids in columns.items()}
        return self._tokenized[index]

    def collate(self, indices: Sequence[int]) -> Batch:
        rows = [self[index] for index in indices]
        return {name: pad_sequence([row[name] for row in rows], batch_first=True).long() for name in rows[0]}

    def by_length(self, indices: Sequence[int], batch_size: int) -> list[list[int]]:
        ordered = sorted(indices, key=self.length)
        return [ordered[start : start + batch_size] for start in range(0, len(ordered), batch_size)]

    def length(self, index: int) -> int:
        """Of the source, in words."""
        return int(np.count_nonzero(self[index]["input_ids"].numpy() < self.tokenizer.first_spelling_id))

    def shuffled(self, batch_size: int, seed: int) -> Iterator[list[int]]:
        """Batches of indices, epoch after epoch."""
        pool_size = _POOL_BATCHES * batch_size
        for epoch in count():
            order = random.Random(f"{seed} {epoch}")
            indices = order.sample(range(len(self.pairs)), len(self.pairs))
            for start in range(0, len(indices), pool_size):
                batches = self.by_length(indices[start : start + pool_size], batch_size)
                yield from order.sample(batches, len(batches))
