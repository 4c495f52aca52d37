"""Stands in for the topic-graph paper's human evaluation: a blind sheet to rate, and the table of its ratings.

ratings.csv holds model-labelled ratings of the sheet behind docs/results.md. Other summaries need new ones.
"""

import csv
import hashlib
import random
from pathlib import Path

import graph_tables
import numpy as np
from lab import Unfinished, print_table, require

from nutgraf.data.writing import write_rows
from nutgraf.evaluation.significance import paired_difference

TEXTS, QUALITIES = 50, ("conciseness", "readability", "informativeness")
RATINGS = Path(__file__).with_name("ratings.csv")


def table(lab):
    pairs, chance = lab.pairs(graph_tables.CORPUS, "test"), random.Random(0)
    systems = {
        graph_tables.LONG: graph_tables.long_summaries(lab),
        "The bundled model": lab.summaries("complaints-zh", graph_tables.CORPUS, "test"),
        "BERTSUM": graph_tables.bertsum_summaries(lab),
    }
    require(systems.values())
    sheet, items = [], {name: [] for name in systems}
    for row in chance.sample(range(len(pairs)), TEXTS):
        for name in chance.sample(list(systems), len(systems)):
            items[name].append(hashlib.sha256(f"{row} {systems[name][row]}".encode()).hexdigest()[:8])
            sheet.append({"item": items[name][-1], "text": pairs[row].text, "summary": systems[name][row]})
    write_rows(lab.work / "sheet.csv", ["item", "text", "summary", *QUALITIES], sheet)

    with RATINGS.open() as file:
        rated = {row["item"]: [int(row[quality]) for quality in QUALITIES] for row in csv.DictReader(file)}
    if any(row["item"] not in rated for row in sheet):
        raise Unfinished(f"rate {lab.work / 'sheet.csv'} from 1 to 5, and save its items and ratings as {RATINGS}")
    scores = {name: np.array([rated[item] for item in own]).T for name, own in items.items()}  # [qualities, texts]

    def cell(own, first):
        interval = " [{1:+.2f}, {2:+.2f}]".format(*paired_difference(own, first)) if (own != first).any() else ""
        return f"{own.mean():.2f}{interval}"

    rows = [[name, *map(cell, own, scores[graph_tables.LONG])] for name, own in scores.items()]
    print_table(["Model-labelled, 1 to 5", *map(str.capitalize, QUALITIES)], rows)
