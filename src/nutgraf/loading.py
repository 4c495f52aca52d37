"""Opens a model by any of its names, with a one-line error where that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

from .checkpoints import BUNDLED, checkpoint
from .models.pipeline_summarization import SummarizationPipeline

ModelName = str | PathLike[str]  # a bundled name, a folder or a Hub id


@contextmanager
def explained(name: ModelName) -> Iterator[None]:
    """Turns a failure to load into a ValueError that names the model."""
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        cause = str(error).strip().splitlines()[0]
        if Path(name).is_dir():
            raise ValueError(f"cannot load the model in {name}: {cause}") from error
        raise ValueError(
            f"cannot load the model {fspath(name)!r}: it is not bundled ({', '.join(BUNDLED)}), is not a folder, "
            f"and the Hub did not supply it ({cause})"
        ) from error


def load_model(name: ModelName) -> tuple[Any, Any]:
    """A model and its tokenizer."""
    source = checkpoint(name) if isinstance(name, str) and name in BUNDLED else fspath(name)
    with explained(name):
        if Path(source).is_dir() and not Path(source, "config.json").exists():
            raise ValueError("it has no config.json")
        model, report = AutoModelForSeq2SeqLM.from_pretrained(source, output_loading_info=True, trust_remote_code=False)
        if report["missing_keys"]:
            raise ValueError(f"its weights lack {min(report['missing_keys'])}")
        return model, getattr(model, "tokenizer", None) or AutoTokenizer.from_pretrained(
            source, trust_remote_code=False
        )


def checked_device(name: str | torch.device | None) -> torch.device | None:
    if name is None:
        return None
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:  # a CPU build of torch asserts that it has no CUDA
        raise ValueError(f"the device {name!r} is not available: {str(error).splitlines()[0]}") from None


def load_pipeline(name: ModelName | None = None, device: str | torch.device | None = None) -> SummarizationPipeline:
    """The summarization pipeline of a model, by default the bundled one."""
    target = checked_device(device)
    model, tokenizer = load_model(name) if name else (None, None)
    return pipeline("summarization", model=model, tokenizer=tokenizer, device=target)
