"""What both model families do alike: the loss, the logits and `generate`, over words that may be copied."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, pad
from transformers import GenerationConfig, GenerationMixin, LogitsProcessorList
from transformers import initialization as init
from transformers.utils import ModelOutput

from .copying import IMPOSSIBLE, CopyHead, DecoderCache, EncodedSource, Steps
from .generation import BadPhrases, Scores, SpellingStreamer, spelt
from .grounding import Grounding, Role
from .search import search
from .self_contained import SelfContainedModel
from .spelling import Words, rounded_up
from .style import Polarity, StyleControl
from .token_ids import BOS, EOS, PAD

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


@dataclass
class SummaryOutput(ModelOutput):
    """`logits` are log-probabilities over output ids (see `spelling`), [batch, steps, generated words + source words].

    With `labels`, training mode or `loss_only` leaves them out, since the loss needs only each target's probability.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    cache: DecoderCache | None = None


class CopyingModel(SelfContainedModel, GenerationMixin):
    """A family supplies `encode`, `decode` and a `head`."""

    accepts_loss_kwargs = False
    extra_input_names: tuple[str, ...] = ()  # the tokenizer's other columns, which `encode` receives
    vocabulary_tensors: tuple[str, ...] = ()  # those with a row for each token id
    head: CopyHead
    word_roles: Tensor  # [vocabulary, roles]

    def add_controls(self, memory_size: int, input_size: int) -> None:
        self.style = StyleControl(self.config, memory_size, input_size) if self.config.styled else None
        self.register_buffer("word_roles", torch.zeros(self.config.vocab_size, len(Role), dtype=torch.bool))

    def encode(self, words: Words, **inputs: Any) -> EncodedSource:
        raise NotImplementedError

    def decode(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        """Read [batch * beams, steps] words, given as vocabulary `ids` and as `written` output ids."""
        raise NotImplementedError

    def advance(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        steps = self.decode(ids, written, source, cache)
        cache.length += ids.shape[1]
        return steps

    def collapse(self, token_ids: Tensor, mask: Tensor | None = None) -> Words:
        is_token = token_ids > PAD if mask is None else mask.bool()
        return Words.collapse(token_ids.long(), is_token, self.config.first_spelling_id, self.config.generated_size)

    def with_style(self, source: EncodedSource) -> EncodedSource:
        """Gives the source the style that its summary should have."""
        if self.style is not None:
            polarity = self.style.polarity(source.mean)
            source.style, source.is_negative = self.style(polarity), polarity == Polarity.NEGATIVE
        return source

    def grounding(self, source: EncodedSource) -> Grounding | None:
        return Grounding(self.word_roles, source.words, source.is_negative) if self.config.grounded else None

    def encoded(self, memory: Tensor, words: Words) -> EncodedSource:
        memory = memory.flatten().view(memory.shape)  # with an odd stride, even a lone row's, `bmm` would copy it
        prior = self.attention_prior(words)
        return EncodedSource(memory, words, prior, (prior.softmax(-1).to(memory.dtype)[:, None] @ memory).squeeze(1))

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
            source = self.with_style(self.encode(self.collapse(input_ids, attention_mask), **inputs))
        if labels is not None:
            summary = self.collapse(labels)
            targets = source.words.output_ids_of(summary)  # [batch, steps]
            ids, written = shifted(summary.ids), shifted(targets)
        elif decoder_input_ids is not None:
            ids, written = source.words.vocabulary_ids(decoder_input_ids), decoder_input_ids
        else:
            raise ValueError("pass labels or decoder_input_ids, or call generate")

        cache = cache or DecoderCache()
        steps = self.advance(ids, written, source, cache)
        loss = logits = None
        if labels is not None:
            total = self._losses(steps, source.words, targets.flatten()).sum()
            loss = total / self._is_writable(targets).sum().clamp(min=1)
        if labels is None or not (self.training or loss_only):
            logits = self.head.distribution(steps, source.words).log().view(*ids.shape, -1)
        return SummaryOutput(loss=loss, logits=logits, cache=cache if use_cache else None)

    def word_losses(self, source: EncodedSource, ids: Tensor, targets: Tensor) -> Tensor:
        """[batch, steps] for summaries given as vocabulary `ids` and as `targets`, their output ids."""
        steps = self.advance(shifted(ids), shifted(targets), source, DecoderCache())
        return self._losses(steps, source.words, targets.flatten()).view_as(targets)

    def _is_writable(self, targets: Tensor) -> Tensor:
        """A word that the model can neither generate nor copy teaches nothing, so it never learns to write <unk>."""
        return (targets >= EOS) & (self.head.copies | (targets < self.config.generated_size))

    def _losses(self, steps: Steps, source: Words, targets: Tensor) -> Tensor:
        writable = self._is_writable(targets)
        index = leading(writable)
        steps = steps.select(index)
        steps.features = dropout(steps.features, self.config.dropout, self.training)
        losses = self.head.losses(steps, source, targets[index].clamp(min=EOS))
        return losses.new_zeros(len(targets)).index_copy(0, index, losses) * writable

    @torch.no_grad()
    def generate(
        self,
        inputs: Tensor | None = None,
        generation_config: GenerationConfig | None = None,
        plain: bool = False,
        **kwargs: Any,
    ) -> Any:
        """transformers' `generate`, with lengths counted in words and copied words spelt out in the result.

        `plain` turns the style and the grounding off.
        """

        def setting(name: str) -> Any:
            places = (
                kwargs.get(name),
                getattr(generation_config, name, None),
                getattr(self.generation_config, name, None),
            )
            return next((value for value in places if value is not None), None)

        _refuse_unsupported(setting, self.config.generated_size)
        input_ids = kwargs.pop("input_ids", inputs)
        if input_ids is None:
            raise ValueError("pass the tokenizer's output, as in model.generate(**batch)")
        words = self.collapse(input_ids, kwargs.pop("attention_mask", None))
        source = self.encode(words, **{name: kwargs.pop(name, None) for name in self.extra_input_names})
        grounding = None if plain else self.grounding(self.with_style(source))
        processors = [grounding] if grounding else []
        defaults: dict[str, Any] = {}
        suppressed = [int(id_) for id_ in setting("suppress_tokens") or []]
        phrases = [*(setting("bad_words_ids") or []), *([id_] for id_ in suppressed if id_ > EOS)]
        if phrases:
            processors.append(BadPhrases(phrases, words))
            kwargs |= {"bad_words_ids": None, "suppress_tokens": [id_ for id_ in suppressed if id_ <= EOS] or None}
        kwargs["logits_processor"] = LogitsProcessorList([*processors, *(kwargs.get("logits_processor") or [])])
        if setting("max_length") is None and setting("max_new_tokens") is None:
            shortest = max(setting("min_length") or 0, setting("min_new_tokens") or 0)
            defaults["max_new_tokens"] = max(self.config.max_summary_words, shortest) + 1
        if not (kwargs.get("num_beams") or getattr(generation_config, "num_beams", None)):
            # The checkpoint's beams are for plain search: they would turn sampling into beam sampling.
            if setting("do_sample") or kwargs.get("streamer") is not None:
                defaults["num_beams"] = 1
            else:
                defaults["num_beams"] = max(setting("num_beams") or 1, setting("num_return_sequences") or 1)
        if generation_config is None:
            kwargs |= defaults
        else:
            generation_config = GenerationConfig(**generation_config.to_dict() | defaults)
        if kwargs.get("streamer") is not None:
            kwargs["streamer"] = SpellingStreamer(kwargs["streamer"], words)
        elif not any(map(kwargs.get, _STOCK_LOOP_ONLY)):
            kwargs.setdefault("custom_generate", search)

        result = super().generate(words.output_ids, generation_config, encoder_outputs=source, **kwargs)
        if isinstance(result, Tensor):
            return spelt(result, words)
        for name in result.keys() & {"scores", "logits"}:
            result[name] = Scores(result[name])
            result[name].output_ids = result.sequences
        result.sequences = spelt(result.sequences, words)
        return result

    def compute_transition_scores(
        self, sequences: Tensor, scores: Scores, beam_indices: Tensor | None = None, normalize_logits: bool = False
    ) -> Tensor:
        """[sequences, words]: one score for each word written, however many ids spell it."""
        if not isinstance(scores, Scores):
            raise ValueError("pass the scores or logits just as generate returned them")
        return scores.of_chosen(beam_indices, normalize_logits)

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
        elif isinstance(module, StyleControl):  # so that a style that no training title had does no harm
            init.zeros_(module.polarity_embedding.weight)
            init.zeros_(module.detail_embedding.weight)
        else:
            super()._init_weights(module)


def leading(mask: Tensor) -> Tensor:
    """The indices where a mask is true, and then some others. Counting them would stall a GPU, which gets all."""
    index = mask.argsort(descending=True, stable=True)
    return index[: rounded_up(int(mask.sum()))] if mask.is_cpu else index


def shifted(ids: Tensor) -> Tensor:
    return pad(ids[:, :-1], (1, 0), value=BOS)


def _refuse_unsupported(setting: Callable[[str], Any], generated_size: int) -> None:
    for name in _UNSUPPORTED:
        if setting(name) is not None:
            raise ValueError(f"nutgraf's models do not support {name}")
    bias = setting("sequence_bias") or []
    given = {name: setting(name) for name in _GENERATED_WORDS_ONLY} | {
        "sequence_bias": [i for ids in (bias if isinstance(bias, dict) else (one[0] for one in bias)) for i in ids]
    }
    for name, ids in given.items():
        if ids is not None and (torch.as_tensor(ids) >= generated_size).any():
            raise ValueError(f"{name} can hold only words that the model generates, not those that it only copies")
