"""What digests and reports ask of the bundled models. Each function takes many texts, to run them in batches."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import torch

from ..loading import load_pipeline

Device = torch.device | None
_pipeline = cache(load_pipeline)


def headlines_of(texts: Iterable[str], device: Device) -> dict[str, str]:
    """Each distinct text's headline."""
    distinct = list(dict.fromkeys(texts))
    results = _pipeline(None, device)(distinct)
    return {text: result["summary_text"] for text, result in zip(distinct, results, strict=True)}


def sentiments_of(texts: Iterable[str], device: Device) -> dict[str, str | None]:
    """Each distinct text's sentiment, or None where no model reads it."""
    distinct = list(dict.fromkeys(texts))
    return {text: one["sentiment"] for text, one in zip(distinct, bundled_findings(distinct, device), strict=True)}


def bundled_findings(texts: Sequence[str], device: Device) -> list[dict[str, Any]]:
    """Each text's `sentiment` and `aspects`. They come from the encoder, so the headline can stop at once."""
    if not texts:
        return []
    return _pipeline(None, device)(texts, analyze=True, truncation=True, max_new_tokens=1, num_beams=1)
