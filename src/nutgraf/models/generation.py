"""Adapts the parts of `generate` that deal in token ids to a model that writes output ids (see `spelling`)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList

from .configuration_copying import CopyingConfig
from .guarantees import Guarantees
from .pieces import PieceWords
from .search import search
from .spelling import Words
from .token_ids import BOS, CAPITAL, EOS, FIRST_MARK
from .word_limits import LimitedPieces, WordLimits

_STOCK_LOOP_ONLY = ("synced_gpus", "penalty_alpha", "num_beam_groups")  # `custom_generate` would silently drop these
# These read or write token ids while a summary grows, when it has only output ids.
_UNSUPPORTED = (
    "stop_strings",
    "prefix_allowed_tokens_fn",
    "assistant_model",
    "prompt_lookup_num_tokens",
    "guidance_scale",
)
_GENERATED_WORDS_ONLY = ("decoder_input_ids", "forced_bos_token_id", "begin_suppress_tokens", "eos_token_id")
# A quotation would not honour these.
_STEERING = ("begin_suppress_tokens", "sequence_bias", "logits_processor", "decoder_input_ids", "forced_bos_token_id")
_STEPS_NOT_WORDS = {"min_length": 0, "min_new_tokens": None, "no_repeat_ngram_size": 0, "repetition_penalty": 1.0}
_SAMPLED_CANDIDATES = 50
_PIECE_LENGTH_PENALTY = 0.5  # the usual 1 favours many short pieces


class Arguments:
    """The caller's arguments to `generate`, over their `generation_config`, over the checkpoint's."""

    def __init__(
        self, kwargs: dict[str, Any], given: GenerationConfig | None, saved: GenerationConfig, config: CopyingConfig
    ) -> None:
        self.kwargs, self.given, self.saved, self.config = kwargs, given, saved, config
        self._drop_marks()
        self._refuse_unsupported()

    def __getitem__(self, name: str) -> Any:
        places = (self.kwargs.get(name), getattr(self.given, name, None), getattr(self.saved, name, None))
        return next((value for value in places if value is not None), None)

    @property
    def min_words(self) -> int:
        return self["min_new_tokens"] or max(0, (self["min_length"] or 0) - 1)

    @property
    def room(self) -> int:
        """The most words that a summary may have."""
        asked = self["max_new_tokens"] or (self["max_length"] and self["max_length"] - 1)
        return asked or max(self.config.max_summary_words, self.min_words)

    @property
    def is_steered(self) -> bool:
        return any(isinstance(self[name], Tensor) or self[name] for name in _STEERING)

    def for_search(self, guarantees: Guarantees, is_streamed: bool) -> tuple[GenerationConfig | None, dict[str, Any]]:
        """The `generation_config` and the other arguments for transformers' `generate`."""
        changes: dict[str, Any] = {}
        if self["max_length"] is None and self["max_new_tokens"] is None:
            changes["max_new_tokens"] = self.room + 1
        if not (self.kwargs.get("num_beams") or getattr(self.given, "num_beams", None)):
            # The checkpoint's beams are for plain search: they would turn sampling into beam sampling.
            beams = max(self["num_beams"] or 1, self["num_return_sequences"] or 1)
            changes["num_beams"] = 1 if self["do_sample"] or is_streamed else beams
        has_beams = (changes.get("num_beams") or self["num_beams"]) > 1
        if has_beams and self["length_penalty"] is None and isinstance(guarantees.words, PieceWords):
            changes["length_penalty"] = _PIECE_LENGTH_PENALTY
        processors = [guarantees] if guarantees.rules else []
        processors += self._word_processors(guarantees.words, changes)

        kwargs = self.kwargs | {
            "logits_processor": LogitsProcessorList([*processors, *(self["logits_processor"] or [])])
        }
        if not any(map(kwargs.get, _STOCK_LOOP_ONLY)):
            kwargs.setdefault("custom_generate", search)
        if self.given is None:
            return None, kwargs | changes
        kwargs = {name: value for name, value in kwargs.items() if name not in changes}
        return GenerationConfig(**self.given.to_dict() | changes), kwargs

    @property
    def _bad_phrases(self) -> list[list[int]]:
        suppressed = [[int(id_)] for id_ in self["suppress_tokens"] or [] if id_ > EOS]
        return [*(self["bad_words_ids"] or []), *suppressed]

    def word_limits(self, source: Words) -> WordLimits:
        phrases = []
        if self._bad_phrases:
            banned = _banned_words(self._bad_phrases, source)
            phrases = [keys[mask].tolist() for keys, mask in zip(banned.keys, banned.mask, strict=True)]
        return WordLimits(phrases, self.min_words, self["no_repeat_ngram_size"] or 0, self["repetition_penalty"] or 1.0)

    def _word_processors(self, source: Words, changes: dict[str, Any]) -> list[LogitsProcessor]:
        """Those that take over from transformers' own, which `changes` switches off."""
        if phrases := self._bad_phrases:
            special = [id_ for id_ in self["suppress_tokens"] or [] if id_ <= EOS]
            changes |= {"bad_words_ids": None, "suppress_tokens": special or None}
        if not isinstance(source, PieceWords):
            return [BadPhrases(_banned_words(phrases, source), source)] if phrases else []

        by_word = {name: off for name, off in _STEPS_NOT_WORDS.items() if self[name] not in (None, off)}
        changes |= by_word
        candidates = max(_SAMPLED_CANDIDATES, 2 * (changes.get("num_beams") or self["num_beams"]))
        return [LimitedPieces(source, self.word_limits(source), candidates)] if phrases or by_word else []

    def _drop_marks(self) -> None:
        """The tokenizer's ids for "not" end in a mark, which is no word of its own."""

        def unmarked(ids: Sequence[int]) -> list[int]:
            return [int(id_) for id_ in ids if not FIRST_MARK <= id_ - self.config.first_spelling_id < CAPITAL]

        for name in ("suppress_tokens", "begin_suppress_tokens"):
            if self[name] is not None:
                self.kwargs[name] = unmarked(self[name])
        if bias := self["sequence_bias"]:
            pairs = bias.items() if isinstance(bias, dict) else bias
            self.kwargs["sequence_bias"] = [[unmarked(ids), float(weight)] for ids, weight in pairs]
        if (prefix := self["decoder_input_ids"]) is not None:
            self.kwargs["decoder_input_ids"] = prefix.new_tensor(list(map(unmarked, prefix.tolist())))

    def _refuse_unsupported(self) -> None:
        for name in _UNSUPPORTED:
            if self[name] is not None:
                raise ValueError(f"nutgraf's models do not support {name}")
        biased = [id_ for ids, _ in self["sequence_bias"] or [] for id_ in ids]
        for name, ids in ({name: self[name] for name in _GENERATED_WORDS_ONLY} | {"sequence_bias": biased}).items():
            if ids is not None and (torch.as_tensor(ids) >= self.config.generated_size).any():
                raise ValueError(f"{name} can hold only words that the model generates, not those that it only copies")


def _banned_words(phrases: Sequence[Sequence[int]], source: Words) -> Words:
    ids = [source.ids.new_tensor([id_ for id_ in phrase if id_ > BOS and id_ != EOS]) for phrase in phrases]
    padded = pad_sequence(ids, batch_first=True)
    if not padded.numel() or not ((padded[:, 0] > 0) & (padded[:, 0] < source.first_spelling_id)).all():
        raise ValueError("only whole words can be banned: pass the tokenizer's ids for each")
    return Words.collapse(padded, padded > 0, source.first_spelling_id, source.generated_size)


class Scores(tuple[Tensor, ...]):
    """Each step's scores, with the output ids that index them."""

    output_ids: Tensor

    def of_chosen(self, beam_indices: Tensor | None, normalize: bool) -> Tensor:
        """[sequences, steps]"""
        scores = torch.stack(self, 1)  # [batch * beams, steps, output ids]
        scores = scores.log_softmax(-1) if normalize else scores
        if beam_indices is None:
            beam_indices = torch.arange(len(scores), device=scores.device)[:, None].expand(-1, len(self))
        steps = int((beam_indices >= 0).sum(1).max())
        beams, position = beam_indices[:, :steps].long(), torch.arange(steps, device=scores.device)
        return scores[beams.clamp(min=0), position, self.output_ids[:, -steps:]].masked_fill(beams < 0, 0)


class BadPhrases(LogitsProcessor):
    """`bad_words_ids`, for generated and copied words alike, in any of their spellings."""

    def __init__(self, words: Words, source: Words) -> None:
        rows = source.ids.new_zeros(len(source.ids))
        self.phrases = [
            source.output_ids_of(words.select(rows + index))[:, :size]  # [batch, words]
            for index, size in enumerate(words.mask.sum(1).tolist())
        ]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        scores = scores.clone()
        for phrase in self.phrases:
            start = input_ids.shape[1] - phrase.shape[1] + 1
            if start >= 0:
                phrase = phrase.repeat_interleave(len(input_ids) // len(phrase), 0)
                is_next = (input_ids[:, start:] == phrase[:, :-1]).all(1, keepdim=True)
                scores.scatter_(1, phrase[:, -1:] * is_next, -torch.inf)
        return scores


def stream(sequences: Tensor, first_spelling_id: int, streamer: Any) -> None:
    """Hands a streamer one finished summary, a word at a time. Until then, a guarantee could still replace it."""
    tokens = sequences[:1].cpu()
    for word in tokens.tensor_split((tokens[0] < first_spelling_id).nonzero()[1:, 0], 1):
        streamer.put(word)
    streamer.end()
