"""Fine-tunes BERT as a topic graph on a spreadsheet of complaints, then shows a title and its topics.

python examples/topic_graph.py examples/complaints.csv my-model [ENCODER]

To go on from a topic graph of your own, pass `from_model` in place of `encoder`.
"""

import sys

from transformers import pipeline

from nutgraf.training import train

complaints, folder, encoder = sys.argv[1], sys.argv[2], (*sys.argv[3:], "google-bert/bert-base-chinese")[0]
settings = {"min_word_rows": 2}  # for so few rows. The default of 5 keeps rarer words out of the checkpoint.
train(complaints, folder, architecture="topic-graph", encoder=encoder, max_minutes=5, settings=settings)

summarize = pipeline("summarization", model=folder)
[result] = summarize("梧桐小区的电梯经常停运，物业一直不修。", explain=True)
print(result["summary_text"])
for topic in result["topics"]:
    print(f"{topic['share']:.0%}", *topic["words"])
