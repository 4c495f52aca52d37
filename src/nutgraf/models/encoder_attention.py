"""Attention for the pretrained encoder. On a CPU in bfloat16, plain products beat torch's fused kernel by a third."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface

from .spelling import IMPOSSIBLE

_NAME = "nutgraf"


def _attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    """From three [windows, heads, pieces, head size] to [windows, pieces, heads, head size]."""
    if not query.is_cpu or query.dtype != torch.bfloat16 or options.get("dropout"):
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **options)
    scores = (query * (options.get("scaling") or query.shape[-1] ** -0.5)) @ key.mT
    if attention_mask is not None:
        scores += torch.where(attention_mask, 0, IMPOSSIBLE).to(scores.dtype)
    return (scores.softmax(-1) @ value).transpose(1, 2), None


AttentionInterface.register(_NAME, _attention)
AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])


def use_quick_attention(encoder: Any) -> None:
    if encoder.config._attn_implementation == "sdpa" and encoder.is_backend_compatible():
        encoder.config._attn_implementation = _NAME
