"""The heterogeneous graph of words and topics (section 3.4 of the topic-graph paper)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from .spelling import rounded_up

Relation = tuple[str, str, str]  # the sending node type, a name, the receiving node type
WORD_TO_WORD = ("word", "shares_sentence", "word")
WORD_TO_TOPIC = ("word", "informs", "topic")
TOPIC_TO_WORD = ("topic", "covers", "word")


@dataclass
class Edges:
    """One relation's edges as dense blocks. The receivers with an edge are all of their type's nodes, in order."""

    receivers: Tensor  # [blocks, receivers] node numbers
    senders: Tensor  # [blocks, senders]
    mask: Tensor  # [blocks, receivers, senders]
    weights: Tensor  # [blocks, receivers, senders]


@dataclass
class Graph:
    """A batch of documents as one graph. Nodes are numbered through the batch, without padding."""

    nodes: dict[str, Tensor]  # [nodes, size] for each type
    edges: dict[Relation, Edges]


def sentence_edges(lengths: Sequence[int], static_vectors: Tensor) -> Edges:
    """All pairs of words within a sentence, weighted by the cosine of their [words, size] static vectors."""
    width = rounded_up(max(lengths))
    blocks: list[list[int]] = [[]]  # each word's sentence
    for sentence, length in enumerate(lengths):
        if len(blocks[-1]) + length > width:
            blocks.append([])
        blocks[-1] += [sentence] * length
    sentences = torch.tensor([block + [-1] * (width - len(block)) for block in blocks], device=static_vectors.device)
    is_word = sentences >= 0
    mask = (sentences[:, :, None] == sentences[:, None]) & is_word[:, None]
    words = _numbered(is_word)
    with torch.autocast(static_vectors.device.type, enabled=False):  # rounding could change an edge's bucket
        vectors = normalize(static_vectors.float(), dim=-1)[words]
        return Edges(words, words, mask, vectors @ vectors.mT)


def topic_edges(is_word: Tensor, topics: int) -> dict[Relation, Edges]:
    """Every word of a [batch, words] mask to and from every topic of its document, with a weight of 1."""
    words = _numbered(is_word)
    topic_nodes = torch.arange(len(is_word) * topics, device=is_word.device).view(-1, topics)
    mask = is_word[:, None].expand(-1, topics, -1)  # [batch, topics, words]
    weights = torch.ones(mask.shape, device=mask.device)
    return {
        WORD_TO_TOPIC: Edges(topic_nodes, words, mask, weights),
        TOPIC_TO_WORD: Edges(words, topic_nodes, mask.mT, weights.mT),
    }


def _numbered(mask: Tensor) -> Tensor:
    return (mask.flatten().cumsum(0) - 1).clamp(min=0).view_as(mask)
