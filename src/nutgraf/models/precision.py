"""Which 16-bit arithmetic a device does quickly."""

from functools import cache

import torch


@cache
def has_fast_bfloat16(device_type: str = "cpu") -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    has_instructions = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return device_type == "cpu" and bool(has_instructions) and torch.ops.mkldnn._is_mkldnn_bf16_supported()
