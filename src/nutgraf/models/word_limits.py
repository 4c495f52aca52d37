"""`generate`'s arguments that speak of words, for what is not written word by word: pieces and quotations."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from transformers import LogitsProcessor

from .pieces import PieceWords
from .token_ids import EOS


@dataclass(frozen=True)
class WordLimits:
    bad_phrases: Sequence[Sequence[int]]  # as words' keys
    min_words: int
    no_repeat_ngram_size: int
    repetition_penalty: float

    def allows(self, keys: list[int], is_finished: bool = True) -> bool:
        size = self.no_repeat_ngram_size
        ngrams = [tuple(keys[start : start + size]) for start in range(len(keys) - size + 1)] if size else []
        is_banned = any(
            keys[start : start + len(phrase)] == phrase for phrase in self.bad_phrases for start in range(len(keys))
        )
        return len(set(ngrams)) == len(ngrams) and not is_banned and (len(keys) >= self.min_words or not is_finished)


@dataclass(eq=False)
class LimitedPieces(LogitsProcessor):
    """Spells out the likeliest steps until `candidates` have kept to the limits, and rules out all others."""

    words: PieceWords
    limits: WordLimits
    candidates: int

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        limited, beams = torch.full_like(scores, -torch.inf), len(input_ids) // len(self.words.ids)
        ranked_scores, ranked_ids = scores.sort(descending=True)
        for row, written in enumerate(input_ids.tolist()):
            keys, passed = self.words.keys[row // beams].tolist(), {}
            before = [key for id_ in written[1:] for key in self._keys(id_, keys)]
            is_possible = ranked_scores[row] > -torch.inf
            for id_, score in zip(ranked_ids[row, is_possible].tolist(), ranked_scores[row].tolist(), strict=False):
                new = self._keys(id_, keys)
                if self.limits.allows(before + new, False) if id_ != EOS else self.limits.allows(before):
                    passed[id_] = score * self.limits.repetition_penalty ** sum(key in before for key in new)
                if len(passed) == self.candidates:
                    break
            passed = passed or {EOS: 0.0}  # the text has run out
            limited[row, list(passed)] = limited.new_tensor(list(passed.values()))
        return limited

    def _keys(self, output_id: int, source_keys: list[int]) -> list[int]:
        if output_id < self.words.generated_size:
            return [output_id]
        start, more = divmod(output_id - self.words.generated_size, self.words.longest_piece)
        return source_keys[start : start + more + 1]
