"""Reads texts of any length with a BERT-like encoder (section 3.3 of the topic-graph paper).

Each sentence stands between [CLS] and [SEP], and whole sentences are packed into windows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .configuration_topic_graph import TopicGraphConfig
from .spelling import Words, is_sentence_end, rounded_up

_CPU_PIECES, _GPU_PIECES = 1536, 32_768  # at once. On a CPU, larger tensors would each need fresh pages.
_MAX_PADDING = 0.1
_PIECES_A_CALL_COSTS = 200


@dataclass
class Sentence:
    row: int
    pieces: list[int]
    word_starts: list[int]  # in `pieces`. The end token has none of its own, and so takes the closing [SEP].


def split_sentences(words: Words, piece_ids: Tensor, max_pieces: int) -> list[Sentence]:
    """All rows' sentences, in order."""
    sentences = []
    table = torch.stack([words.starts, words.sizes, is_sentence_end(words.ids)], -1).tolist()
    for row, (row_pieces, count) in enumerate(zip(piece_ids.tolist(), words.mask.sum(1).tolist(), strict=True)):
        sentences.append(Sentence(row, [], []))
        has_ended = False
        for start, size, is_end in table[row][:count]:
            pieces = [piece for piece in row_pieces[start : start + size] if piece][:max_pieces]
            if pieces and (has_ended or len(sentences[-1].pieces) + len(pieces) > max_pieces):
                sentences.append(Sentence(row, [], []))
            sentences[-1].word_starts.append(len(sentences[-1].pieces))
            sentences[-1].pieces += pieces
            has_ended = is_end
    return sentences


def encode_words(
    encoder: nn.Module, sentences: Sequence[Sentence], config: TopicGraphConfig, device: torch.device
) -> Tensor:
    """[all rows' words, encoder size]: the state of each word's first piece."""
    windows: list[list[int]] = []
    places, row = [], None  # each word's window, and its position there
    for sentence in sentences:
        if sentence.row != row or len(windows[-1]) + len(sentence.pieces) + 2 > config.window_size:
            windows.append([])
        row = sentence.row
        places += [(len(windows) - 1, len(windows[-1]) + 1 + start) for start in sentence.word_starts]
        windows[-1] += [config.cls_piece_id, *sentence.pieces, config.sep_piece_id]

    states, total = [], 0
    offsets: dict[int, int] = {}  # of each window, in the joined states
    padding = getattr(config.encoder, "pad_token_id", None) or 0
    for group in _similar_lengths(windows, _CPU_PIECES if device.type == "cpu" else _GPU_PIECES):
        width = min(config.window_size, rounded_up(len(windows[group[0]])))
        ids = torch.tensor([windows[i] + [-1] * (width - len(windows[i])) for i in group], device=device)
        hidden = encoder(input_ids=ids.masked_fill(ids < 0, padding), attention_mask=ids >= 0).last_hidden_state
        states.append(hidden.flatten(0, 1))
        offsets |= {window: total + width * rank for rank, window in enumerate(group)}
        total += ids.numel()
    index = torch.tensor([offsets[window] + position for window, position in places], dtype=torch.long, device=device)
    return torch.cat(states).index_select(0, index)


def _similar_lengths(windows: list[list[int]], most_pieces: int) -> Iterator[list[int]]:
    """Groups of window indices, longest first, that waste little on padding and fit in a bounded memory."""
    group: list[int] = []
    pieces = 0
    for index in sorted(range(len(windows)), key=lambda index: -len(windows[index])):
        pieces += len(windows[index])
        padded = (len(group) + 1) * len(windows[group[0]]) if group else 0
        if padded > min(most_pieces, pieces * (1 + _MAX_PADDING) + _PIECES_A_CALL_COSTS):
            yield group
            group, pieces = [], len(windows[index])
        group.append(index)
    yield group
