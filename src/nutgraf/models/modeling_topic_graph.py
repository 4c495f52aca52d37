"""The topic-aware summarizer on a heterogeneous graph (Li et al. 2023, section 3)."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel

from .configuration_topic_graph import TopicGraphConfig
from .copying import CopyHead, DecoderCache, EncodedSource, Pointer, Steps
from .encoder_attention import use_quick_attention
from .graph import WORD_TO_WORD, Graph, sentence_edges, topic_edges
from .graph_attention import GraphLayer, dense_aggregate
from .graph_dgl import dgl_aggregate, to_heterograph
from .modeling_copying import CopyingModel, MarkEmbedding, SummaryOutput
from .spelling import IMPOSSIBLE, Words
from .tokenization_topic_graph import EXTRA_INPUTS, TopicGraphTokenizer
from .topics import TopicExtractor
from .transformer_decoder import DecoderLayer, sinusoids
from .windows import encode_words, split_sentences

_POSITION_BUCKETS = 15  # two for each doubling, up to word 128


class TopicGraphForConditionalGeneration(CopyingModel):
    """BERT and LDA describe the words, graph attention relates them, and a Transformer decoder writes or copies."""

    config: TopicGraphConfig
    config_class, tokenizer_class = TopicGraphConfig, TopicGraphTokenizer
    extra_input_names = EXTRA_INPUTS
    vocabulary_tensors = ("embedding.weight", "static_vectors", "word_roles")
    batch_characters = 32_000
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["topics", "static_vectors"]
    static_vectors: Tensor  # [vocabulary, static_vector_size]

    def __init__(self, config: TopicGraphConfig) -> None:
        super().__init__(config)
        size, heads = config.hidden_size, config.num_heads
        self.bert = AutoModel.from_config(config.encoder)
        self.bert.pooler = None
        self.word_projection = nn.Linear(self.bert.config.hidden_size, size)
        self.position_embedding = nn.Embedding(_POSITION_BUCKETS, size)  # BERT knows only the place in a window
        self.register_buffer("static_vectors", torch.zeros(config.vocab_size, config.static_vector_size))
        if config.use_topics:
            self.topics = TopicExtractor(config.topic_vocab_size, config.num_topics)
            self.topic_projection = nn.Linear(config.num_topics, size, bias=False)
        if config.use_topics and config.use_graph:
            self.topic_embedding = nn.Embedding(config.num_topics, size)
            self.share_projection = nn.Linear(1, size, bias=False)
        graph_layers = range(config.graph_layers if config.use_graph else 0)
        self.graph_layers = nn.ModuleList(
            GraphLayer(size, heads, config.edge_buckets, config.use_topics) for _ in graph_layers
        )
        self.source_norm = nn.LayerNorm(size)

        self.embedding = nn.Embedding(config.vocab_size, size)
        self.decoder_layers = nn.ModuleList(DecoderLayer(size, heads, index) for index in range(config.decoder_layers))
        self.summary_norm = nn.LayerNorm(size)
        self.pointer = Pointer(size, size, size, config.copy_cues and config.use_copy, config.longest_piece > 1)
        self.head = CopyHead(2 * size, size, config.generated_size, copies=config.use_copy)
        self.add_shared_layers(size, size, size, 2 * size)
        self.post_init()
        use_quick_attention(self.bert)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    def forward(  # type: ignore[override]
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: EncodedSource | None = None,
        cache: DecoderCache | None = None,
        piece_ids: Tensor | None = None,
        topic_word_ids: Tensor | None = None,
        topic_word_starts: Tensor | None = None,
        **kwargs: Any,
    ) -> SummaryOutput:
        """Names all of the tokenizer's columns, since `Trainer` drops those that it does not find here."""
        kwargs |= zip(EXTRA_INPUTS, (piece_ids, topic_word_ids, topic_word_starts), strict=True)
        return super().forward(input_ids, attention_mask, labels, decoder_input_ids, encoder_outputs, cache, **kwargs)

    def build_graph(
        self,
        words: Words,
        piece_ids: Tensor | None = None,
        topic_word_ids: Tensor | None = None,
        topic_word_starts: Tensor | None = None,
        **ignored: Any,
    ) -> Graph:
        if piece_ids is None or topic_word_ids is None or topic_word_starts is None:
            raise ValueError(f"pass all of the tokenizer's output: the model needs {', '.join(EXTRA_INPUTS)}")
        sentences = split_sentences(words, piece_ids, self.config.max_sentence_pieces)
        states = self.word_projection(encode_words(self.bert, sentences, self.config, piece_ids.device))
        buckets = (words.mask.cumsum(1)[words.mask].log2() * 2 + 1e-3).long().clamp(max=_POSITION_BUCKETS - 1)
        if self.mark_embedding is not None:
            states = states + self.mark_embedding(MarkEmbedding.ids_of(words)[words.mask])
        graph = Graph({"word": states + self.position_embedding(buckets)}, {})
        if self.config.use_topics:
            shares, word_topics = self.topics(
                topic_word_ids.gather(1, words.starts), topic_word_starts.gather(1, words.starts) * words.mask
            )
            graph.nodes["word"] = graph.nodes["word"] + self.topic_projection(word_topics[words.mask].to(self.dtype))
        if self.config.use_graph:
            lengths = [len(sentence.word_starts) for sentence in sentences]
            graph.edges[WORD_TO_WORD] = sentence_edges(lengths, self.static_vectors[words.ids[words.mask]])
        if self.config.use_graph and self.config.use_topics:
            topics = self.topic_embedding.weight + self.share_projection(shares[..., None].to(self.dtype))
            graph.nodes["topic"] = topics.flatten(0, 1)
            graph.edges |= topic_edges(words.mask, self.config.num_topics)
        return graph

    def to_dgl(self, input_ids: Tensor, attention_mask: Tensor | None = None, **inputs: Any) -> Any:
        """The graph of the tokenizer's output as a DGL heterograph, before any graph layer has run."""
        if not self.config.use_graph:
            raise ValueError("this model has no graph: it was built with use_graph=False")
        return to_heterograph(self.build_graph(self.collapse(input_ids, attention_mask), **inputs))

    def encode(self, words: Words, **inputs: Any) -> EncodedSource:
        graph = self.build_graph(words, **inputs)
        nodes, aggregate = graph.nodes, partial(dense_aggregate, graph)
        if self.config.use_graph and self.config.graph_backend == "dgl":
            aggregate = partial(dgl_aggregate, to_heterograph(graph))
        for layer in self.graph_layers:
            nodes = layer(nodes, aggregate)
        states = self.source_norm(nodes["word"])
        memory = states.new_zeros(*words.mask.shape, states.shape[-1]).index_put((words.mask,), states)
        layers: Any = self.decoder_layers
        source = self.encoded(memory, words)
        source.for_decoder = tuple(layer.source_attention.keys_and_values(memory) for layer in layers)
        return source

    def decode(self, ids: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache) -> Steps:
        memory = source.last_hidden_state  # [batch, words, size]
        positions = torch.arange(cache.length, cache.length + ids.shape[1], device=ids.device)
        inputs = self.embedding(ids) + sinusoids(positions, memory.shape[-1]).to(self.dtype)
        inputs = self.with_pieces(inputs, written, source)
        if self.config.use_copy and self.config.longest_piece == 1:
            # A word of the source is also read as it stands there, which is all that is known of a rare one.
            match = source.words.matches(written).view(len(memory), -1, memory.shape[1])
            shares = torch.where(match, source.prior[:, None], IMPOSSIBLE).softmax(-1) * match
            inputs = inputs + (shares.to(memory.dtype) @ memory).view_as(inputs)
        states = inputs
        for layer, keys_and_values in zip(self.decoder_layers, source.for_decoder, strict=True):
            states = layer(states, keys_and_values, source.prior, cache)
        return self.pointer(self.summary_norm(states), inputs, written, source, cache)
