"""What both model families do alike: the loss and the logits, over words and pieces that may be copied."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, pad
from transformers import initialization as init
from transformers.utils import ModelOutput

from .alignment import piece_targets
from .analysis import UNLABELLED, Sentiment, Tagger, tag_losses
from .copying import CopyHead, DecoderCache, EncodedSource, Steps
from .generating import GeneratingModel
from .layout import Layout
from .pieces import PieceLength, PieceWords
from .spelling import IMPOSSIBLE, NOWHERE, Words, rounded_up
from .token_ids import BOS, EOS, PAD, Mark
from .word_roles import Role

_READ_MARKS = Mark.JOINED | Mark.BREAK | Mark.PERSONAL


@dataclass
class SummaryOutput(ModelOutput):
    """`logits` are log-probabilities over output ids (see `spelling` and `pieces`), [batch, steps, output ids].

    With `labels`, training mode or `loss_only` leaves them out, since the loss needs only each target's probability.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    cache: DecoderCache | None = None


class CopyingModel(GeneratingModel):
    """A family supplies `encode`, `decode` and a `head`."""

    accepts_loss_kwargs = False
    extra_input_names: tuple[str, ...] = ()  # the tokenizer's other columns, which `encode` receives
    vocabulary_tensors: tuple[str, ...] = ()  # those with a row for each token id
    head: CopyHead
    word_roles: Tensor  # [vocabulary, roles]

    def add_shared_layers(self, word_size: int, memory_size: int, input_size: int, feature_size: int) -> None:
        """The sizes are those of the encoder's inputs and states, and of the decoder's inputs and features."""
        config = self.config
        self.mark_embedding = MarkEmbedding(word_size) if config.reads_marks else None
        self.sentiment = nn.Linear(memory_size, len(Sentiment)) if config.judges_sentiment else None
        self.tagger = Tagger(memory_size) if config.tags_words else None
        if config.longest_piece > 1:
            self.piece_input = nn.Linear(2 * memory_size, input_size)
            self.piece_length = PieceLength(feature_size, memory_size, config.longest_piece)
        self.register_buffer("word_roles", torch.zeros(config.vocab_size, len(Role), dtype=torch.bool))

    def encode(self, words: Words, **inputs: Any) -> EncodedSource:
        raise NotImplementedError

    def decode(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        """Read [batch * beams, steps] `written` output ids. `ids` has the vocabulary id of each one's last word."""
        raise NotImplementedError

    def advance(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        steps = self.decode(ids, written, source, cache)
        cache.length += ids.shape[1]
        return steps

    def collapse(self, token_ids: Tensor, mask: Tensor | None = None) -> Words:
        is_token = token_ids > PAD if mask is None else mask.bool()
        return Words.collapse(token_ids.long(), is_token, self.config.first_spelling_id, self.config.generated_size)

    def source_words(self, token_ids: Tensor, mask: Tensor | None = None, plain: bool = False) -> Words:
        """The words that the encoder reads."""
        words = self.collapse(token_ids, mask)
        if self.config.longest_piece > 1:
            words = PieceWords(**vars(words) | {"longest_piece": self.config.longest_piece})
        return words.without_boilerplate() if self.config.grounded and not plain else words

    def read(self, words: Words, **inputs: Any) -> EncodedSource:
        """`encode`, and all that is read straight off the encoder's states."""
        source = self.encode(words, **inputs)
        memory, pooled = source.last_hidden_state, source.mean
        if isinstance(words, PieceWords):
            source.pair_logits = self.piece_length.pair_logits(memory, words)
        if self.tagger is not None:
            source.tags = self.tagger(memory)
            weights = (source.prior + source.tags.salience).softmax(-1)
            pooled = (weights.to(memory.dtype)[:, None] @ memory).squeeze(1)
        if self.sentiment is not None:
            source.sentiment = self.sentiment(pooled).float()
        return source

    def with_pieces(self, inputs: Tensor, written: Tensor, source: EncodedSource) -> Tensor:
        """The decoder's [batch * beams, steps, size] inputs, plus the states at both ends of each piece."""
        if not isinstance(source.words, PieceWords):
            return inputs
        memory = source.last_hidden_state
        ends = torch.stack(source.words.spans(written), -1)  # [batch * beams, steps, 2]
        first_words = torch.arange(len(memory), device=ends.device)[:, None] * memory.shape[1]
        index = ends.clamp(min=0).view(len(memory), -1) + first_words
        states = memory.flatten(0, 1).index_select(0, index.flatten()).view(*written.shape, -1)
        return inputs + self.piece_input(states) * (ends[..., :1] != NOWHERE)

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
            source = self.read(self.source_words(input_ids, attention_mask), **inputs)
        if labels is not None:
            ids, targets = self.targets(source.words, labels)
            ids, written = shifted(ids), shifted(targets)
        elif decoder_input_ids is not None:
            ids, written = source.words.vocabulary_ids(decoder_input_ids), decoder_input_ids
        else:
            raise ValueError("pass labels or decoder_input_ids, or call generate")

        cache = cache or DecoderCache()
        steps = self.advance(ids, written, source, cache)
        loss = logits = None
        if labels is not None:
            loss = self.step_losses(steps, source, targets).sum() / self._is_writable(targets).sum().clamp(min=1)
        if labels is None or not (self.training or loss_only):
            logits = self.distribution(steps, source).log().view(*ids.shape, -1)
        return SummaryOutput(loss=loss, logits=logits, cache=cache if use_cache else None)

    def targets(self, source: Words, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The steps that write the labels, as two [batch, steps]: their last words' vocabulary ids, and output ids."""
        summary = self.collapse(labels)
        if not isinstance(source, PieceWords):
            return summary.ids, source.output_ids_of(summary)
        targets = piece_targets(Layout.of(source, self.word_roles), summary, self.word_roles)
        return source.vocabulary_ids(targets), targets

    def distribution(self, steps: Steps, source: EncodedSource) -> Tensor:
        """[steps, output ids]"""
        choices = self.head.distribution(steps, source.words)
        if not isinstance(source.words, PieceWords):
            return choices
        generated, starts = choices.tensor_split([self.config.generated_size], 1)
        pieces = self.piece_length.distribution(steps.features, source) * starts[..., None]
        return torch.cat([generated, pieces.flatten(1)], 1)

    def _is_writable(self, targets: Tensor) -> Tensor:
        """A word that the model can neither generate nor copy teaches nothing, so it never learns to write <unk>."""
        return (targets >= EOS) & (self.head.copies | (targets < self.config.generated_size))

    def step_losses(self, steps: Steps, source: EncodedSource, targets: Tensor) -> Tensor:
        """[batch, steps], like the output ids in `targets`."""
        writable = self._is_writable(targets)
        index = leading(writable.flatten())
        chosen = steps.select(index)
        chosen.features = dropout(chosen.features, self.config.dropout, self.training)
        losses = self.head.losses(chosen, source.words, source.words.start_ids(targets).flatten()[index].clamp(min=EOS))
        losses = losses.new_zeros(targets.numel()).index_copy(0, index, losses).view_as(targets) * writable
        if isinstance(source.words, PieceWords):
            losses = losses - self.piece_length.log_probability(steps.features, source, targets)
        return losses

    def analysis_losses(
        self, source: EncodedSource, sentiment: Tensor, aspect_tags: Tensor, place_tags: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Two [batch]: of the [batch] sentiments, and of the tags, which are [batch, all words of the text]."""
        words = source.words
        tags = (one.gather(1, words.numbers.clamp(max=one.shape[1] - 1)) for one in (aspect_tags, place_tags))
        aspect_tags, place_tags = (one.masked_fill(~words.is_copyable, UNLABELLED) for one in tags)
        return cross_entropy(source.sentiment, sentiment, reduction="none"), tag_losses(
            source.tags, aspect_tags, place_tags
        )

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            init.normal_(module.weight, std=0.5 * module.in_features**-0.5)
            if module.bias is not None:
                init.zeros_(module.bias)
        elif isinstance(module, MarkEmbedding):  # so that a checkpoint without one loses nothing by gaining it
            init.zeros_(module.weight)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.3)
        else:
            super()._init_weights(module)


class MarkEmbedding(nn.Embedding):
    """One vector for each combination of the marks that the encoder reads, with and without a capital."""

    def __init__(self, size: int) -> None:
        super().__init__(2 * (_READ_MARKS + 1), size)

    @staticmethod
    def ids_of(words: Words) -> Tensor:
        return 2 * (words.traits & int(_READ_MARKS)) + words.has_capital


def leading(mask: Tensor) -> Tensor:
    """The indices where a mask is true, and then some others. Counting them would stall a GPU, which gets all."""
    index = mask.argsort(descending=True, stable=True)
    return index[: rounded_up(int(mask.sum()))] if mask.is_cpu else index


def shifted(ids: Tensor) -> Tensor:
    return pad(ids[:, :-1], (1, 0), value=BOS)
