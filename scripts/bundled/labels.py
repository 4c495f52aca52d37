"""Our model-labelled rows of real text, stored without the text: each is a digest of its text, and offsets into it."""

import gzip
import hashlib
import json
from pathlib import Path

HERE = Path(__file__).parent


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def digest_of(text):
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:10]


def written_rows(language):
    """Model-written texts with their labels."""
    return read(HERE / f"{language}-written.jsonl.gz")


def labelled_rows(language, texts):
    """The rows of those texts that we have a label for."""
    labels = {digest: label for digest, *label in read(HERE / f"{language}-labels.jsonl.gz")}
    return [row_of(text, *labels[digest_of(text)]) for text in dict.fromkeys(texts) if digest_of(text) in labels]


def row_of(text, parts, sentiment, aspects, place):
    """A part of the headline is a glue string, or a start and a length in the text with its white space collapsed."""
    flat = " ".join(text.split())

    def wording(start, length):
        return flat[start : start + length]

    headline = "".join(part if isinstance(part, str) else wording(*part) for part in parts)
    return {
        "text": text,
        "summary": headline[0].upper() + headline[1:],
        "sentiment": sentiment,
        "aspects": [{"aspect": wording(*span), "polarity": polarity} for *span, polarity in aspects],
        "place": place and wording(*place),
    }
