"""The topic graph's tokenizer."""

import json
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from .chinese import segmenter
from .marking import marked_spans
from .memo import Memo
from .text import clean, split_chunk, word_key
from .token_ids import FILLER
from .tokenization_copying import Columns, CopyingTokenizer

EXTRA_INPUTS = ("piece_ids", "topic_word_ids", "topic_word_starts")
_MAX_WORD_PIECES = 8


def topic_words_of(chunk: str, by_character: bool) -> list[str]:
    """The words that LDA reads in a chunk of clean text: jieba's for Chinese. Together they are the whole chunk."""
    if not by_character:
        return split_chunk(chunk, by_character)
    # jieba is quadratic in a run of characters that it has no word for.
    return [word for start in range(0, len(chunk), 1000) for word in segmenter().cut(chunk[start : start + 1000])]


class TopicGraphTokenizer(CopyingTokenizer):
    """A word tokenizer that also gives the encoder's and LDA's view of each word, aligned with `input_ids`.

    - `piece_ids`: the encoder's ids for the word, from its first id on, and 0 after them.
    - `topic_word_ids`: at a word's first id, the LDA word that covers it, or 0.
    - `topic_word_starts`: 1 where that LDA word begins, so that one of several characters is counted once.

    Summaries are spelt from `input_ids`, so they keep what the encoder's own tokenizer would turn into [UNK].
    """

    vocab_files_names = {
        **CopyingTokenizer.vocab_files_names,
        "pieces_file": "pieces.json",
        "topic_words_file": "topic_words.json",
    }
    model_input_names = [*CopyingTokenizer.model_input_names, *EXTRA_INPUTS]

    def __init__(
        self,
        pieces_file: str | None = None,
        topic_words_file: str | None = None,
        pieces: Tokenizer | None = None,
        topic_words: Sequence[str] = (),
        unknown_piece_id: int = 100,
        **kwargs: Any,
    ) -> None:
        if pieces is None and not (pieces_file and topic_words_file):
            raise OSError("a topic graph's tokenizer needs pieces.json and topic_words.json")
        self.pieces = Tokenizer.from_file(str(pieces_file)) if pieces is None else pieces
        self.pieces.no_padding()
        self.pieces.no_truncation()
        self.topic_words = json.loads(Path(topic_words_file).read_bytes()) if topic_words_file else list(topic_words)
        self.unknown_piece_id = unknown_piece_id
        self._topic_ids = {word: index for index, word in enumerate(self.topic_words, 1)}
        self._word_pieces = Memo(self.pieces_of)
        super().__init__(unknown_piece_id=unknown_piece_id, **kwargs)

    def pieces_of(self, word: str) -> list[int]:
        """bert-base-chinese keeps case but knows only lower case, so `WiFi` is tried as `wifi` too."""
        for form in (self.simplified(word), self.key_of(word)):
            ids = self.pieces.encode(" " + form[:100], add_special_tokens=False).ids[:_MAX_WORD_PIECES]
            if self.unknown_piece_id not in ids:
                break
        return ids or [self.unknown_piece_id]

    def _columns(self, text: str) -> Columns:
        text, filler = clean(text), self.first_spelling_id + FILLER
        topics = self._topics_by_character(self.simplified(text))
        rows: list[tuple[int, int, int, int]] = []
        for word, offset, run, marks in self._marked_words(text, marked_spans(text, self.chinese)):
            pieces = self._word_pieces[word]
            ids = [*run, *[filler] * (len(pieces) - len(run)), *marks]
            rows.append((ids[0], pieces[0], *topics[offset]))
            rows += [(id_, piece, 0, 0) for id_, piece in zip_longest(ids[1:], pieces[1:], fillvalue=0)]
        return {name: [row[index] for row in rows] for index, name in enumerate(("input_ids", *EXTRA_INPUTS))}

    def _topics_by_character(self, text: str) -> list[tuple[int, int]]:
        topics, end = [(0, 0)] * len(text), 0
        for chunk in text.split() if self.topic_words else ():
            end = text.index(chunk, end)
            for word in topic_words_of(chunk, self.by_character):
                id_, start, end = self._topic_ids.get(word_key(word), 0), end, end + len(word)
                topics[start:end] = [(id_, int(id_ > 0))] + [(id_, 0)] * (len(word) - 1)
        return topics

    def _pad(self, encoded_inputs: Any, *args: Any, padding_side: str | None = None, **kwargs: Any) -> Any:
        padded = super()._pad(encoded_inputs, *args, padding_side=padding_side, **kwargs)
        for name in padded.keys() & EXTRA_INPUTS:
            blanks = [0] * (len(padded["input_ids"]) - len(padded[name]))
            on_left = (padding_side or self.padding_side) == "left"
            padded[name] = blanks + padded[name] if on_left else padded[name] + blanks
        return padded

    def _file_contents(self) -> dict[str, str]:
        topic_words = json.dumps(self.topic_words, ensure_ascii=False, indent=0) + "\n"
        return super()._file_contents() | {"pieces_file": self.pieces.to_str(), "topic_words_file": topic_words}
