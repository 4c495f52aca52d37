import copy
import importlib.util
import os
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from samples import COMPLAINTS, REVIEWS, batch_of, build_tiny, summarize, templated_reviews
from torch.nn.functional import cosine_similarity, elu, leaky_relu

from nutgraf.fitting.lda import fit_lda
from nutgraf.models.graph import TOPIC_TO_WORD, WORD_TO_TOPIC, WORD_TO_WORD
from nutgraf.models.graph_attention import dense_aggregate
from nutgraf.models.topics import ITERATIONS, TopicExtractor
from nutgraf.models.windows import split_sentences

TEXTS = ["The screen is great. It is. The battery!", "It is the screen"]
SENTENCES = [range(0, 5), range(5, 8), range(8, 12), range(12, 17)]  # their word nodes, end tokens included
DOCUMENTS = [range(0, 12), range(12, 17)]
needs_dgl = pytest.mark.skipif(
    not (importlib.util.find_spec("dgl") or os.environ.get("NUTGRAF_TEST_DGL")), reason="needs the dgl extra"
)


@pytest.fixture
def summarizer(tiny):
    return tiny("topic-graph")


def graph_of(model, tokenizer, texts):
    inputs = tokenizer(texts, padding=True, return_tensors="pt")
    words = model.collapse(inputs["input_ids"])
    return model.build_graph(words, **inputs), words


def slow_message(attention, receiver, senders, weights):
    heads = []
    for head in range(attention.sender.out_features):
        scores = [
            attention.receiver.weight[head] @ receiver
            + attention.sender.weight[head] @ sender
            + attention.edge.weight[min(9, int((weight + 1) * 5)), head]
            for sender, weight in zip(senders, weights, strict=True)
        ]
        shares = leaky_relu(torch.stack(scores)).softmax(0)
        values = [attention.value(sender).chunk(attention.sender.out_features)[head] for sender in senders]
        heads.append(sum(share * value for share, value in zip(shares, values, strict=True)))
    return torch.cat(heads)


@torch.no_grad()
def test_the_graph_layer_equals_a_plain_loop(summarizer):
    model, layer = summarizer[0], summarizer[0].graph_layers[0]
    graph, source = graph_of(*summarizer, TEXTS)
    words, static = graph.nodes["word"], model.static_vectors[source.ids[source.mask]]
    topics, expected = [], []
    for document, own_topics in zip(DOCUMENTS, graph.nodes["topic"].chunk(2), strict=True):
        for topic in own_topics:
            message = slow_message(layer.attention["informs"], topic, words[document], [1] * len(document))
            topics.append(layer.feed_forward["topic"](topic + elu(message)))
        for word in document:
            [sentence] = [sentence for sentence in SENTENCES if word in sentence]
            cosines = cosine_similarity(static[word], static[sentence], dim=-1)
            message = slow_message(layer.attention["shares_sentence"], words[word], words[sentence], cosines)
            message += slow_message(layer.attention["covers"], words[word], topics[-3:], [1] * 3)
            expected.append(layer.feed_forward["word"](words[word] + elu(message)))
    fast = layer(graph.nodes, partial(dense_aggregate, graph))
    torch.testing.assert_close(fast, {"word": torch.stack(expected), "topic": torch.stack(topics)})


@pytest.mark.parametrize("relation", [WORD_TO_WORD, WORD_TO_TOPIC, TOPIC_TO_WORD])
@pytest.mark.parametrize("changed", ["receiver", "sender", "weight"])
@torch.no_grad()
def test_both_ends_of_an_edge_and_its_weight_change_the_attention(summarizer, relation, changed):
    graph, _ = graph_of(*summarizer, TEXTS)
    attention = summarizer[0].graph_layers[0].attention[relation[1]]
    receivers, senders = graph.nodes[relation[2]].clone(), graph.nodes[relation[0]].clone()
    messages = attention(receivers, senders)
    before = dense_aggregate(graph, relation, messages)[0]
    if changed == "weight":
        graph.edges[relation].weights[0, 0, 1] = -0.9
    else:
        (receivers[0] if changed == "receiver" else senders[1]).add_(3 * torch.randn(receivers.shape[1]))
    after = dense_aggregate(graph, relation, attention(receivers, senders)._replace(values=messages.values))[0]
    assert (after - before).abs().max() > 1e-4


def test_topic_inference_equals_gensim():
    texts = [pair.text + " " + other.text for pair, other in zip(templated_reviews(60), REVIEWS * 10, strict=True)]
    lda = fit_lda(texts, by_character=False, topics=3, min_texts=2, sample_size=100, seed=0)
    extractor = TopicExtractor(lda.num_terms + 1, 3)
    extractor.load_gensim(lda)
    ids = [0, 1, 1, 2, 5, 5, 5, lda.num_terms - 1]
    shares, by_word = extractor(torch.tensor([ids]) + 1, torch.ones(1, len(ids)))

    lda.iterations, lda.gamma_threshold = ITERATIONS, 0
    lda.random_state = SimpleNamespace(gamma=lambda shape, scale, size: np.ones(size))
    bag = [(id_, ids.count(id_)) for id_ in sorted(set(ids))]
    topics, _, phis = lda.get_document_topics(bag, 0, 0, per_word_topics=True)
    assert shares[0].tolist() == pytest.approx([share for _, share in topics], abs=1e-5)
    assert by_word[0, 0].tolist() == pytest.approx([dict(phis[0][1]).get(topic, 0) for topic in range(3)], abs=1e-4)


def test_each_character_takes_the_topic_word_that_covers_it(tiny):
    tokenizer = tiny("topic-graph", pairs=COMPLAINTS)[1]
    encoded, lamp = tokenizer("的路灯"), tokenizer.topic_words.index("路灯") + 1
    firsts = [index for index, id_ in enumerate(encoded["input_ids"]) if id_ < tokenizer.first_spelling_id]
    ids, starts = ([encoded[name][index] for index in firsts] for name in ("topic_word_ids", "topic_word_starts"))
    assert (ids, starts) == ([0, lamp, lamp, 0], [0, 1, 0, 0]) and sum(encoded["topic_word_starts"]) == 1


def test_each_sentence_has_its_markers_and_windows_hold_whole_sentences(summarizer):
    (model, tokenizer), windows = summarizer, []
    model.bert.register_forward_pre_hook(
        lambda _, args, kwargs: windows.extend(kwargs["input_ids"].tolist()), with_kwargs=True
    )
    summarize(model, tokenizer, ["It is the screen. " * 4])
    sentence = ["[CLS]", "it", "is", "the", "screen", ".", "[SEP]"]
    read = [[tokenizer.pieces.id_to_token(id_) for id_ in window if id_] for window in windows]
    assert read == [sentence * 3, sentence]


@pytest.mark.parametrize("length", [13, 14, 15, 19, 20, 21, 28, 29, 100])
@torch.no_grad()
def test_inputs_on_each_side_of_a_windows_edge(summarizer, length):
    """A sentence is cut after 14 pieces, and the second part fits the first window while the text has at most 20."""
    model, tokenizer = summarizer
    texts = ["it " * (length - 1) + last for last in ("is", "screen")]
    inputs = tokenizer([*texts, "the"], padding=True, return_tensors="pt")
    words = model.collapse(inputs["input_ids"])
    sentences = [one for one in split_sentences(words, inputs["piece_ids"], 14) if one.row == 0]
    assert [len(one.pieces) for one in sentences] == [14] * (length // 14) + [length % 14] * bool(length % 14)

    memory = model.encode(words, **inputs).last_hidden_state
    assert not torch.allclose(memory[0, length - 1], memory[1, length - 1])
    alone = tokenizer(texts[:1], return_tensors="pt")
    expected = model.encode(model.collapse(alone["input_ids"]), **alone).last_hidden_state
    torch.testing.assert_close(memory[0, : length + 1], expected[0, : length + 1])


@pytest.mark.parametrize("architecture", ["htd", "topic-graph"])
@torch.no_grad()
def test_the_last_word_of_the_longest_text_can_be_copied(tiny, architecture):
    model, tokenizer = tiny(architecture)
    text = "It is the screen. " * 2777 + "Code Qwyx"
    batch = batch_of(tokenizer, [(text, "Qwyx")])
    copy_id = model.config.generated_size + 2777 * 5 + 1
    assert len(text) > 49_990 and model(**batch).logits[0, 0, copy_id].isfinite()
    words = model.collapse(batch["input_ids"])
    spelt = words.spell_out(words.summary(torch.tensor([[copy_id]])))
    assert tokenizer.batch_decode(spelt) == ["Qwyx"]


@pytest.mark.parametrize(
    ("switch", "module"), [("use_topics", "topic"), ("use_graph", "graph_layers"), ("use_copy", "cue")]
)
def test_each_switch_removes_its_part(tiny, summarizer, switch, module):
    model, tokenizer = tiny("topic-graph", **{switch: False})
    assert any(module in name for name in summarizer[0].state_dict())
    assert not any(module in name for name in model.state_dict())
    output = model(**batch_of(tokenizer, [("Qwyx is great", "great Qwyx")]))
    copied = output.logits[..., model.config.generated_size :].exp().sum()
    assert output.loss.isfinite() and (copied > 0) == (switch != "use_copy")


@torch.no_grad()
def test_our_encoder_attention_equals_the_stock_one(summarizer):
    bert, ids = summarizer[0].bert, torch.tensor([[2, 9, 8, 7, 3], [2, 9, 3, 0, 0]])
    for weights in bert.encoder.parameters():
        weights.normal_(std=0.3)  # large enough for attention to matter
    expected = bert(ids, ids > 0).last_hidden_state
    with torch.autocast("cpu", torch.bfloat16):
        padded, unmasked = (bert(ids, mask).last_hidden_state.float() for mask in (ids > 0, None))
    assert bert.config._attn_implementation == "nutgraf"
    assert (padded - expected).abs().max() < 0.02 < (unmasked - expected).abs().max()


@needs_dgl
def test_the_exported_heterograph(summarizer):
    model, tokenizer = summarizer
    graph = model.to_dgl(**tokenizer(TEXTS[0], return_tensors="pt"))
    assert graph.nodes["word"].data["features"].shape == (12, 32) and graph.num_nodes("topic") == 3
    assert graph.num_edges(WORD_TO_WORD) == 5 * 5 + 3 * 3 + 4 * 4
    assert graph.edges[TOPIC_TO_WORD].data["weight"].tolist() == [1] * 36
    the, screen = model.static_vectors[[tokenizer.key_ids["the"], tokenizer.key_ids["screen"]]]
    weight = graph.edges[WORD_TO_WORD].data["weight"][graph.edge_ids(0, 1, etype=WORD_TO_WORD)]
    torch.testing.assert_close(weight, cosine_similarity(the, screen, dim=0))


@needs_dgl
@pytest.mark.parametrize("use_topics", [True, False])
def test_dgl_gives_the_same_outputs_and_gradients(tiny, use_topics):
    model, tokenizer = tiny("topic-graph", use_topics=use_topics, graph_layers=2)
    twin = copy.deepcopy(model)
    twin.config.graph_backend = "dgl"
    results = []
    for one in (model, twin):
        output = one(**batch_of(tokenizer, REVIEWS))
        output.loss.backward()
        results.append((output.logits.exp(), {name: p.grad for name, p in one.named_parameters() if p.requires_grad}))
    torch.testing.assert_close(*results)


@pytest.mark.hub
def test_the_real_chinese_tokenizer_loses_nothing():
    model, tokenizer = build_tiny(
        "topic-graph", "google-bert/bert-base-chinese", None, COMPLAINTS[:1], encoder_layers=1
    )
    for text, _ in COMPLAINTS:
        assert tokenizer.decode(tokenizer(text)["input_ids"], skip_special_tokens=True) == text
    pieces = [tokenizer.pieces.id_to_token(id_) for id_ in tokenizer("WiFi很差")["piece_ids"] if id_]
    assert pieces == ["wifi", "很", "差"]
    summaries = summarize(model, tokenizer, [pair.text for pair in COMPLAINTS])
    assert not any(mark in summary for summary in summaries for mark in ("[UNK]", "##", "<"))
