"""Runs both papers' experiments, and prints the tables of docs/results.md.

    pip install -e ".[bench]"
    python benchmarks/papers/run.py DATA WORK [--only PART...] [--parser NAME_OR_DIR]

DATA holds reviews-electronics, reviews-health and complaints-zh (docs/data.md). WORK keeps each run, so the script goes
on from where it was stopped. Every run but the long one takes one core, and copies of the script share out the runs.
"""

import argparse
import logging
from pathlib import Path

import graph_tables
import typed_tables
from lab import Lab, Unfinished
from transformers.utils.logging import disable_progress_bar

PARTS = {
    "typed": typed_tables.main_tables,
    "typed-remedies": typed_tables.remedies,
    "graph": graph_tables.main_table,
    "graph-remedies": graph_tables.remedies,
    "long": graph_tables.long_run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--parser", default="en_core_web_sm", help="the spaCy pipeline that mines the lexicons")
    options = parser.parse_args()
    disable_progress_bar()
    logging.basicConfig(format="%(message)s")
    for part in options.only:
        try:
            PARTS[part](Lab(options.data, options.work, options.parser))
        except Unfinished as error:
            print(f"{part}: {error}\n")
