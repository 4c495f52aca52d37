"""Fits how much likelier people are to use a word in a digest than its share of the reviews suggests.

    python scripts/fit_digest_words.py DATA

It reads the training and validation rows of DATA/opinions-multi, and writes the package's digest_words.json.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from nutgraf.data.reading import Table
from nutgraf.report.review_digest import WORDS_FILE
from nutgraf.report.terms import is_content, terms_of

MIN_PRODUCTS, PRIOR_PRODUCTS, MIN_BIAS = 6, 8, 0.08

uses, by_kind = defaultdict(list), defaultdict(list)
for file in sorted(Path(sys.argv[1], "opinions-multi").iterdir()):
    for row in (row for row in Table(file) if row["split"] != "test"):
        references = [set(terms_of(summary)) for summary in row["summaries"]]
        for term, reviews in Counter(term for review in row["reviews"] for term in set(terms_of(review))).items():
            kind, share = (is_content(term), reviews), fmean(term in reference for reference in references)
            uses[term].append((kind, share))
            by_kind[kind].append(share)

expected = {kind: fmean(shares) for kind, shares in by_kind.items()}
biases = {
    term: round(sum(share - expected[kind] for kind, share in own) / (len(own) + PRIOR_PRODUCTS), 2)
    for term, own in sorted(uses.items())
    if len(own) >= MIN_PRODUCTS
}
WORDS_FILE.write_text(
    json.dumps({term: bias for term, bias in biases.items() if abs(bias) >= MIN_BIAS}, indent=0) + "\n"
)
