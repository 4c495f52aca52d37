"""Fine-tunes the bundled English model on a file of reviews, then summarizes with it.

python examples/fine_tune.py examples/reviews.csv my-model
"""

import sys

from transformers import pipeline

from nutgraf.training import train

reviews, folder = sys.argv[1:]
train(reviews, folder, from_model="reviews-en", max_minutes=2)

summarize = pipeline("summarization", model=folder)
print(summarize("The grinder is great, and it is quiet enough for early mornings.")[0]["summary_text"])
