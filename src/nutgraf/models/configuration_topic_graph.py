"""The topic graph's settings."""

from huggingface_hub.dataclasses import strict
from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from .configuration_copying import CopyingConfig

TOPIC_GRAPH = "topic-graph"


@strict
class TopicGraphConfig(CopyingConfig):
    """The model of Li et al. (2023).

    Args:
        encoder: the config of a BERT-like encoder.
        cls_piece_id, sep_piece_id: the encoder's ids for the markers around each sentence.
        window_size: the most pieces that the encoder reads at once, markers included.
        max_sentence_pieces: a longer sentence is cut into several, which keeps the graph linear in the text.
        hidden_size, num_heads: of the graph layers and the decoder.
        topic_vocab_size: the words that LDA knows, plus one for all others.
        edge_buckets: the ranges of edge weight that each get an attention bias.
        use_topics, use_graph, use_copy: the ablation switches.
        graph_backend: `torch`, or `dgl` to aggregate through DGL's message passing.
    """

    model_type = "nutgraf-topic-graph"
    architecture = TOPIC_GRAPH
    sub_configs_defaults = {"encoder": SubConfigSpec(config_class=AutoConfig, model_type="bert")}

    encoder: dict | PreTrainedConfig | None = None
    cls_piece_id: int = 101
    sep_piece_id: int = 102
    window_size: int = 256
    max_sentence_pieces: int = 126
    hidden_size: int = 256
    num_heads: int = 8
    graph_layers: int = 1
    decoder_layers: int = 2
    num_topics: int = 4
    topic_vocab_size: int = 1
    static_vector_size: int = 768
    edge_buckets: int = 10
    use_topics: bool = True
    use_graph: bool = True
    use_copy: bool = True
    graph_backend: str = "torch"

    def validate_choices(self) -> None:
        if self.graph_backend not in ("torch", "dgl"):
            raise ValueError(f"graph_backend is {self.graph_backend!r}, not torch or dgl")
        if self.hidden_size % self.num_heads or self.hidden_size % 2:
            raise ValueError("hidden_size must be even and a multiple of num_heads")
        if self.max_sentence_pieces + 2 > self.window_size:
            raise ValueError("window_size must hold max_sentence_pieces and two markers")
