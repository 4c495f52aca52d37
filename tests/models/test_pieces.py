"""Copying by the piece: the alignment, the lengths, and `generate`'s arguments that count words."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import memorise, summarize
from torch.nn.functional import pad
from transformers import TextIteratorStreamer

from nutgraf.data.pairs import Pair
from nutgraf.models.pieces import _near_products
from nutgraf.models.token_ids import BOS, EOS

TEXT = "I love the warm sound of it. Sadly the cable is flimsy and the Qwyx plug broke."
PAIRS = [
    Pair(TEXT, "Love the warm sound, but cable is flimsy"),
    Pair("So my iPad case cracked today.", "iPad case cracked"),
]


@pytest.fixture(scope="module")
def trained(tiny):
    return memorise(*tiny("pgnet", pairs=PAIRS, grounded=True, extractive=True, capitalized=True), PAIRS)


def steps_of(model, tokenizer, text, summary):
    inputs = tokenizer([text], text_target=[summary], return_tensors="pt")
    words = model.source_words(inputs["input_ids"])
    return words, model.targets(words, inputs["labels"])[1]


def test_a_summary_takes_the_fewest_pieces_and_the_nearest(trained):
    words, steps = steps_of(*trained, "the lid is red. the lid is loose. the lid fell", "the lid is loose, but fell")
    assert list(zip(*(one[0].tolist() for one in words.spans(steps)), strict=True)) == [
        (5, 8),
        (-1, -1),
        (-1, -1),
        (12, 12),
        (-1, -1),
    ]
    assert steps[0, -1] == EOS


@given(data=st.data())
def test_aligned_steps_spell_the_summary(trained, data):
    text = data.draw(st.lists(st.sampled_from(["the", "cable", "qwyx", "zorb", "is", "warm"]), min_size=1, max_size=40))
    summary = " ".join(data.draw(st.lists(st.sampled_from([*text, "but"]), min_size=1, max_size=20)))
    words, steps = steps_of(*trained, " ".join(text), summary)
    ids = words.spell_out(words.summary(pad(steps, (1, 0), value=BOS)))
    assert trained[1].decode(ids[0], skip_special_tokens=True) == summary


def test_products_of_near_words():
    left, right = torch.randn(2, 2, 11, 3)
    full = pad(left @ right.mT, (0, 4))
    torch.testing.assert_close(
        _near_products(left, right, 4), torch.stack([full[:, i, i : i + 4] for i in range(11)], 1)
    )


def test_a_headline_starts_with_a_capital_unless_its_first_word_is_spelt_otherwise(trained):
    assert summarize(*trained, [pair.text for pair in PAIRS]) == [pair.summary for pair in PAIRS]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    "options", [{"max_length": 5}, {"max_new_tokens": 4}, {"max_new_tokens": 4, "num_beams": 3, "length_penalty": 0}]
)
def test_a_maximum_length_counts_words(trained, options, plain):
    assert summarize(*trained, [TEXT], plain=plain, **options) == ["Love the warm sound"]


@pytest.mark.parametrize("options", [{"no_repeat_ngram_size": 1}, {"repetition_penalty": 1e4}])
def test_a_minimum_length_without_repeats_counts_words(trained, options):
    model, tokenizer = trained
    words = model.collapse(model.generate(**tokenizer([TEXT], return_tensors="pt"), min_new_tokens=12, **options))
    keys = words.keys[words.ids > BOS].tolist()
    assert len(keys) == len(set(keys)) >= 13


@pytest.mark.parametrize("beams", [1, 3])
def test_a_bad_phrase_is_not_copied_inside_a_piece(trained, beams):
    banned = trained[1](["warm sound", "Cable"], add_special_tokens=False)["input_ids"]
    [summary] = summarize(*trained, [TEXT], bad_words_ids=banned, num_beams=beams)
    assert summary and "warm sound" not in summary and "cable" not in summary.lower()


def test_there_is_one_score_for_each_piece(trained):
    model, tokenizer = trained
    output = model.generate(**tokenizer([TEXT], return_tensors="pt"), return_dict_in_generate=True, output_scores=True)
    scores = model.compute_transition_scores(output.sequences, output.scores)
    assert scores.shape == (1, 5) and scores.exp().min() > 0.5


def test_a_streamer_gets_a_word_at_a_time(trained):
    streamer = TextIteratorStreamer(trained[1], skip_special_tokens=True)
    [summary] = summarize(*trained, [TEXT], streamer=streamer)
    parts = list(filter(None, streamer))
    assert "".join(parts) == summary == PAIRS[0].summary and len(parts) == 8
