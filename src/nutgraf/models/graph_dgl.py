"""The graph as a DGL heterograph, and aggregation through DGL's message passing."""

from importlib import import_module
from typing import Any

from torch import Tensor
from torch.nn.functional import leaky_relu

from .graph import Graph, Relation
from .graph_attention import Messages


def _dgl() -> Any:
    try:
        return import_module("dgl")
    except ImportError:
        raise ImportError('this needs DGL, which has wheels up to Python 3.11: pip install "dgl==1.1.3"') from None


def to_heterograph(graph: Graph) -> Any:
    """With each node's `features` and each edge's `weight`."""
    ends, weights = {}, {}
    for relation, edges in graph.edges.items():
        block, receiver, sender = edges.mask.nonzero(as_tuple=True)
        ends[relation] = (edges.senders[block, sender], edges.receivers[block, receiver])
        weights[relation] = edges.weights[edges.mask]
    heterograph = _dgl().heterograph(ends, {kind: len(nodes) for kind, nodes in graph.nodes.items()})
    for kind, nodes in graph.nodes.items():
        heterograph.nodes[kind].data["features"] = nodes
    for relation, values in weights.items():
        heterograph.edges[relation].data["weight"] = values
    return heterograph


def dgl_aggregate(heterograph: Any, relation: Relation, messages: Messages) -> Tensor:
    ops, edges = _dgl().ops, heterograph[relation]
    ends = ops.u_add_v(edges, messages.sender_scores, messages.receiver_scores)  # [edges, heads]
    attention = ops.edge_softmax(edges, leaky_relu(ends + messages.edge_scores(edges.edata["weight"])))
    return ops.u_mul_e_sum(edges, messages.values.float(), attention[..., None]).to(messages.values.dtype)
