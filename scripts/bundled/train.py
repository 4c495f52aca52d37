"""Trains a bundled model, and writes its checkpoint and its card.

    python scripts/bundled/train.py reviews-en DATA WORK [--parser NAME_OR_DIR]
    python scripts/bundled/train.py complaints-zh DATA WORK

A topic graph learns from the labelled rows and labels a pool of other texts. The small model learns from both, and then
from the labelled rows alone. docs/data.md says what DATA holds. WORK keeps each step, so a stopped run can go on.
"""

import argparse
import json
import logging
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

import torch
from corpus import Corpus
from gensim.models import KeyedVectors
from safetensors.torch import load_file, save_file

from nutgraf import checkpoint
from nutgraf.checkpoints import BUNDLED
from nutgraf.data.staging import staged_file
from nutgraf.data.writing import write_rows
from nutgraf.evaluation import evaluate_models
from nutgraf.fitting.mining import DEFAULT_PARSER, mine_lexicon
from nutgraf.fitting.patterns import extend_by_patterns
from nutgraf.loading import load_model, load_pipeline
from nutgraf.models.card import card_of, weights_digest
from nutgraf.models.text import split_words
from nutgraf.training import train

TEACHER = {"batch_size": 16, "epochs": 2, "learning_rate": 7e-4, "warmup": 0.05, "decoder_layers": 1, "num_beams": 1}
TEACHER |= {"validations": 4, "validation_rows": 400}
TEACHER_SEARCH = {"num_beams": 4, "length_penalty": 0.5}
STUDENT = {"batch_size": 96, "lstm_layers": 2, "dropout": 0.2, "word_dropout": 0.06, "weight_decay": 0.05}
STUDENT |= {"freeze_vectors": False, "validations": 4, "patience": 4, "num_beams": 1}
WITH_POOL, WITHOUT_POOL = {"epochs": 6, "learning_rate": 6e-3}, {"epochs": 2, "learning_rate": 1.5e-3}
MODELS = {
    "reviews-en": {
        "encoder": "sentence-transformers/all-MiniLM-L12-v2",
        "teacher": {"encoder_layers": 12, "trained_encoder_layers": 9, "encoder_learning_rate": 1.5e-4},
        "student": {"embedding_size": 128, "hidden_size": 96, "vocabulary_words": 26_000},
        "max_source_words": 160,
        "pool": {"texts": 50_000, "longest": 600},
    },
    "complaints-zh": {
        "encoder": "google-bert/bert-base-chinese",
        "teacher": {"encoder_layers": 6, "trained_encoder_layers": 3, "encoder_learning_rate": 1.2e-4},
        "student": {"embedding_size": 128, "hidden_size": 128, "num_beams": 2},
        "max_source_words": 300,
        "pool": {"texts": 35_000, "longest": 400},
    },
}
POOL_CHUNK, PARSED_TEXTS = 5_000, 12_000
CARDS = Path(__file__).parents[2] / "model_cards"
SOURCES = {
    "reviews-en": """reviews of apps, restaurants, hotels, airlines, employers, insurers, software and goods, and GitHub
        issues. People's aspect labels are DMASTE's (Xu et al. 2023), from an MIT-licensed repository whose licence need
        not cover the reviews in it. Amazon's Fine Food Reviews are CC0""",
    "complaints-zh": """posts to government boards and a hotline, and reviews of apps, hotels and goods. People's aspect
        labels are from the 2019 Zhijiang Cup, which states no licence""",
}
NOTE = """The texts are public: {sources}. The other sources state no licence, and no row under research-only or
    non-commercial terms was used. Some texts are model-written. The headlines, sentiments and other aspects are
    model-labelled, by a large language model or by a topic graph on `{encoder}` (Apache-2.0) that learnt from those
    labels. nutgraf's `docs/data.md` credits each source."""


def saved(path, rows):
    """Writes the rows that a function gives, unless an earlier run did."""
    if not path.exists():
        with staged_file(path, overwrite=False) as staged:
            write_rows(staged, [], rows())
    return path


def trained(files, folder, **options):
    if not (folder / "config.json").exists():
        train(files, folder, resume=True, **options)
    return folder


def teacher_labels(teacher, rows):
    """A row keeps the labels that it has."""
    results = load_pipeline(teacher)([row["text"] for row in rows], analyze=True, **TEACHER_SEARCH)
    for row, result in zip(rows, results, strict=True):
        if result["summary_text"]:
            yield {"summary": result.pop("summary_text")} | result | row


def teacher_vectors(teacher, texts, path):
    """Each word's vector is the mean of the encoder's embeddings of its pieces."""
    if not path.exists():
        model, tokenizer = load_model(teacher)
        counts = Counter(word.lower() for text in texts for word in split_words(text, tokenizer.by_character))
        words, table = [word for word, count in counts.items() if count > 2], model.bert.get_input_embeddings().weight
        vectors = torch.stack([table.detach()[tokenizer.pieces_of(word)].mean(0) for word in words])
        keyed = KeyedVectors(vectors.shape[1])
        keyed.add_vectors(words, torch.nn.functional.normalize(vectors - vectors.mean(0)).numpy())
        keyed.save_word2vec_format(path, binary=True)
    return path


def mined_lexicon(texts, parser, path):
    """The word types that the typed decoders start from. Double Propagation leaves out the products' own names."""
    if not path.exists():
        lexicon = extend_by_patterns(mine_lexicon(texts[:PARSED_TEXTS], parser=parser), texts, min_texts=5)
        path.write_text(lexicon.to_json(), encoding="utf-8")
    return path


def train_model(name, data, work, parser):
    model, language = MODELS[name], BUNDLED[name]
    corpus, validation = Corpus.of(language, data), data / "headlines" / f"{language}-validation.jsonl.gz"
    length = {"max_source_words": model["max_source_words"]}

    labelled = saved(work / "labelled.jsonl", lambda: corpus.labelled)
    options = {"architecture": "topic-graph", "encoder": model["encoder"], "validation": validation}
    teacher = trained(labelled, work / "teacher", settings=TEACHER | model["teacher"] | length, **options)

    opinions = saved(work / "opinions.jsonl", lambda: teacher_labels(teacher, corpus.opinions))
    texts = [text for text in corpus.pool if len(text) <= model["pool"]["longest"]][: model["pool"]["texts"]]
    pool = []
    for start in range(0, len(texts), POOL_CHUNK):
        rows = [{"text": text} for text in texts[start : start + POOL_CHUNK]]
        pool.append(saved(work / f"pool-{start}.jsonl", lambda rows=rows: teacher_labels(teacher, rows)))
    vectors = teacher_vectors(teacher, texts + [row["text"] for row in corpus.labelled], work / "vectors.bin")

    lexicon = mined_lexicon(texts, parser, work / "lexicon.json") if language == "en" else None
    settings = STUDENT | model["student"] | length
    run = partial(trained, architecture="pgnet", validation=validation, lexicon=lexicon)
    first = run([labelled, opinions, *pool], work / "student-1", vectors=vectors, settings=settings | WITH_POOL)
    return first, run([labelled, opinions], work / "student-2", from_model=first, settings=settings | WITHOUT_POOL)


def bundle(name, trained):
    """Without the code, which the package has, and at half the size. The config says float32, so that is what loads."""
    for file in trained.glob("*.json"):
        shutil.copy(file, checkpoint(name))
    weights = load_file(trained / "model.safetensors")
    halved = {key: value.half() if value.is_floating_point() else value for key, value in weights.items()}
    save_file(halved, Path(checkpoint(name), "model.safetensors"), metadata={"format": "pt"})


def write_card(name, data, runs):
    model, _ = load_model(name)
    records = [json.loads((run / "training.json").read_bytes()) for run in runs]
    scores = evaluate_models(data / "headlines" / f"{BUNDLED[name]}-test.jsonl.gz", [name])[name]
    model.config.provenance |= {
        "data": ["headlines, opinions and feedback"],
        "rows": records[0]["rows"],
        "steps": sum(record["steps"] for record in records),
        "note": " ".join(NOTE.format(sources=SOURCES[name], encoder=MODELS[name]["encoder"]).split()),
        "results": [{"data": "headlines", "split": "test", "scores": scores}],
        "weights": weights_digest(model),
    }
    model.config.save_pretrained(checkpoint(name))
    (CARDS / f"{name}.md").write_text(card_of(model, name, name, is_bundled=True), encoding="utf-8")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("name", choices=MODELS)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("--parser", default=DEFAULT_PARSER)
    options = arguments.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("nutgraf").setLevel(logging.INFO)
    options.work.mkdir(parents=True, exist_ok=True)
    runs = train_model(options.name, options.data, options.work, options.parser)
    bundle(options.name, runs[-1])
    write_card(options.name, options.data, runs)
