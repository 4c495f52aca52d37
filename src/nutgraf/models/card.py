"""The model card, written from `config.provenance`."""

import hashlib
import re
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import EvalResult, ModelCard, ModelCardData

CARD_FILE = "README.md"
_SIGNATURE = re.compile(r"<!-- nutgraf rewrites this card until it is edited: (\w+) -->\n")
EXAMPLES = {
    "en": "The battery died after two days and support never answered.",
    "zh": "幸福路的路灯坏了三个月，晚上出行很不安全，请尽快维修。",
}
_CARD = """---
{metadata}
---

# {name}

A nutgraf model (`{architecture}`, {parameters:.1f} M parameters) that turns a review or a complaint into one line.

## Use

{use}

## Training

{training}

## Results

{results}

## Limits

{guarantees}
A summary can miss the main point, read awkwardly, or give one side of a mixed text. The model knows its training data's
domain best, and reads texts of up to 50,000 characters. Its files hold weights and lists of common words, and no text.
Its code is licensed under Apache-2.0.
"""
_USE = """```python
from transformers import pipeline

summarize = pipeline("summarization", model="{location}", trust_remote_code=True)
print(summarize("{example}"))
```

That needs {packages}, and runs the code beside the weights. After `import nutgraf`, leave out
`trust_remote_code`, and the package's own code runs instead."""
_BUNDLED_USE = """```python
import nutgraf
from transformers import pipeline

summarize = pipeline("summarization", model=nutgraf.checkpoint("{location}"))
print(summarize("{example}"))
```"""


def weights_digest(model: torch.nn.Module) -> str:
    """Ties measured results to the weights that gave them, stored in 16 bits or 32."""
    digest = hashlib.sha256()
    for weights in model.parameters():
        sample = weights.detach().flatten()[:: 1 + weights.numel() // 1000]
        digest.update(sample.half().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]


def card_of(model: Any, name: str, location: str, is_bundled: bool = False) -> str:
    """`location` is what the usage snippet loads: a Hub id, `.` for the card's own folder, or a bundled name."""
    facts, languages = dict(model.config.provenance), getattr(model.tokenizer, "languages", [])
    is_current = facts.get("weights") == weights_digest(model)
    results = facts.get("results", []) if is_current else []
    base = facts.get("base_model")
    metadata = ModelCardData(
        language=[language for language in languages if language in EXAMPLES] or None,
        license=facts.get("license", "apache-2.0"),
        library_name="transformers",
        pipeline_tag="summarization",
        tags=["nutgraf", *(model.model_tags or [])],
        base_model=base if base and "/" in base else None,
        model_name=name,
        eval_results=[
            EvalResult("summarization", one["data"], one["data"], metric, round(value, 2), dataset_split=one["split"])
            for one in results
            for metric, value in one["scores"].items()
        ]
        or None,
    )
    needs_jieba = "zh" in languages and getattr(model.tokenizer, "topic_words", None)
    text = _CARD.format(
        metadata=metadata.to_yaml(),
        name=name,
        architecture=model.config.architecture,
        parameters=model.num_parameters() / 1e6,
        use=(_BUNDLED_USE if is_bundled else _USE).format(
            location=location,
            example=EXAMPLES["zh" if languages[:1] == ["zh"] else "en"],
            packages="torch, transformers and jieba" if needs_jieba else "only torch and transformers",
        ),
        training=_training(facts, is_current),
        results=_table(results) if results else "None have been measured for these weights.",
        guarantees=_guarantees(model.config),
    )
    return signed(ModelCard(text).content)


def _guarantees(config: Any) -> str:
    if not config.grounded:
        return "Words other than numbers may be guessed."
    if config.extractive:
        return "A summary is made of pieces of its text, joined by a few small words such as `but`."
    return "Numbers, names and aspects come only from the text."


def _training(facts: dict[str, Any], is_current: bool) -> str:
    if not facts.get("data"):
        return "It was not trained by `nutgraf train`, so its data and settings are not recorded."
    start = f", starting from `{facts['base_model']}`" if facts.get("base_model") else ""
    steps = f" for {facts['steps']:,} steps" if "steps" in facts else ""
    sentences = [f"`nutgraf train` trained it{steps} on {facts['rows']:,} rows of {', '.join(facts['data'])}{start}."]
    sentences += [facts["note"]] if "note" in facts else []
    sentences += ["Its weights have changed since."] if "weights" in facts and not is_current else []
    settings = ", ".join(f"`{name}={value}`" for name, value in facts["settings"].items() if value is not None)
    return f"{' '.join(sentences)}\n\nSettings: {settings}. `config.json` has the rest."


def _table(results: list[dict[str, Any]]) -> str:
    metrics = list(results[0]["scores"])
    rows = [["Data", "Split", *metrics], ["---"] * (2 + len(metrics))]
    rows += [[one["data"], one["split"], *(f"{one['scores'][name]:.1f}" for name in metrics)] for one in results]
    return "From 0 to 100, with default decoding:\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def licence_of(card: str) -> dict[str, str]:
    """For `provenance`, so that an edited card's licence passes to the models made from it."""
    found = re.search(r"^license: *['\"]?([\w.-]+)", card, re.MULTILINE)
    return {"license": found[1]} if found else {}


def signed(text: str) -> str:
    text = text.rstrip("\n") + "\n\n"
    return f"{text}<!-- nutgraf rewrites this card until it is edited: {_digest(text)} -->\n"


def is_hand_written(path: Path) -> bool:
    if not path.exists():
        return False
    text = path.read_text(encoding="utf-8", errors="replace")
    signature = _SIGNATURE.search(text)
    return not signature or signature[1] != _digest(_SIGNATURE.sub("", text))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
