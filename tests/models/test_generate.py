"""The rest of `generate`'s contract."""

import logging

import pytest
import torch
from samples import REVIEWS, memorise, summarize
from transformers import GenerationConfig

TEXT = REVIEWS[2].text  # "love the sound, flimsy cable"


@pytest.fixture(scope="module", params=["htd", "topic-graph"])
def trained(tiny, request):
    return memorise(*tiny(request.param), REVIEWS)


@pytest.fixture(autouse=True)
def no_warnings(caplog, monkeypatch, recwarn):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    yield
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.WARNING]
    assert not [warning for warning in recwarn if issubclass(warning.category, UserWarning)]


@pytest.mark.parametrize(
    "options", [{"max_length": 3}, {"max_new_tokens": 2}, {"generation_config": GenerationConfig(max_length=3)}]
)
def test_a_maximum_length_alone(trained, options):
    assert summarize(*trained, [TEXT], **options) == ["love the"]


@pytest.mark.parametrize("options", [{"no_repeat_ngram_size": 1}, {"repetition_penalty": 1e4}])
def test_a_minimum_length_without_repeats(trained, options):
    model, tokenizer = trained
    ids = model.generate(**tokenizer([TEXT], return_tensors="pt"), min_new_tokens=12, max_new_tokens=12, **options)
    words = model.collapse(ids)
    assert len(set(words.keys[words.mask].tolist())) == 13


@pytest.mark.parametrize("beams", [1, 3])
def test_bad_words_are_neither_generated_nor_copied(trained, beams):
    model, tokenizer = trained
    texts, options = ["I love the sound, but the cable is flimsy!", "My Qwyx is slow."], {"num_beams": beams}
    banned = tokenizer(["the sound", "Cable", "qwyx"], add_special_tokens=False)["input_ids"]
    first, _ = summarize(*trained, texts, bad_words_ids=banned, **options)
    assert "the sound" not in first and "cable" not in first and "love" in first
    scores = model.generate(
        **tokenizer(texts[1], return_tensors="pt"),
        bad_words_ids=banned,
        return_dict_in_generate=True,
        output_scores=True,
    ).scores
    assert scores[0][0, model.config.generated_size + 1] == -torch.inf


def test_transition_scores_add_up_to_the_beams_scores(trained):
    model, tokenizer = trained
    inputs = tokenizer([TEXT, "My Qwyx is slow."], padding=True, return_tensors="pt")
    options = {"num_beams": 3, "num_return_sequences": 2, "length_penalty": 0.0}
    output = model.generate(**inputs, **options, return_dict_in_generate=True, output_scores=True)
    scores = model.compute_transition_scores(output.sequences, output.scores, output.beam_indices)
    torch.testing.assert_close(scores.sum(1), output.sequences_scores)


@pytest.mark.parametrize("options", [{"stop_strings": "the"}, {"sequence_bias": [[[500], 1.0]]}])
def test_what_cannot_work_says_so(trained, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        summarize(*trained, [TEXT], **options)
