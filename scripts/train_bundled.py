"""Trains a bundled model, and writes its checkpoint and its card.

    python scripts/train_bundled.py reviews-en DATA [--parser NAME_OR_DIR]
    python scripts/train_bundled.py complaints-zh DATA

DATA holds a folder for each data set below, with train.jsonl.gz, validation.jsonl.gz and test.jsonl.gz (reviews-other
has only the first). docs/data.md says where they come from.
"""

import argparse
import json
import logging
import random
import tempfile
from pathlib import Path

from huggingface_hub import EvalResult, ModelCard, ModelCardData
from safetensors.torch import load_file, save_file

from nutgraf import checkpoint
from nutgraf.checkpoints import BUNDLED
from nutgraf.data.pairs import read_pairs, read_texts
from nutgraf.data.writing import write_rows
from nutgraf.evaluation import evaluate_models
from nutgraf.fitting.mining import DEFAULT_PARSER, mine_lexicon
from nutgraf.fitting.patterns import extend_by_patterns
from nutgraf.models.lexicon import Lexicon
from nutgraf.training import train

MODELS = {
    "reviews-en": {
        "purpose": "one-line summaries of English customer reviews",
        "example": "The battery died after two days and support never answered.",
        "trained_on": ["reviews-electronics", "reviews-health", "reviews-other"],
        "tested_on": ["reviews-electronics", "reviews-health"],
        "options": {
            "architecture": "htd",
            "settings": {"epochs": 8, "vocabulary_words": 20_000, "dropout": 0.1, "word_dropout": 0.03},
        },
    },
    "complaints-zh": {
        "purpose": "titles for Chinese citizen complaints",
        "example": "幸福路的路灯坏了三个月，晚上出行很不安全，请尽快维修。",
        "trained_on": ["complaints-zh"],
        "tested_on": ["complaints-zh"],
        "options": {"architecture": "pgnet", "settings": {"epochs": 22, "generated_words": 1_500}},
    },
}
PARSED_REVIEWS = 8_000  # of each data set
CARDS = Path(__file__).parents[1] / "model_cards"
CARD = """---
{metadata}
---

# {name}

A nutgraf typed decoder (`{architecture}`, {parameters:.1f} M parameters) that writes {purpose}.

```python
import nutgraf
from transformers import pipeline

summarize = pipeline("summarization", model=nutgraf.checkpoint("{name}"))
print(summarize("{example}"))
```

## Training

`scripts/train_bundled.py {name}` trained it for {steps:,} steps on the {rows:,} training rows of {data}, and wrote
this card. [The data](../docs/data.md) was written by the public, and most of it states no licence. The checkpoint holds
weights and word lists, and no text. Its `training.json` has the settings.

## Results

On the test splits, with default decoding, by `nutgraf evaluate`:

{table}

## Limits

A summary can be generic, miss the main point, or say the opposite of a mixed text. Numbers are only ever copied from
the text, but other words may be guessed. It knows the domains above best; fine-tune it for another.
"""


def mined_lexicon(files, parser):
    """Each domain is mined by itself, so that a small one's words are not pruned as rare."""
    domains, lexicon = [read_texts(file) for file in files], Lexicon()
    for texts in domains:
        lexicon = lexicon.extended(mine_lexicon(random.Random(0).sample(texts, PARSED_REVIEWS), parser=parser))
    for texts in domains:  # Double Propagation leaves out the products' own names
        lexicon = extend_by_patterns(lexicon, texts, min_texts=5)
    return lexicon


def train_model(name, data, parser):
    model = MODELS[name]
    files = [data / folder / "train.jsonl.gz" for folder in model["trained_on"]]
    with tempfile.TemporaryDirectory() as scratch:
        validation, lexicon = Path(scratch, "validation.jsonl"), None
        held_out = read_pairs(data / folder / "validation.jsonl.gz" for folder in model["tested_on"])
        write_rows(validation, [], (pair._asdict() for pair in held_out))
        if BUNDLED[name] == "en":
            lexicon = Path(scratch, "lexicon.json")
            lexicon.write_text(mined_lexicon(files, parser).to_json(), encoding="utf-8")
        train(files, checkpoint(name), validation=validation, lexicon=lexicon, overwrite=True, **model["options"])

    # Half the size in git. The config still says float32, so that is what loads.
    weights = Path(checkpoint(name), "model.safetensors")
    halved = {
        key: value.half() if value.is_floating_point() else value.clone() for key, value in load_file(weights).items()
    }
    save_file(halved, weights, metadata={"format": "pt"})


def write_card(name, data):
    model, folder = MODELS[name], Path(checkpoint(name))
    scores = {test: evaluate_models(data / test / "test.jsonl.gz", [name])[name] for test in model["tested_on"]}
    results = [
        EvalResult("summarization", test, test, metric, round(value, 2), dataset_split="test")
        for test, metrics in scores.items()
        for metric, value in metrics.items()
        if metric.startswith("rouge")
    ]
    metadata = ModelCardData(
        language=BUNDLED[name],
        license="apache-2.0",
        pipeline_tag="summarization",
        model_name=name,
        eval_results=results,
    )
    metrics = list(next(iter(scores.values())))
    table = [["Data", *metrics], ["---"] * (1 + len(metrics))]
    table += [[test, *(f"{value:.1f}" for value in values.values())] for test, values in scores.items()]
    card = CARD.format(
        metadata=metadata.to_yaml(),
        name=name,
        architecture=model["options"]["architecture"],
        parameters=sum(tensor.numel() for tensor in load_file(folder / "model.safetensors").values()) / 1e6,
        data=", ".join(model["trained_on"]),
        table="\n".join(f"| {' | '.join(row)} |" for row in table),
        **model,
        **json.loads((folder / "training.json").read_text()),
    )
    ModelCard(card).save(CARDS / f"{name}.md")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("name", choices=MODELS)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--parser", default=DEFAULT_PARSER)
    options = arguments.parse_args()
    logging.getLogger("nutgraf").setLevel(logging.INFO)
    train_model(options.name, options.data, options.parser)
    write_card(options.name, options.data)
