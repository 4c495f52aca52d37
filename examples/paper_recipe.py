"""The typed-decoder paper's recipe: mine a lexicon, train an HTD, then go on by REINFORCE.

pip install ".[spacy]" && python -m spacy download en_core_web_sm
python examples/paper_recipe.py examples/reviews.csv my-models [PARSER]
"""

import sys
from pathlib import Path

from transformers import pipeline

from nutgraf.fitting.mining import write_lexicon
from nutgraf.training import train

reviews, folder, parser = sys.argv[1], Path(sys.argv[2]), (*sys.argv[3:], "en_core_web_sm")[0]
lexicon = write_lexicon([reviews], folder / "lexicon.json", parser=parser)
print(f"{len(lexicon.aspects)} aspects and {len(lexicon.opinions)} opinions")

# `architecture="rhtd"` would do both stages in one call. Apart, they leave an HTD to compare with.
train(reviews, folder / "htd", architecture="htd", recipe="paper", lexicon=folder / "lexicon.json")
train(reviews, folder / "rhtd", architecture="rhtd", recipe="paper", from_model=folder / "htd", max_steps=50)

summarize = pipeline("summarization", model=str(folder / "rhtd"))
print(summarize("The design is great and the price is fair.", explain=True))
