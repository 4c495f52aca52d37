"""The rows that a bundled model learns from: labelled ones, people's aspect labels, and a pool for its teacher."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from labels import labelled_rows, read, written_rows

POOLS = {
    "en": ["feedback/en-*", "reviews-other/train*", "reviews-electronics/train*"],
    "zh": ["feedback/zh-*", "complaints-zh/train*"],
}
MEASURED_ON = ["*/*test.jsonl.gz", "*/*validation.jsonl.gz", "problems/*", "long/*"]
# People's labels whose conventions are closest to the guide's: whole product reviews.
PRODUCT_DOMAINS = {"beauty", "electronics", "fashion", "home", "cosmetics", "laptop"}


def likeness(text):
    """Equal for texts that differ only in case, spacing and punctuation."""
    return re.sub(r"\W+", "", text.lower())[:200]


@dataclass
class Corpus:
    labelled: list
    opinions: list  # rows with people's aspects, but no headline or sentiment
    pool: list  # texts, shuffled, with the less content writers' first more often

    @classmethod
    def of(cls, language, data: Path):
        def rows_of(*patterns):
            files = sorted(file for pattern in patterns for file in data.glob(pattern))
            return [row for file in files for row in read(file) if "text" in row and not row.get("restricted")]

        raw = rows_of(*POOLS[language])
        labelled = rows_of(f"headlines/{language}-train*", f"headlines/{language}-written*")
        labelled += labelled_rows(language, [row["text"] for row in raw]) + written_rows(language)
        taken = {likeness(row["text"]) for row in rows_of(*MEASURED_ON) + labelled}

        def unused(rows):
            return list({key: row for row in rows if (key := likeness(row["text"])) not in taken}.values())

        opinions = unused(row for row in rows_of(f"opinions/{language}-train*") if is_product_review(row, language))
        chance = random.Random(0)
        pool = sorted(unused(raw), key=lambda row: chance.random() / weight_of(row))
        return cls(labelled, opinions, [row["text"] for row in pool])


def is_product_review(row, language):
    return row["domain"] in PRODUCT_DOMAINS and (language, row["domain"]) != ("en", "laptop")


def weight_of(row):
    """Complaints are rarer than praise and harder, and Amazon's reviews would crowd out every other domain."""
    complains = (row.get("rating") or 5) <= 3.5 or row.get("polarity") == "negative"
    complains |= bool(re.search(r"\b(?:but|not)\b|n't", row.get("summary", ""), re.IGNORECASE))
    is_amazon = "summary" in row and row["text"].isascii()
    return (2.5 if complains else 1) * (0.4 if is_amazon else 1)
