"""Trains a bundled model, and writes its checkpoint and its card.

    python scripts/train_bundled.py reviews-en DATA WORK [--parser NAME_OR_DIR]
    python scripts/train_bundled.py complaints-zh DATA WORK

DATA holds a folder for each data set below, with train.jsonl.gz, validation.jsonl.gz and test.jsonl.gz (reviews-other
has only the first). docs/data.md says where they come from. WORK keeps the runs, so the script can go on after a stop.
"""

import argparse
import logging
import random
import shutil
from pathlib import Path

from safetensors.torch import load_file, save_file

from nutgraf import checkpoint
from nutgraf.checkpoints import BUNDLED
from nutgraf.data.pairs import read_pairs, read_texts
from nutgraf.data.writing import write_rows
from nutgraf.evaluation import evaluate_models
from nutgraf.fitting.mining import DEFAULT_PARSER, mine_lexicon
from nutgraf.fitting.patterns import extend_by_patterns
from nutgraf.loading import load_model
from nutgraf.models.card import card_of, weights_digest
from nutgraf.models.lexicon import Lexicon
from nutgraf.training import train

ENGLISH = {"vocabulary_words": 20_000, "dropout": 0.15, "word_dropout": 0.05, "validations": 6}
POLISH = ENGLISH | {"polish_share": 1, "batch_size": 64, "learning_rate": 2e-3}
MODELS = {
    "reviews-en": {
        "trained_on": ["reviews-electronics", "reviews-health", "reviews-other"],
        "tested_on": ["reviews-electronics", "reviews-health"],
        "architecture": "htd",
        "more_validation": 4_000,  # of the first set's training rows, since 2,000 cannot tell close rewards apart
        "runs": [
            {"max_steps": 8_000, "settings": ENGLISH | {"polish_share": 0}},
            {"max_steps": 4_000, "settings": POLISH},
        ],
    },
    "complaints-zh": {
        "trained_on": ["complaints-zh"],
        "tested_on": ["complaints-zh"],
        "architecture": "pgnet",
        "more_validation": 0,
        "runs": [{"settings": {"batch_size": 32, "learning_rate": 0.01, "hidden_size": 96, "decoder_size": 160}}],
    },
}
PARSED_REVIEWS = 8_000  # of each data set
CARDS = Path(__file__).parents[1] / "model_cards"
NOTE = "The public wrote that data, and most of it states no licence. nutgraf's `docs/data.md` credits its sources."


def mined_lexicon(files, parser):
    """Each domain is mined by itself, so that a small one's words are not pruned as rare."""
    domains, lexicon = [read_texts(file) for file in files], Lexicon()
    for texts in domains:
        lexicon = lexicon.extended(mine_lexicon(random.Random(0).sample(texts, PARSED_REVIEWS), parser=parser))
    for texts in domains:  # Double Propagation leaves out the products' own names
        lexicon = extend_by_patterns(lexicon, texts, min_texts=5)
    return lexicon


def train_model(name, data, parser, work):
    model, start = MODELS[name], None
    files, first = [data / one / "train.jsonl.gz" for one in model["trained_on"]], data / model["trained_on"][0]
    rows, validation = read_pairs(files[:1]), work / "validation.jsonl"
    random.Random(0).shuffle(rows)
    held_out = read_pairs([first / "validation.jsonl.gz"]) + rows[: model["more_validation"]]
    write_rows(validation, [], (pair._asdict() for pair in held_out))  # `train` leaves these out of its files
    lexicon = work / "lexicon.json" if BUNDLED[name] == "en" else None
    if lexicon and not lexicon.exists():
        lexicon.write_text(mined_lexicon(files, parser).to_json(), encoding="utf-8")
    for number, run in enumerate(model["runs"], 1):
        options = {"validation": validation, "lexicon": lexicon, "architecture": model["architecture"]}
        folder = work / f"run {number}"
        if not (folder / "config.json").exists():
            train(files, folder, from_model=start, resume=True, **options, **run)
        start = folder
    return start


def bundle(name, trained):
    """Without the code, which the package has, and at half the size. The config says float32, so that is what loads."""
    for file in trained.glob("*.json"):
        shutil.copy(file, checkpoint(name))
    weights = load_file(trained / "model.safetensors")
    halved = {key: value.half() if value.is_floating_point() else value for key, value in weights.items()}
    save_file(halved, Path(checkpoint(name), "model.safetensors"), metadata={"format": "pt"})


def write_card(name, data):
    model, _ = load_model(name)
    results = [
        {"data": test, "split": "test", "scores": evaluate_models(data / test / "test.jsonl.gz", [name])[name]}
        for test in MODELS[name]["tested_on"]
    ]
    facts = {"data": MODELS[name]["trained_on"], "note": NOTE, "results": results, "weights": weights_digest(model)}
    facts["steps"] = sum(run.get("max_steps", model.config.provenance["steps"]) for run in MODELS[name]["runs"])
    model.config.provenance |= facts
    model.config.save_pretrained(checkpoint(name))
    (CARDS / f"{name}.md").write_text(card_of(model, name, name, is_bundled=True), encoding="utf-8")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("name", choices=MODELS)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("--parser", default=DEFAULT_PARSER)
    options = arguments.parse_args()
    logging.getLogger("nutgraf").setLevel(logging.INFO)
    options.work.mkdir(parents=True, exist_ok=True)
    bundle(options.name, train_model(options.name, options.data, options.parser, options.work))
    write_card(options.name, options.data)
