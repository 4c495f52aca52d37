"""Mines a lexicon from labelled sentences' texts alone, and prints its exact-span F1 on the test file.

    python benchmarks/lexicon_f1.py TRAIN TEST --seeds FILE... [--parser NAME_OR_DIR]

Both files have `text`, and lists of `aspects` and `opinions`.
"""

import argparse
from itertools import groupby

from nutgraf.data.pairs import read_texts
from nutgraf.data.reading import Table
from nutgraf.fitting.mining import DEFAULT_PARSER, mine_lexicon
from nutgraf.fitting.seeds import read_seeds
from nutgraf.models.text import split_words


def span_f1(rows, column, known):
    """Adjacent aspect words form one span. Each opinion word is its own."""
    shared = total = 0
    for row in rows:
        words = split_words(row["text"].lower())
        runs = [tuple(run) for is_known, run in groupby(words, known.__contains__) if is_known]
        found = set(runs) if column == "aspects" else {(word,) for run in runs for word in run}
        wanted = {tuple(split_words(span.lower())) for span in row[column]}
        shared, total = shared + len(found & wanted), total + len(found) + len(wanted)
    return 2 * shared / total


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("train")
    arguments.add_argument("test")
    arguments.add_argument("--seeds", nargs="+", default=[])
    arguments.add_argument("--parser", default=DEFAULT_PARSER)
    options = arguments.parse_args()
    lexicon = mine_lexicon(
        read_texts(options.train) + read_texts(options.test), read_seeds(options.seeds), options.parser
    )
    for column, known in vars(lexicon).items():
        print(f"{column}: {len(known)} words, F1 {span_f1(Table(options.test), column, known):.3f}")
