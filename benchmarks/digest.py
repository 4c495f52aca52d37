"""Scores the digest, its baselines and a topic graph on the Amazon and Yelp test rows, for docs/report.md.

    python benchmarks/digest.py DATA [--split test] [--model FOLDER]

DATA holds opinions-multi (docs/data.md). The topic graph is trained into FOLDER if that does not exist yet.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import nutgraf
from nutgraf.data.reading import Table
from nutgraf.data.writing import write_rows
from nutgraf.evaluation.baselines import sentences_of, text_ranks
from nutgraf.evaluation.scores import row_rouges
from nutgraf.evaluation.significance import paired_difference
from nutgraf.evaluation.tokens import ScoringTokenizer
from nutgraf.summarizing import summarize_texts
from nutgraf.training import train

MAX_WORDS = 60


def cut(sentences):
    return " ".join(" ".join(sentences).split()[:MAX_WORDS])


def lead(reviews):
    return cut(sentences_of(review)[0] for review in reviews)


def textrank(reviews):
    sentences = sentences_of("\n".join(reviews))
    return cut(sentences[index] for index in np.argsort(-text_ranks(sentences, ScoringTokenizer([])), kind="stable"))


def train_topic_graph(rows, folder):
    with tempfile.TemporaryDirectory() as scratch:
        files = {split: Path(scratch, f"{split}.jsonl") for split in ("train", "validation")}
        for split, file in files.items():
            own = [row for row in rows if row["split"] != "test" and (row["split"] == "train") == (split == "train")]
            write_rows(file, [], ({"text": " ".join(r["reviews"]), "summary": s} for r in own for s in r["summaries"]))
        settings = {"encoder_layers": 2, "max_source_words": 600, "batch_size": 2, "validation_rows": 24}
        settings |= {"min_word_rows": 2, "grounded": False, "validations": 4}
        train(
            files["train"],
            folder,
            validation=files["validation"],
            architecture="topic-graph",
            max_steps=350,
            settings=settings,
        )


def by_product(summaries, rows):
    """Each product's mean against its three references."""
    pairs = [(summary, one) for summary, row in zip(summaries, rows, strict=True) for one in row["summaries"]]
    return {
        name: np.reshape(scores, (len(rows), -1)).mean(1)
        for name, scores in row_rouges(*zip(*pairs, strict=True)).items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    sets = {name: list(Table(options.data / f"opinions-multi/{name.lower()}.jsonl.gz")) for name in ("Amazon", "Yelp")}
    if options.model and not (options.model / "config.json").exists():
        train_topic_graph(sum(sets.values(), []), options.model)

    print("| Set | System | R-1 | R-2 | R-L | The digest's lead in R-1 |\n" + "| --- " * 6 + "|")
    for name, rows in sets.items():
        rows = [row for row in rows if row["split"] == options.split]
        systems = {"Digest": nutgraf.digest, "Lead": lead, "TextRank": textrank}
        written = {system: [write(row["reviews"]) for row in rows] for system, write in systems.items()}
        if options.model:
            texts = [" ".join(row["reviews"]) for row in rows]
            found = summarize_texts(texts, options.model, min_new_tokens=MAX_WORDS, no_repeat_ngram_size=3)
            written["Topic graph"] = [cut([summary]) for summary in found]
        scores = {system: by_product(summaries, rows) for system, summaries in written.items()}
        for system, (first, second, longest) in ((system, own.values()) for system, own in scores.items()):
            gap = "{:+.1f} [{:+.1f}, {:+.1f}]".format(*paired_difference(scores["Digest"]["rouge1"], first))
            mean = "{:.1f} [{:.1f}, {:.1f}]".format(*paired_difference(first, 0 * first))
            others = f"{second.mean():.1f} | {longest.mean():.1f}"
            print(f"| {name} | {system} | {mean} | {others} | {gap * (system != 'Digest')} |")
