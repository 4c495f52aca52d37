"""A small Transformer decoder with a key-value cache (section 3.5 of the topic-graph paper)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from .copying import DecoderCache


class FeedForward(nn.Module):
    """With its norm and its residual connection."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.up, self.down = nn.Linear(size, 4 * size), nn.Linear(4 * size, size)

    def forward(self, states: Tensor) -> Tensor:
        return states + self.down(gelu(self.up(self.norm(states))))


class Attention(nn.Module):
    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key_value, self.output = (
            nn.Linear(size, size),
            nn.Linear(size, 2 * size),
            nn.Linear(size, size),
        )

    def keys_and_values(self, states: Tensor) -> Tensor:
        """[rows, length, size] to [rows, 2, heads, length, head size]."""
        return self.key_value(states).unflatten(-1, (2, self.heads, -1)).permute(0, 2, 3, 1, 4).contiguous()

    def forward(self, states: Tensor, keys_and_values: Tensor, mask: Tensor | None) -> Tensor:
        """`states` may have several rows, the beams, for each row of `keys_and_values`."""
        keys, values = keys_and_values.unbind(1)
        queries = self.query(states).view(len(keys), -1, self.heads, keys.shape[-1]).transpose(1, 2)
        mixed = scaled_dot_product_attention(queries, keys, values, mask)
        return self.output(mixed.transpose(1, 2).reshape(states.shape))


class DecoderLayer(nn.Module):
    def __init__(self, size: int, heads: int, index: int) -> None:
        super().__init__()
        self.cache_key = f"layer {index}"
        self.summary_norm, self.summary_attention = nn.LayerNorm(size), Attention(size, heads)
        self.source_norm, self.source_attention = nn.LayerNorm(size), Attention(size, heads)
        self.feed_forward = FeedForward(size)

    def forward(self, states: Tensor, source: Tensor, prior: Tensor, cache: DecoderCache) -> Tensor:
        """`states` is [batch * beams, steps, size]; `source` is what `source_attention.keys_and_values` gave."""
        normed, steps = self.summary_norm(states), states.shape[1]
        summary = self.summary_attention.keys_and_values(normed)
        if cache.length:
            summary = torch.cat([cache.tensors[self.cache_key], summary], -2)
        cache.tensors[self.cache_key] = summary
        causal = prior.new_ones(steps, cache.length + steps, dtype=torch.bool).tril(cache.length) if steps > 1 else None
        states = states + self.summary_attention(normed, summary, causal)
        states = states + self.source_attention(self.source_norm(states), source, prior[:, None, None].to(source.dtype))
        return self.feed_forward(states)


def sinusoids(positions: Tensor, size: int) -> Tensor:
    """[positions, size]"""
    angles = positions[:, None] * 1000 ** -torch.linspace(0, 1, size // 2, device=positions.device)
    return torch.cat([angles.sin(), angles.cos()], -1)
