"""The pointer-generator with typed decoders (Tian, Yu and Jiang 2019, sections 2.3 and 2.4)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, pad

from .configuration_typed_decoder import TypedDecoderConfig
from .copying import CopyHead, DecoderCache, EncodedSource, Pointer, Steps
from .modeling_copying import CopyingModel, MarkEmbedding
from .spelling import Words, rounded_up
from .token_ids import EOS, UNKNOWN
from .tokenization_typed_decoder import TypedDecoderTokenizer
from .typed_heads import HardTypedHead, SoftTypedHead, TypedHead

_WORDS_IN_CACHE = 8192
_WINDOW = 1024  # a longer text is read in parts side by side, since an LSTM is slow on a few long rows


class WordEmbedding(nn.Embedding):
    """An embedding whose rows from a file of word vectors get no gradient."""

    frozen: Tensor  # [vocabulary]

    def __init__(self, words: int, size: int) -> None:
        super().__init__(words, size)
        self.register_buffer("frozen", torch.zeros(words, dtype=torch.bool))

    def forward(self, ids: Tensor) -> Tensor:
        vectors = super().forward(ids)
        return torch.where(self.frozen[ids, None], vectors.detach(), vectors) if vectors.requires_grad else vectors


class BidirectionalLSTM(nn.Module):
    """Reverses each row by its own length, so padding changes nothing and no slow packing is needed."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_size, hidden_size)
        self.backwards = nn.LSTM(input_size, hidden_size)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """[words, batch, input_size], as the LSTMs read it, to [batch, words, 2 * hidden_size]."""
        batch, words = mask.shape
        rows, position = torch.arange(batch, device=mask.device), torch.arange(words, device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position) * batch + rows[:, None]
        backwards = self.backwards(_take(inputs, mirrored.T))[0]
        return torch.cat([self.forwards(inputs)[0].transpose(0, 1), _take(backwards, mirrored)], -1)


def _take(vectors: Tensor, index: Tensor) -> Tensor:
    """Whole vectors by flat index, which is several times faster than `gather`."""
    return vectors.flatten(0, 1).index_select(0, index.flatten()).unflatten(0, index.shape)


class TypedDecoderForConditionalGeneration(CopyingModel):
    """Seq2Seq, PGNet, STD, HTD or RHTD, by `config.architecture`. They differ only in the head."""

    config: TypedDecoderConfig
    config_class, tokenizer_class = TypedDecoderConfig, TypedDecoderTokenizer
    vocabulary_tensors = ("embedding.weight", "embedding.frozen", "head.word_types", "word_roles")
    batch_characters, is_small = 260_000, True  # for the pipeline

    def __init__(self, config: TypedDecoderConfig) -> None:
        super().__init__(config)
        memory_size = 2 * config.hidden_size
        self.embedding = WordEmbedding(config.vocab_size, config.embedding_size)
        self.source_lstm = BidirectionalLSTM(config.embedding_size, config.hidden_size)
        self.upper_lstms = nn.ModuleList(
            BidirectionalLSTM(memory_size, config.hidden_size) for _ in range(config.lstm_layers - 1)
        )
        self.bridge = nn.Linear(memory_size, 2 * config.decoder_size)
        self.summary_lstm = nn.LSTM(config.embedding_size, config.decoder_size)
        input_size, feature_size = config.embedding_size, config.decoder_size + memory_size
        self.pointer = Pointer(config.decoder_size, memory_size, input_size, config.copy_cues, config.longest_piece > 1)
        self.head = _head(config, feature_size)
        self.add_shared_layers(input_size, memory_size, input_size, feature_size)
        self.post_init()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    def _compute_dtype(self, device_type: str) -> torch.dtype:
        is_mixed = torch.is_autocast_enabled(device_type)
        return torch.get_autocast_dtype(device_type) if is_mixed else self.embedding.weight.dtype

    def _embed(self, ids: Tensor, marks: Tensor | None = None) -> Tensor:
        """[batch, words] to [words, batch, embedding_size], already in the precision that the LSTMs will use."""
        vectors = self.embedding(ids.T.contiguous())
        if marks is not None and self.mark_embedding is not None:
            vectors = vectors + self.mark_embedding(marks.T)
        return self._dropped(vectors.to(self._compute_dtype(ids.device.type)), word_dimension=0)

    def _dropped(self, vectors: Tensor, word_dimension: int) -> Tensor:
        """One mask for all of a row's words: drawing one for each word would take a fifth of the step on a CPU."""
        if not self.training:
            return vectors
        return vectors * dropout(torch.ones_like(vectors.narrow(word_dimension, 0, 1)), self.config.dropout)

    def _lstm_states(self, ids: Tensor, marks: Tensor, mask: Tensor) -> Tensor:
        """[batch, words, 2 * hidden_size]"""
        states = self.source_lstm(self._embed(ids, marks), mask)
        for lstm in self.upper_lstms:
            states = states + lstm(self._dropped(states, word_dimension=1).transpose(0, 1).contiguous(), mask)
        return states

    def _states(self, ids: Tensor, marks: Tensor, mask: Tensor) -> Tensor:
        """`_lstm_states`, in parts of a size that suits the processor."""
        if ids.shape[1] > _WINDOW:
            windows = (pad(one, (0, -ids.shape[1] % _WINDOW)).view(-1, _WINDOW) for one in (ids, marks, mask))
            return self._states(*windows).unflatten(0, (len(ids), -1)).flatten(1, 2)[:, : ids.shape[1]]
        if self.training or not ids.is_cpu or ids.numel() <= _WORDS_IN_CACHE:
            return self._lstm_states(ids, marks, mask)
        # A few rows at a time stay in the processor's cache, and skip the padding that only longer rows need.
        rows = max(8, _WORDS_IN_CACHE // ids.shape[1] // 8 * 8)
        memory = torch.empty(*ids.shape, 2 * self.config.hidden_size, dtype=self._compute_dtype("cpu"))
        for start in range(0, len(ids), rows):
            part, width = slice(start, start + rows), rounded_up(int(mask[start : start + rows].sum(1).max()))
            memory[part, :width] = self._lstm_states(ids[part, :width], marks[part, :width], mask[part, :width])
            memory[part, width:] = 0
        return memory

    def encode(self, words: Words, **inputs: Any) -> EncodedSource:
        ids = words.ids
        if self.training and self.config.word_dropout:
            dropped = (torch.rand(ids.shape, device=ids.device) < self.config.word_dropout) & (ids > EOS)
            types = self.head.word_types[ids] if isinstance(self.head, TypedHead) else 0
            ids = torch.where(dropped, UNKNOWN + types, ids)
        memory = self._states(ids, MarkEmbedding.ids_of(words), words.mask)  # h_k, [batch, words, 2 * hidden_size]
        source = self.encoded(memory, words)
        source.for_decoder = (self.bridge(source.mean),)
        return source

    def decode(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        memory = source.last_hidden_state
        inputs = self.with_pieces(self._embed(ids).transpose(0, 1), written, source).transpose(0, 1)
        if cache.length:
            hidden, cell = cache.tensors["hidden"], cache.tensors["cell"]  # [batch * beams, decoder_size]
        else:
            hidden, cell = source.for_decoder[0].repeat_interleave(len(ids) // len(memory), 0).chunk(2, -1)
            hidden, cell = hidden.tanh(), cell.contiguous()
        if len(inputs) == 1:  # the fused layer would spend longer on setting up than on one step
            hidden, cell = torch.lstm_cell(inputs[0], (hidden, cell), *self.summary_lstm.all_weights[0])
            states = hidden[None]
        else:
            states, ((hidden,), (cell,)) = self.summary_lstm(inputs, (hidden[None], cell[None]))
        cache.tensors.update(hidden=hidden, cell=cell)
        return self.pointer(states.transpose(0, 1), inputs.transpose(0, 1), written, source, cache)


def _head(config: TypedDecoderConfig, feature_size: int) -> CopyHead:
    if config.architecture in ("seq2seq", "pgnet"):
        return CopyHead(feature_size, config.output_size, config.generated_size, copies=config.architecture == "pgnet")
    return (SoftTypedHead if config.architecture == "std" else HardTypedHead)(config, feature_size)
