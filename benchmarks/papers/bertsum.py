"""BERTSUM (Liu 2019): a score for each sentence's [CLS], trained on the oracle's choices. It picks one sentence."""

import random
from itertools import cycle

import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from nutgraf.evaluation.baselines import oracle, sentences_of
from nutgraf.evaluation.tokens import ScoringTokenizer
from nutgraf.models.precision import has_fast_bfloat16

ENCODER, MAX_PIECES, BATCH_SIZE = "google-bert/bert-base-chinese", 256, 8


class Bertsum(torch.nn.Module):
    def __init__(self, layers):
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        dropouts = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}  # as in the topic graph's runs
        self.bert = AutoModel.from_pretrained(ENCODER, num_hidden_layers=layers, **dropouts)
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        self.score = torch.nn.Linear(self.bert.config.hidden_size, 1)

    def forward(self, documents):
        """For each list of sentences, the logits of those that start within `MAX_PIECES`."""
        rows = [torch.tensor(sum(self.tokenizer(own)["input_ids"], [])[:MAX_PIECES]) for own in documents]
        ids = pad_sequence(rows, batch_first=True)
        is_start = ids == self.tokenizer.cls_token_id
        with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16()):
            states = self.bert(ids, attention_mask=ids > 0, token_type_ids=is_start.cumsum(1) % 2).last_hidden_state
        return self.score(states[is_start].float()).squeeze(1).split(is_start.sum(1).tolist())


def summaries(training, test, steps, layers):
    torch.manual_seed(0)
    model, tokenizer = Bertsum(layers).train(), ScoringTokenizer([pair.summary for pair in test])
    optimizer = torch.optim.AdamW(model.parameters(), 2e-4, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 30, steps)
    pairs = cycle(random.Random(0).sample(training, len(training)))
    for _ in range(steps):
        batch = [next(pairs) for _ in range(BATCH_SIZE)]
        documents = [sentences_of(pair.text) for pair in batch]
        logits = model(documents)
        labels = [
            float(sentence in chosen)
            for sentences, chosen, own in zip(documents, oracle(batch, tokenizer), logits, strict=True)
            for sentence in sentences[: len(own)]
        ]
        binary_cross_entropy_with_logits(torch.cat(logits), torch.tensor(labels)).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    with torch.no_grad():
        return [own[model.eval()([own])[0].argmax()] for own in (sentences_of(pair.text) for pair in test)]
