"""What both model families do alike: the loss, the logits and `generate`, over words that may be copied."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, pad
from transformers import GenerationConfig, GenerationMixin, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .copying import IMPOSSIBLE, CopyHead, DecoderCache, EncodedSource, Steps
from .search import search
from .spelling import Words, rounded_up
from .token_ids import BOS, EOS, PAD, RESERVED_WORDS

# `custom_generate` would silently drop these.
_STOCK_LOOP_ONLY = (
    "synced_gpus",
    "assistant_model",
    "tokenizer",
    "prompt_lookup_num_tokens",
    "penalty_alpha",
    "num_beam_groups",
)


@dataclass
class SummaryOutput(ModelOutput):
    """`logits` are log-probabilities over output ids (see `spelling`), [batch, steps, generated words + source words].

    With `labels`, training mode or `loss_only` leaves them out, since the loss needs only each target's probability.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    cache: DecoderCache | None = None


class CopyingModel(PreTrainedModel, GenerationMixin):
    """A family supplies `encode`, `decode` and a `head`."""

    accepts_loss_kwargs = False
    extra_input_names: tuple[str, ...] = ()  # the tokenizer's other columns, which `encode` receives
    vocabulary_tensors: tuple[str, ...] = ()  # those with a row for each token id
    head: CopyHead

    def encode(self, words: Words, **inputs: Any) -> EncodedSource:
        raise NotImplementedError

    def decode(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        """Read [batch * beams, steps] words, given as vocabulary `ids` and as `written` output ids."""
        raise NotImplementedError

    def advance(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        steps = self.decode(ids, written, source, cache)
        cache.length += ids.shape[1]
        return steps

    def distribution(self, steps: Steps, source: Words) -> Tensor:
        """[steps, output ids]: the head's, with `source_bonus` on the source's words but for sentence ends."""
        probabilities = self.head.distribution(steps, source)
        if self.config.source_bonus == 1:
            return probabilities
        ids = source.output_ids[steps.rows]
        bonus = torch.where(ids >= len(RESERVED_WORDS), self.config.source_bonus, 1.0)
        probabilities = probabilities.scatter(1, ids, probabilities.gather(1, ids) * bonus)
        return probabilities / probabilities.sum(-1, keepdim=True)

    def collapse(self, token_ids: Tensor, mask: Tensor | None = None) -> Words:
        is_token = token_ids > PAD if mask is None else mask.bool()
        return Words.collapse(token_ids.long(), is_token, self.config.first_spelling_id, self.config.generated_size)

    def attention_prior(self, words: Words) -> Tensor:
        """[batch, words] logits: 0 as far as training read and at the end token, and `IMPOSSIBLE` on padding."""
        distance = torch.arange(1, words.ids.shape[1] + 1, device=words.ids.device) / self.config.trained_source_words
        prior = -self.config.distance_penalty * distance.clamp(min=1).log() * (words.ids != EOS)
        return prior.masked_fill(~words.mask, IMPOSSIBLE)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: EncodedSource | None = None,
        cache: DecoderCache | None = None,
        use_cache: bool = False,
        loss_only: bool = False,
        **inputs: Any,
    ) -> SummaryOutput:
        """`labels` are the tokenizer's ids, padded with -100 or its padding id. `decoder_input_ids` are output ids."""
        source = encoder_outputs
        if source is None:
            if input_ids is None:
                raise ValueError("pass the tokenizer's output, as in model(**batch)")
            source = self.encode(self.collapse(input_ids, attention_mask), **inputs)
        if labels is not None:
            summary = self.collapse(labels)
            targets = source.words.output_ids_of(summary)  # [batch, steps]
            ids, written = (pad(words[:, :-1], (1, 0), value=BOS) for words in (summary.ids, targets))
        elif decoder_input_ids is not None:
            ids, written = source.words.vocabulary_ids(decoder_input_ids), decoder_input_ids
        else:
            raise ValueError("pass labels or decoder_input_ids, or call generate")

        cache = cache or DecoderCache()
        steps = self.advance(ids, written, source, cache)
        loss = logits = None
        if labels is not None:
            loss = self._loss(steps, source.words, targets.flatten())
        if labels is None or not (self.training or loss_only):
            logits = self.distribution(steps, source.words).log().view(*ids.shape, -1)
        return SummaryOutput(loss=loss, logits=logits, cache=cache if use_cache else None)

    def _loss(self, steps: Steps, source: Words, targets: Tensor) -> Tensor:
        # A word that the model can neither generate nor copy teaches nothing, so it never learns to write <unk>.
        writable = (targets >= EOS) & (self.head.copies | (targets < self.config.generated_size))
        if writable.is_cpu:  # most steps are padding, but counting them would stall a GPU
            index = writable.argsort(descending=True, stable=True)[: rounded_up(int(writable.sum()))]
            steps, targets, writable = steps.select(index), targets[index], writable[index]
        steps.features = dropout(steps.features, self.config.dropout, self.training)
        losses = self.head.losses(steps, source, targets.clamp(min=EOS))
        return (losses * writable).sum() / writable.sum().clamp(min=1)

    @torch.no_grad()
    def generate(
        self, inputs: Tensor | None = None, generation_config: GenerationConfig | None = None, **kwargs: Any
    ) -> Any:
        """transformers' `generate`, with lengths counted in words and copied words spelt out in the result."""

        def setting(name: str) -> Any:
            places = (kwargs.get(name), getattr(generation_config, name, None), getattr(self.generation_config, name))
            return next((value for value in places if value is not None), None)

        banned = chain(setting("suppress_tokens") or [], *setting("bad_words_ids") or [])
        if any(id_ >= self.config.generated_size for id_ in banned):
            raise ValueError("only words that the model generates can be banned, in their vocabulary spelling")
        if (kwargs.get("decoder_input_ids", torch.zeros(1)) >= self.config.generated_size).any():
            raise ValueError("a summary's prefix can hold only words that the model generates")
        input_ids = kwargs.pop("input_ids", inputs)
        if input_ids is None:
            raise ValueError("pass the tokenizer's output, as in model.generate(**batch)")
        words = self.collapse(input_ids, kwargs.pop("attention_mask", None))
        source = self.encode(words, **{name: kwargs.pop(name, None) for name in self.extra_input_names})

        defaults = {}
        if setting("max_length") is None and setting("max_new_tokens") is None:
            shortest = max(setting("min_length") or 0, setting("min_new_tokens") or 0)
            defaults["max_new_tokens"] = max(self.config.max_summary_words, shortest) + 1
        if not (kwargs.get("num_beams") or getattr(generation_config, "num_beams", None)):
            # The checkpoint's beams are for plain search: they would turn sampling into beam sampling.
            if setting("do_sample") or kwargs.get("streamer") is not None:
                defaults["num_beams"] = 1
            elif (setting("num_beams") or 1) > 1:
                defaults["num_beams"] = max(setting("num_beams"), setting("num_return_sequences") or 1)
        if generation_config is None:
            kwargs |= defaults
        else:
            generation_config = GenerationConfig(**generation_config.to_dict() | defaults)
        if kwargs.get("streamer") is not None:
            kwargs["streamer"] = _SpellingStreamer(kwargs["streamer"], words)
        elif not any(map(kwargs.get, _STOCK_LOOP_ONLY)):
            kwargs.setdefault("custom_generate", search)

        result = super().generate(words.output_ids, generation_config, encoder_outputs=source, **kwargs)
        if isinstance(result, Tensor):
            return _spelt(result, words)
        result.sequences = _spelt(result.sequences, words)
        return result

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def _expand_inputs_for_generation(
        self, expand_size: int = 1, is_encoder_decoder: bool = True, input_ids: Any = None, **model_kwargs: Any
    ) -> tuple[Tensor, dict[str, Any]]:
        # The beams of a row share its encoded source.
        return input_ids.repeat_interleave(expand_size, 0), model_kwargs

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            init.normal_(module.weight, std=0.5 * module.in_features**-0.5)
            if module.bias is not None:
                init.zeros_(module.bias)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.3)
        else:
            super()._init_weights(module)


def _spelt(output_ids: Tensor, source: Words) -> Tensor:
    is_empty = (source.ids[:, :1] == EOS) | ~source.mask[:, :1]
    is_empty = is_empty.repeat_interleave(len(output_ids) // len(is_empty), 0)
    return source.spell_out(output_ids.masked_fill(is_empty & (output_ids != BOS), EOS))


class _SpellingStreamer:
    """Hands a streamer each new word as the tokenizer's ids."""

    def __init__(self, streamer: Any, source: Words) -> None:
        if len(source.ids) > 1:
            raise ValueError("a streamer takes one text at a time")
        self.streamer, self.source = streamer, source
        self.written: list[int] = []
        self.sent = 0

    def put(self, output_ids: Tensor) -> None:
        self.written += output_ids.flatten().tolist()
        tokens = _spelt(self.source.ids.new_tensor([self.written]), self.source).cpu()
        self.streamer.put(tokens[:, self.sent :])
        self.sent = tokens.shape[1]

    def end(self) -> None:
        self.streamer.end()
