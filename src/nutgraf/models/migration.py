"""Brings the config and the weights of a format 1 checkpoint to the present format."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from transformers.utils import SAFE_WEIGHTS_INDEX_NAME, SAFE_WEIGHTS_NAME, cached_file

from .token_ids import EOS
from .versioning import FORMAT_VERSION
from .word_roles import Role, role_table

_FITTED_COLUMNS = {Role.BOUND: 0, Role.OPEN: 1, Role.PRAISE: 8}  # in format 1's table of roles


def migrated_config(saved: dict[str, Any]) -> dict[str, Any]:
    if saved.get("format_version", FORMAT_VERSION) == FORMAT_VERSION:
        return saved
    kept = {name: value for name, value in saved.items() if name not in ("styled", "detail", "caution")}
    added = {"judges_sentiment": saved["styled"], "tags_words": False, "reads_marks": False}
    return kept | added | {"format_version": FORMAT_VERSION}


def migrated_weights(name: Any, saved_config: dict[str, Any], words: Sequence[str], **where: Any) -> dict[str, Tensor]:
    """The layer that judged a title's polarity now judges the sentiment. Plain summaries never used the style."""
    weights = _saved_weights(name, **where)
    if saved_config["styled"] and "style.judge.bias" in weights:
        caution, bias = saved_config["caution"], weights.pop("style.judge.bias")
        weights["sentiment.bias"] = bias + bias.new_tensor([-caution, 0, caution, caution / 2])
        weights["sentiment.weight"] = weights.pop("style.judge.weight")
        del weights["style.polarity_embedding.weight"], weights["style.detail_embedding.weight"]
    if "word_roles" in weights:
        old, roles = weights["word_roles"], role_table(words, len(weights["word_roles"]))
        for role, column in _FITTED_COLUMNS.items():
            roles[EOS + 1 :, role] = old[EOS + 1 :, column].to(torch.bool)
        weights["word_roles"] = roles
    return weights


def _saved_weights(name: Any, **where: Any) -> dict[str, Tensor]:
    index = cached_file(name, SAFE_WEIGHTS_INDEX_NAME, _raise_exceptions_for_missing_entries=False, **where)
    files = set(json.loads(Path(index).read_bytes())["weight_map"].values()) if index else [SAFE_WEIGHTS_NAME]
    return {key: value for file in files for key, value in load_file(cached_file(name, file, **where)).items()}
