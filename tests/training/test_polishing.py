from collections import Counter

import pytest
import torch
from samples import REVIEWS, batch_of

from nutgraf.training.batching import Examples
from nutgraf.training.objectives import Objective
from nutgraf.training.recipes import Recipe

TEXT, TITLE = "I love the sound, but the cable is flimsy and the screen is great!", "the cable is flimsy"


@pytest.fixture
def objective(tiny):
    model, tokenizer = tiny("htd", grounded=True, dropout=0.5, max_summary_words=1)
    return Objective(model, Recipe(), Examples(REVIEWS, tokenizer, 100))


def test_a_sample_is_scored_by_the_chance_that_it_had(objective):
    """Or the gradient is biased, and a long run drifts towards the words that grounding rules out."""
    model, samples = objective.train().model, 20_000
    inputs = model.tokenizer(["It is not great."], return_tensors="pt")
    source = model.with_style(model.encode(model.collapse(inputs["input_ids"])))
    written, allowed = objective._write(source, torch.tensor([True]), torch.rand(1, samples, 3))
    chances = (-objective._surprise(source, written[0], allowed)).exp().tolist()
    summaries = list(map(tuple, written[0].tolist()))
    for summary, count in Counter(summaries).most_common(5):
        assert count / samples == pytest.approx(chances[summaries.index(summary)], rel=0.25)


@pytest.mark.parametrize(
    ("better", "worse"),
    [("cable is flimsy", "screen is great"), ("the cable is flimsy", "flimsy is the cable"), ("the screen", "screen")],
)
def test_the_reward_wants_overlap_in_whole_phrases(objective, better, worse):
    model = objective.model
    batch, written = (
        batch_of(model.tokenizer, [(TEXT, one) for one in titles]) for titles in ([TITLE] * 2, [better, worse])
    )
    source, title = model.collapse(batch["input_ids"]), model.collapse(batch["labels"])
    ids = source.output_ids_of(model.collapse(written["labels"]))[:, None]
    rewards = objective.reward(source, ids, title, source.output_ids_of(title), torch.tensor([True, True]))
    assert rewards[0] > rewards[1]
