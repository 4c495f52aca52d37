"""What holds for every architecture."""

import json

import pytest
import torch
from samples import ARCHITECTURES, COMPLAINTS, REVIEWS, batch_of, memorise, summarize
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer, DataCollatorForSeq2Seq, GenerationMixin

from nutgraf.data.pairs import Pair
from nutgraf.models.token_ids import BOS, EOS, PAD

# With unknown words of each type, a source that lacks aspects and opinions, and one of a single word.
UNSEEN = [
    Pair("The Qwyx hinge is wobbly, and the Qwyx screen is great.", "wobbly Qwyx hinge, unheard of"),
    Pair("It arrived.", "great screen"),
    Pair("Привет", "Привет"),
    *REVIEWS[:3],
]
TEXTS = [pair.text for pair in UNSEEN]


BY_PIECES = [(name, 4) for name in ("pgnet", "htd", "topic-graph")]


@pytest.fixture(scope="module", params=[*((name, 1) for name in ARCHITECTURES), *BY_PIECES], ids=str)
def build(tiny, request):
    architecture, longest_piece = request.param
    return lambda: tiny(architecture, longest_piece=longest_piece)


@pytest.fixture
def untrained(build):
    model, tokenizer = build()
    model.head.words.bias.data.normal_(std=0.1)  # the tiny encoder knows no marks apart, so they would tie
    return model, tokenizer


@pytest.fixture(scope="module")
def trained(build):
    return memorise(*build(), REVIEWS)


@pytest.fixture(params=["untrained", "trained"])
def either(request, untrained, trained):
    return untrained if request.param == "untrained" else trained


def test_the_distribution_sums_to_one(either):
    model, tokenizer = either
    probabilities = model(**batch_of(tokenizer, UNSEEN)).logits.exp()
    torch.testing.assert_close(probabilities.sum(-1), torch.ones(probabilities.shape[:2]))
    assert probabilities[..., :EOS].sum() == 0


def test_it_memorises_a_tiny_set(trained):
    assert [summary.lower() for summary in summarize(*trained, [pair.text for pair in REVIEWS])] == [
        pair.summary for pair in REVIEWS
    ]


@pytest.mark.parametrize("beams", [1, 3])
def test_cached_equals_uncached(either, beams):
    model, tokenizer = either
    inputs = tokenizer(TEXTS, padding=True, return_tensors="pt")
    options = {"num_beams": beams, "return_dict_in_generate": True, "output_logits": True}
    cached, uncached = (model.generate(**inputs, use_cache=flag, **options) for flag in (True, False))
    assert cached.cache.get_seq_length() == len(cached.logits) and uncached.cache is None
    assert torch.equal(cached.sequences, uncached.sequences)
    torch.testing.assert_close(torch.stack(cached.logits).exp(), torch.stack(uncached.logits).exp())


def test_one_beam_equals_greedy(trained):
    def one_beam(model, *args, **kwargs):
        return GenerationMixin._beam_search(model, *args, **kwargs)

    beam = summarize(*trained, TEXTS, num_beams=1, early_stopping=True, custom_generate=one_beam)
    assert beam == summarize(*trained, TEXTS)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_new_tokens": 2},
        {"num_beams": 2, "max_new_tokens": 10},  # a random model soon loops, and then its beams tie exactly
        {"num_beams": 3, "num_return_sequences": 2, "length_penalty": 0.5, "max_length": 5},
        {"num_beams": 4, "early_stopping": True, "length_penalty": 2.0, "max_new_tokens": 10},
    ],
)
def test_our_search_equals_the_stock_loops(either, options):
    model, tokenizer = either
    texts = [f"{first} {second}" for first in TEXTS for second in [*TEXTS, *(pair.text for pair in REVIEWS[3:])]]
    inputs = tokenizer(texts, padding=True, return_tensors="pt")
    assert torch.equal(model.generate(**inputs, **options), model.generate(**inputs, **options, custom_generate=None))


@pytest.mark.parametrize("beams", [1, 3])
@pytest.mark.parametrize("side", ["right", "left"])
def test_alone_equals_batched(trained, beams, side, monkeypatch):
    monkeypatch.setattr(trained[1], "padding_side", side)
    alone = [summarize(*trained, [text], num_beams=beams)[0] for text in TEXTS]
    assert summarize(*trained, TEXTS, num_beams=beams) == alone


@torch.no_grad()
def test_a_large_batch_is_encoded_as_its_rows_are(untrained):
    model, tokenizer = untrained

    def encode(texts):
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        source = model.encode(model.collapse(inputs["input_ids"]), **inputs)
        return source.last_hidden_state[source.words.mask]

    texts = [TEXTS[0] * repeats for repeats in (200, 90, *range(25, 0, -1))]
    torch.testing.assert_close(encode(texts), torch.cat([encode([text]) for text in texts]))


def test_attention_fades_past_the_length_that_training_read(tiny):
    model, tokenizer = tiny("htd", max_source_words=2, distance_penalty=2)
    prior = model.attention_prior(model.collapse(tokenizer("it is the screen", return_tensors="pt")["input_ids"]))
    assert prior[0, :6].exp().tolist() == pytest.approx([1, 1, 4 / 9, 1 / 4, 1, 0])  # then the end token and padding


def test_padding_changes_no_probability(untrained):
    model, tokenizer = untrained
    batched = model(**batch_of(tokenizer, UNSEEN)).logits.exp()
    for row, pair in enumerate(UNSEEN):
        alone = model(**batch_of(tokenizer, [pair])).logits.exp()[0]
        torch.testing.assert_close(batched[row, : alone.shape[0], : alone.shape[1]], alone)


@pytest.mark.parametrize("auto", [AutoModel, AutoModelForSeq2SeqLM])
def test_saving_and_loading_changes_nothing(trained, tmp_path, auto):
    model, tokenizer = trained
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    loaded, loaded_tokenizer = auto.from_pretrained(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    assert type(loaded) is type(model) and loaded_tokenizer(TEXTS) == tokenizer(TEXTS)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert summarize(loaded, loaded_tokenizer, TEXTS) == summarize(model, tokenizer, TEXTS)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors", ".py", ".md"}


def test_a_newer_format_is_refused(untrained, tmp_path):
    untrained[0].save_pretrained(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"format_version": config["format_version"] + 1}))
    with pytest.raises(ValueError, match="format version 3.*upgrade nutgraf"):
        AutoModel.from_pretrained(tmp_path)


@pytest.mark.parametrize("bias", [-1e4, 1e4])
def test_the_loss_is_finite_with_the_copy_gate_at_either_extreme(untrained, bias):
    model, tokenizer = untrained
    model.pointer.gate.bias.data.fill_(bias)
    loss = model.train()(**batch_of(tokenizer, UNSEEN)).loss
    loss.backward()
    assert 0 < loss < 1e5
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters() if parameter.grad is not None)


def test_sampling_is_seeded_and_varied(untrained):
    def sample(seed):
        torch.manual_seed(seed)
        return summarize(*untrained, TEXTS[:2], do_sample=True, num_return_sequences=3)

    assert sample(1) == sample(1) != sample(2)
    assert len(sample(1)) == 6 and not any("<" in summary for summary in sample(1))


def test_an_empty_text_gets_an_empty_summary(trained):
    assert summarize(*trained, ["", REVIEWS[0].text, " <br /> "]) == ["", "great screen", ""]
    assert trained[0].generate(**trained[1]([""], return_tensors="pt")).tolist() == [[BOS, EOS]]


def test_the_stock_collator_gives_the_same_loss(untrained):
    model, tokenizer = untrained
    collated = DataCollatorForSeq2Seq(tokenizer, model)([tokenizer(text, text_target=title) for text, title in UNSEEN])
    assert -100 in collated["labels"] and PAD not in collated["labels"]
    torch.testing.assert_close(model(**collated).loss, model(**batch_of(tokenizer, UNSEEN)).loss)


@pytest.mark.parametrize("name", ["pgnet", "htd", "topic-graph"])
def test_chinese_comes_back_as_written(tiny, name):
    model, tokenizer = tiny(name, pairs=COMPLAINTS[:2], max_summary_words=30)
    pairs = [*COMPLAINTS[:2], *(Pair(text, text[:-1]) for text, _ in COMPLAINTS[2:])]  # the last three only by copying
    memorise(model, tokenizer, pairs, steps=200)
    assert summarize(model, tokenizer, [pair.text for pair in pairs]) == [pair.summary for pair in pairs]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("beams", [1, 3])
def test_cuda_equals_the_cpu(trained, beams):
    model, tokenizer = trained
    texts = [pair.text for pair in REVIEWS] * 8
    expected = summarize(model, tokenizer, texts, num_beams=beams)
    try:
        assert summarize(model.cuda(), tokenizer, texts, num_beams=beams) == expected
    finally:
        model.cpu()
