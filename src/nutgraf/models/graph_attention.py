"""Multi-head attention over the graph (section 3.4 of the topic-graph paper, after Wang et al. 2020)."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu

from .graph import TOPIC_TO_WORD, WORD_TO_TOPIC, WORD_TO_WORD, Graph, Relation
from .spelling import IMPOSSIBLE
from .transformer_decoder import FeedForward


class Messages(NamedTuple):
    """The edge from j to i scores LeakyReLU(receiver_scores[i] + sender_scores[j] + edge_scores(its weight))."""

    receiver_scores: Tensor  # [receivers, heads]
    sender_scores: Tensor  # [senders, heads]
    edge_scores: Callable[[Tensor], Tensor]  # from weights of any shape to [..., heads]
    values: Tensor  # [senders, heads, head size]


# Gives each receiver the mean of its neighbours' values under the softmax of the scores: [receivers, heads, head size].
Aggregate = Callable[[Relation, Messages], Tensor]


def dense_aggregate(graph: Graph, relation: Relation, messages: Messages) -> Tensor:
    edges = graph.edges[relation]
    ends = (
        messages.receiver_scores[edges.receivers].mT[..., None] + messages.sender_scores[edges.senders].mT[:, :, None]
    )
    scores = leaky_relu(ends + messages.edge_scores(edges.weights).permute(0, 3, 1, 2))
    attention = scores.masked_fill(~edges.mask[:, None], IMPOSSIBLE).softmax(-1)  # [blocks, heads, receivers, senders]
    mixed = attention.to(messages.values.dtype) @ messages.values[edges.senders].transpose(1, 2)
    return mixed.transpose(1, 2)[edges.mask.any(-1)]


class GraphAttention(nn.Module):
    """The messages of one relation."""

    def __init__(self, size: int, heads: int, edge_buckets: int) -> None:
        super().__init__()
        self.receiver = nn.Linear(size, heads, bias=False)
        self.sender = nn.Linear(size, heads, bias=False)
        self.edge = nn.Embedding(edge_buckets, heads)
        self.value = nn.Linear(size, size, bias=False)

    def edge_scores(self, weights: Tensor) -> Tensor:
        """Weights from -1 to 1 fall into equal buckets."""
        buckets = self.edge.num_embeddings
        return self.edge(((weights + 1) * (buckets / 2)).long().clamp(0, buckets - 1))

    def forward(self, receivers: Tensor, senders: Tensor) -> Messages:
        values = self.value(senders).unflatten(-1, (self.sender.out_features, -1))
        return Messages(self.receiver(receivers).float(), self.sender(senders).float(), self.edge_scores, values)


class GraphLayer(nn.Module):
    """Words update topics, and then both update words."""

    def __init__(self, size: int, heads: int, edge_buckets: int, has_topics: bool) -> None:
        super().__init__()
        self.relations = [WORD_TO_TOPIC, TOPIC_TO_WORD, WORD_TO_WORD] if has_topics else [WORD_TO_WORD]
        self.attention = nn.ModuleDict(
            {name: GraphAttention(size, heads, edge_buckets) for _, name, _ in self.relations}
        )
        self.feed_forward = nn.ModuleDict({receiver: FeedForward(size) for *_, receiver in self.relations})

    def forward(self, nodes: dict[str, Tensor], aggregate: Aggregate) -> dict[str, Tensor]:
        nodes = dict(nodes)
        for receiver, feed_forward in self.feed_forward.items():
            received = [
                aggregate((sender, name, to), self.attention[name](nodes[to], nodes[sender]))
                for sender, name, to in self.relations
                if to == receiver
            ]
            nodes[receiver] = feed_forward(nodes[receiver] + elu(torch.stack(received).sum(0).flatten(1)))
        return nodes
