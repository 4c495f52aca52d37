"""The five models against the paper's equations, written out one word at a time."""

import math
from collections import Counter

import pytest
import torch
from samples import LEXICON, batch_of

from nutgraf.data.pairs import Pair
from nutgraf.models.configuration_typed_decoder import TYPED_DECODERS
from nutgraf.models.text import split_words, word_key
from nutgraf.models.token_ids import BOS, EOS

PAIRS = [
    Pair("The Qwyx hinge is wobbly and the screen is great, so great.", "great screen, the wobbly Qwyx hinge is awful"),
    Pair("It arrived on a Monday", "poor battery"),
]


def type_of(word):
    return 1 if word in LEXICON["aspects"] else 2 if word in LEXICON["opinions"] else 0


def softmax(scores):
    total = sum(math.exp(score) for score in scores.values())
    return {name: math.exp(score) / total for name, score in scores.items()}


def run_lstm(lstm, inputs, hidden, cell):
    states = []
    for x in inputs:
        gates = lstm.weight_ih_l0 @ x + lstm.bias_ih_l0 + lstm.weight_hh_l0 @ hidden + lstm.bias_hh_l0
        enter, forget, new, leave = gates.chunk(4)
        cell = forget.sigmoid() * cell + enter.sigmoid() * new.tanh()
        hidden = leave.sigmoid() * cell.tanh()
        states.append(hidden)
    return states


def slow_steps(model, tokenizer, source, summary):
    """P(w) by word and P(tp) by type, for each step of the summary."""

    def embed(word):
        return model.embedding.weight[EOS if word == "</s>" else tokenizer.key_ids.get(word, 2 + type_of(word))]

    zeros, x = torch.zeros(model.config.hidden_size), [embed(word) for word in source]
    forwards = run_lstm(model.source_lstm.forwards, x, zeros, zeros)
    backwards = run_lstm(model.source_lstm.backwards, x[::-1], zeros, zeros)[::-1]
    h = [torch.cat(pair) for pair in zip(forwards, backwards, strict=True)]
    hidden, cell = model.bridge(sum(h) / len(h)).chunk(2)
    inputs = [model.embedding.weight[BOS], *map(embed, summary[:-1])]
    for t, s in enumerate(run_lstm(model.summary_lstm, inputs, hidden.tanh(), cell)):
        scores = {k: float(model.pointer.query(s) @ h[k]) / math.sqrt(len(h[k])) for k in range(len(source))}
        for k in scores if model.config.copy_cues else ():
            after_one = min(k, t) >= 1 and source[k - 1] == summary[t - 1]
            after_two = after_one and min(k, t) >= 2 and source[k - 2] == summary[t - 2]
            cues = torch.tensor([after_one, after_two, source[k] in summary[:t]]).float()
            scores[k] += float(model.pointer.cue_weights(s) @ cues)
        a = softmax(scores)
        features = torch.cat([s, sum(a[k] * h[k] for k in a)])
        p_gen = float(model.pointer.gate(torch.cat([features, inputs[t]])).sigmoid())  # equation 2
        yield slow_distribution(model, tokenizer, source, features, a, p_gen)


def slow_distribution(model, tokenizer, source, features, a, p_gen):
    head, architecture, p = model.head, model.config.architecture, Counter()
    vocabulary = [word_key(word) for word in tokenizer.words[EOS : model.config.generated_size]]
    projected = head.project(features).view(-1, model.config.output_size)
    logits = [dict(zip(vocabulary, head.words(part).tolist(), strict=True)) for part in projected]

    def add(weight, generated, attention, gate):  # equations 3 and 9
        for word in generated:
            p[word] += weight * gate * generated[word]
        for k in attention:
            p[source[k]] += weight * (1 - gate) * attention[k] / sum(attention.values())

    if architecture in ("seq2seq", "pgnet"):
        add(1, softmax(logits[0]), a, p_gen if architecture == "pgnet" else 1)  # equation 1
        return p, None
    types = head.types(features).softmax(-1).tolist()
    for c in range(3):
        if architecture == "std":
            add(types[c], softmax(logits[c]), a, p_gen)
        else:
            m = float(types[c] == max(types)) if model.config.type_decoding == "argmax" else types[c]  # equations 4, 7
            beta = {k: a[k] for k in a if type_of(source[k]) == c}
            add(m, softmax({w: x for w, x in logits[0].items() if type_of(w) == c}), beta, p_gen if beta else 1)
    return p, types


def keys_of(text):
    return [*map(word_key, split_words(text)), "</s>"]


@pytest.mark.parametrize("settings", [{}, {"copy_cues": False, "type_decoding": "argmax"}])
@pytest.mark.parametrize("architecture", TYPED_DECODERS)
@torch.no_grad()
def test_the_distribution_matches_the_equations(tiny, architecture, settings):
    model, tokenizer = tiny(architecture, **settings)
    size = model.config.generated_size
    for pair, fast in zip(PAIRS, model(**batch_of(tokenizer, PAIRS)).logits.exp(), strict=True):
        source, summary = map(keys_of, pair)
        for t, (p, _) in enumerate(slow_steps(model, tokenizer, source, summary)):
            expected = torch.zeros_like(fast[t])
            for word, probability in p.items():
                id_ = EOS if word == "</s>" else tokenizer.key_ids.get(word, size)
                expected[id_ if id_ < size else size + source.index(word)] = probability
            torch.testing.assert_close(fast[t], expected, atol=1e-6, rtol=1e-4)


@pytest.mark.parametrize("architecture", TYPED_DECODERS)
@torch.no_grad()
def test_the_loss_matches_the_equations(tiny, architecture):
    model, tokenizer = tiny(architecture, type_loss_weight=0.5)
    losses = []
    for pair in PAIRS:
        source, summary = map(keys_of, pair)
        for word, (p, types) in zip(summary, slow_steps(model, tokenizer, source, summary), strict=True):
            if architecture == "rhtd":  # equation 11 under the reference type, and the reward that equation 12 forgoes
                right = types[type_of(word)]
                losses.append(-math.log(p[word] / right) + 1 - (1.0 * right + 0.3 * (1 - right)))
            elif p[word]:  # equation 10
                losses.append(-math.log(p[word]) - (0.5 * math.log(types[type_of(word)]) if types else 0))
    assert float(model(**batch_of(tokenizer, PAIRS)).loss) == pytest.approx(sum(losses) / len(losses), rel=1e-5)


def test_the_sampled_gradient_of_rhtd_matches_its_exact_expectation(tiny):
    head, samples = tiny("rhtd")[0].head.train(), 200_000
    logits = torch.tensor([0.3, -0.8, 1.1], requires_grad=True)
    sampled = head.reinforce_losses(logits.log_softmax(-1).expand(samples, 3), torch.zeros(samples, 1).long()).mean()
    exact = -(logits.softmax(-1) * torch.tensor([1.0, 0.3, 0.3])).sum()
    expected = torch.autograd.grad(exact, logits)[0]
    assert expected.abs().min() > 0.01
    torch.testing.assert_close(torch.autograd.grad(sampled, logits)[0], expected, atol=2e-3, rtol=0)


def test_the_mask_of_htd_is_gumbel_softmax_in_training(tiny):
    head, samples = tiny("htd", type_loss_weight=0, gumbel_temperature=0.01)[0].head.train(), 50_000
    log_types = torch.tensor([0.2, 0.7, 0.1]).log().expand(samples, 3)
    mask = (-head.gumbel_losses(log_types, torch.ones(samples, 1).long())).exp()
    assert ((mask < 0.05) | (mask > 0.95)).float().mean() > 0.97  # nearly one-hot, and drawn from P(tp)
    assert float(mask.mean()) == pytest.approx(0.7, abs=0.01)


def test_a_type_without_generated_words_is_copied_as_context(tiny):
    model, tokenizer = tiny("htd", pairs=[Pair("The hinge is great.", "great"), Pair("It is fine.", "it is fine")])
    assert model.config.generated_aspects == 0
    output = model(**batch_of(tokenizer, PAIRS[:1]))
    torch.testing.assert_close(output.logits.exp().sum(-1), torch.ones(output.logits.shape[:2]))
    assert output.loss < 10
