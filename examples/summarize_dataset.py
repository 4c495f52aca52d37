"""Adds a column of summaries to a `datasets.Dataset`.

python examples/summarize_dataset.py examples/reviews.csv my-data-set
"""

import sys

from datasets import load_dataset
from transformers import pipeline

import nutgraf  # noqa: F401  (restores the task)

reviews, folder = sys.argv[1:]
summarize = pipeline("summarization")
rows = load_dataset("csv", data_files=reviews, split="train")
rows = rows.add_column("generated_summary", [result["summary_text"] for result in summarize(rows["text"])])
rows.save_to_disk(folder)
print(rows[0])
