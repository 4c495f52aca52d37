"""The word tokenizer that both model families build on."""

import json
from array import array
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from functools import cache, reduce
from itertools import chain
from operator import or_
from pathlib import Path
from struct import Struct
from typing import Any

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizer
from transformers.tokenization_utils_base import PaddingStrategy, TruncationStrategy

from .chinese import ChineseWords
from .marking import marked_spans, word_marks
from .memo import Memo
from .text import MAX_CHARACTERS, clean, join_words, split_chunk, tight_sides, word_key, word_spans
from .token_ids import (
    BOS,
    CAPITAL,
    EOS,
    FIRST_MARK,
    FORM_BYTES,
    GLUED,
    KEY_BYTES,
    MARK_OFFSETS,
    PAD,
    RESERVED_WORDS,
    SPECIAL_TOKENS,
    SPELLING_TOKENS,
    UNKNOWN,
    UPPER,
    Mark,
)

Columns = dict[str, MutableSequence[Any]]  # one text's inputs, each as long as its `input_ids`
_UNSUPPORTED = ("text_pair", "is_split_into_words", "return_overflowing_tokens")
_SENTENCE_BREAKS = ".,!?;:…"
_ID = Struct("i")
_WIDEST = 40  # more than any headline


class CopyingTokenizer(PreTrainedTokenizer):
    """Cleans a text and turns each word into a run of ids (see `token_ids`), so no word is ever lost.

    Args:
        vocab_file: a saved vocabulary.
        words: or the vocabulary itself, starting with `RESERVED_WORDS`, each word in its usual spelling.
        languages: what the model reads, out of `en`, `zh` and `other`. Chinese is split into characters.
        chinese_file, chinese: a saved `ChineseWords`, or one itself.
    """

    vocab_files_names = {"vocab_file": "vocab.json", "chinese_file": "chinese.json"}
    model_input_names = ["input_ids", "attention_mask"]
    _auto_class = "AutoTokenizer"  # so that saving copies the code too

    def __init__(
        self,
        vocab_file: str | None = None,
        words: Sequence[str] | None = None,
        languages: Sequence[str] | None = None,
        chinese_file: str | None = None,
        chinese: ChineseWords | None = None,
        has_chinese_file: bool = False,
        **kwargs: Any,
    ) -> None:
        if vocab_file is None and words is None and "name_or_path" in kwargs:
            raise OSError(f"{kwargs['name_or_path']} has no vocab.json")
        if vocab_file and languages is None:
            raise ValueError(f"{vocab_file} has no tokenizer_config.json beside it")
        if has_chinese_file and not chinese_file:
            raise ValueError(f"{vocab_file} has no chinese.json beside it")
        self.chinese = ChineseWords.load(chinese_file) if has_chinese_file and chinese_file else chinese
        languages = ["en"] if languages is None else languages
        self.words = json.loads(Path(vocab_file).read_bytes()) if vocab_file else list(words or RESERVED_WORDS)
        self.first_spelling_id = len(self.words)
        self.by_character = "zh" in languages
        self.languages = list(languages)
        self._tokens = [*self.words, *SPELLING_TOKENS]
        self._token_ids = {token: index for index, token in enumerate(self._tokens)}
        self.key_ids = {word_key(word): index for index, word in enumerate(self.words) if index > EOS}
        self._words, self._chunks = Memo(self._spell), Memo(self._chunk_ids)
        special = {"pad_token": PAD, "bos_token": BOS, "unk_token": UNKNOWN, "eos_token": EOS}
        defaults = {name: SPECIAL_TOKENS[index] for name, index in special.items()}
        fixed = {"languages": self.languages, "split_special_tokens": True, "special_tokens_pattern": "eos"}
        super().__init__(**defaults | kwargs | fixed, has_chinese_file=self.chinese is not None)

    def key_of(self, word: str) -> str:
        """What a word's spellings share, traditional and simplified ones included."""
        return word_key(self.simplified(word))

    def simplified(self, text: str) -> str:
        return self.chinese.simplified(text) if self.chinese else text

    def unknown_id(self, key: str) -> int:
        return UNKNOWN

    def _spell(self, word: str) -> tuple[tuple[int, ...], bool, bool]:
        """A word's ids, and whether its spacing goes without saying before it and after it."""
        key, first = self.key_of(word), self.first_spelling_id
        if key in self.key_ids:
            ids, usual = [self.key_ids[key]], self.words[self.key_ids[key]]
        else:
            ids, usual = [self.unknown_id(key), *(first + KEY_BYTES + byte for byte in key.encode())], key
        if word != usual:
            # CAPITAL is for a capital that may only have opened a sentence, unlike that of `A7`.
            may_open = not self.by_character and (word.isalpha() or not any(map(str.isdigit, word)))
            mark = CAPITAL if may_open and word == _capitalized(usual) else UPPER if word == usual.upper() else None
            ids += [first + mark] if mark else [first + FORM_BYTES + byte for byte in word.encode()]
        ids += [first + MARK_OFFSETS[mark] for mark in word_marks(key, is_known=ids[0] > EOS)]
        before, after = tight_sides(word, self.by_character)
        # English that runs on after a full stop or a comma gets its space back.
        return tuple(ids), before, after or (not word.strip(_SENTENCE_BREAKS) and not self.by_character)

    def _runs(self, words: Iterable[str]) -> Iterator[tuple[int, ...]]:
        """The ids of each word of one chunk."""
        after_tight = True
        for ids, before, after in map(self._words.__getitem__, words):
            yield ids if after_tight or before else (*ids, self.first_spelling_id + GLUED)
            after_tight = after

    def _chunk_ids(self, chunk: str) -> bytes:
        """Packed, since joining bytes is several times faster than joining lists."""
        if chunk.isascii():  # most new chunks are a plain word, or one with a mark after it
            if chunk.isalpha():
                known = not word_marks(chunk.lower(), is_known=True) and self._token_ids.get(chunk)
                return _ID.pack(known) if known else array("i", self._spell(chunk)[0]).tobytes()
            if chunk[-1] in ".,!?" and chunk[:-1].isalpha():
                return self._chunks[chunk[:-1]] + self._chunks[chunk[-1]]
        return array("i", chain.from_iterable(self._runs(split_chunk(chunk, self.by_character)))).tobytes()

    def _ids_without_spans(self, text: str) -> MutableSequence[int]:
        """Of a clean text, straight from the cache of chunks, and so without the marks of `marked_spans`."""
        return array("i", b"".join(map(self._chunks.__getitem__, text.split())))

    def _columns(self, text: str) -> Columns:
        text = clean(text)
        spans = marked_spans(text, self.chinese)
        if not (spans or self.by_character):
            return {"input_ids": self._ids_without_spans(text)}
        ids = array("i")
        for _, _, run, marks in self._marked_words(text, spans):
            ids.extend(run + marks)
        return {"input_ids": ids}

    def _marked_words(
        self, text: str, spans: Iterable[tuple[int, int, Mark]]
    ) -> Iterator[tuple[str, int, tuple[int, ...], tuple[int, ...]]]:
        """Each word of a clean text, with its offset, its run of ids, and the ids of the marks on its characters."""
        marks = [0] * len(text)
        for start, end, mark in spans:
            marks[start:end] = map(int(mark).__or__, marks[start:end])
        end = 0
        for chunk in text.split():
            end, words = text.index(chunk, end), split_chunk(chunk, self.by_character)
            for word, run in zip(words, self._runs(words), strict=True):
                start, end = end, end + len(word)
                if len(word) == 1:
                    yield word, start, run, _mark_ids(self.first_spelling_id, marks[start], 0)
                else:  # in Chinese its letters all count, and so does a space beside it
                    wider = min(len(word), _WIDEST) * self.by_character
                    yield word, start, run, _mark_ids(self.first_spelling_id, reduce(or_, marks[start:end]), wider)

    def _encode_text(self, text: str, add_end: bool, max_length: int | None, offsets: bool) -> Columns:
        if not isinstance(text, str):
            raise ValueError(f"a text must be a string, not {type(text).__name__}")
        if len(text) > MAX_CHARACTERS:
            if max_length is None:
                raise ValueError(f"a text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
            text = text[:MAX_CHARACTERS]
        columns = self._columns(text)
        ids = columns["input_ids"]
        if offsets:
            spans, span = word_spans(text, self.by_character), (0, 0)
            columns["offset_mapping"] = [span := next(spans) if id_ < self.first_spelling_id else span for id_ in ids]
        if max_length is not None and len(ids) + add_end > max_length:
            columns = _cut(columns, self._whole_words(ids, max(0, max_length - add_end)))
        return _ended(columns) if add_end else columns

    def encode_words(self, text: str, max_words: int) -> Columns:
        """The inputs for a text's first words. `max_length` counts ids, of which a word may have several."""
        columns = self._columns(text)
        if len(columns["input_ids"]) > max_words:
            starts = np.flatnonzero(np.array(columns["input_ids"]) < self.first_spelling_id)
            columns = _cut(columns, slice(starts[max_words] if len(starts) > max_words else None))
        return _ended(columns)

    def word_ids(self, text: str) -> list[int]:
        """One vocabulary id for each word, and the end token."""
        ids = self._ids_without_spans(clean(text))
        return [id_ for id_ in ids if id_ < self.first_spelling_id] + [EOS]

    def _whole_words(self, ids: Sequence[int], room: int) -> slice:
        """The most ids that fit the room without cutting a word's spelling."""
        from_left = self.truncation_side == "left"
        cut = len(ids) - room if from_left else room
        while 0 < cut < len(ids) and ids[cut] >= self.first_spelling_id:
            cut += 1 if from_left else -1
        return slice(cut, None) if from_left else slice(cut)

    def _encode_plus(
        self,
        text: str | Sequence[str],
        add_special_tokens: bool = True,
        padding_strategy: PaddingStrategy = PaddingStrategy.DO_NOT_PAD,
        truncation_strategy: TruncationStrategy = TruncationStrategy.DO_NOT_TRUNCATE,
        max_length: int | None = None,
        return_tensors: str | None = None,
        **options: Any,
    ) -> BatchEncoding:
        if unsupported := [name for name in _UNSUPPORTED if options.get(name)]:
            raise ValueError(f"{type(self).__name__} does not support {unsupported[0]}")
        limit = None if truncation_strategy == TruncationStrategy.DO_NOT_TRUNCATE else max_length
        offsets = options.get("return_offsets_mapping", False)
        texts = [text] if isinstance(text, str) else text
        rows = [self._encode_text(one, add_special_tokens, limit, offsets) for one in texts]
        columns: dict[str, Any] = {name: [row[name] for row in rows] for name in (rows[0] if rows else ["input_ids"])}
        lengths = np.array([len(ids) for ids in columns["input_ids"]], dtype=np.int64)

        width = int(lengths.max(initial=0))
        if padding_strategy == PaddingStrategy.MAX_LENGTH:
            width = max(width, max_length or 0)
        if padding_strategy != PaddingStrategy.DO_NOT_PAD:
            width += -width % (options.get("pad_to_multiple_of") or 1)
            mask = np.arange(width) < lengths[:, None]
            mask = mask[:, ::-1] if (options.get("padding_side") or self.padding_side) == "left" else mask
            columns = {name: _padded(values, mask, _blank(name)) for name, values in columns.items()}
            columns["attention_mask"] = mask.astype(np.int64)
        else:
            columns = {name: list(map(list, values)) for name, values in columns.items()}
            columns["attention_mask"] = [[1] * length for length in lengths]
        if options.get("return_attention_mask") is False:
            del columns["attention_mask"]
        if options.get("return_special_tokens_mask"):
            columns["special_tokens_mask"] = [[int(id_ in (PAD, EOS)) for id_ in ids] for ids in columns["input_ids"]]
        if options.get("return_length"):
            columns["length"] = lengths

        if return_tensors is None:
            columns = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in columns.items()}
            if isinstance(text, str):
                columns = {name: values[0] for name, values in columns.items()}
        return BatchEncoding(columns, tensor_type=return_tensors)

    def batch_decode(self, sequences: Any, skip_special_tokens: bool = False, *args: Any, **kwargs: Any) -> list[str]:
        if getattr(sequences, "ndim", None) == 2:  # transformers would check the type of every id, twice
            return [self._decode(row, skip_special_tokens) for row in sequences.tolist()]
        return super().batch_decode(sequences, skip_special_tokens, *args, **kwargs)

    def _decode(self, token_ids: int | list[int], skip_special_tokens: bool = False, **kwargs: Any) -> str:
        runs: list[list[int]] = []
        ids, first_spelling_id = [token_ids] if isinstance(token_ids, int) else token_ids, self.first_spelling_id
        for id_ in filter(None, ids) if skip_special_tokens else ids:  # most of a batch is padding
            if id_ >= first_spelling_id:
                if runs:
                    runs[-1].append(id_ - first_spelling_id)
            elif id_ >= 0:  # labels are padded with -100
                runs.append([id_])
        words = [self._read(run) for run in runs if not (skip_special_tokens and run[0] <= EOS and len(run) == 1)]
        return join_words(words, self.by_character)

    def _read(self, run: list[int]) -> tuple[str, bool]:
        """A word from its vocabulary id and its spelling offsets, and whether it is glued to the word before."""
        word, spelling = self.words[run[0]], run[1:]
        if not spelling:
            return word, False
        key = bytes(offset - KEY_BYTES for offset in spelling if offset < FORM_BYTES)
        form = bytes(offset - FORM_BYTES for offset in spelling if FORM_BYTES <= offset < FIRST_MARK)
        word = (form or key).decode(errors="replace") or word
        if UPPER in spelling:
            word = word.upper()
        elif CAPITAL in spelling:
            word = _capitalized(word)
        return word, GLUED in spelling

    @property
    def vocab_size(self) -> int:
        return len(self._tokens)

    def get_vocab(self) -> dict[str, int]:
        return dict(self._token_ids)

    def _add_tokens(self, new_tokens: list[Any], special_tokens: bool = False) -> int:
        if any(str(token) not in SPECIAL_TOKENS for token in new_tokens or []):
            raise ValueError("unknown words are copied, so none needs adding; `nutgraf train --from` learns new ones")
        return super()._add_tokens(new_tokens, special_tokens)

    def _tokenize(self, text: str, **kwargs: Any) -> list[str]:
        return [self._tokens[id_] for id_ in self._columns(text)["input_ids"]]

    def _convert_token_to_id(self, token: str) -> int:
        return self._token_ids.get(token, self.key_ids.get(token, UNKNOWN))

    def _convert_id_to_token(self, index: int) -> str:
        return self._tokens[index]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return self._decode(self.convert_tokens_to_ids(tokens))

    def _file_contents(self) -> dict[str, str]:
        """What to save under each key of `vocab_files_names`."""
        contents = {"vocab_file": json.dumps(self.words, ensure_ascii=False, indent=0) + "\n"}
        return contents | {"chinese_file": self.chinese.to_json()} if self.chinese else contents

    def is_saved_in(self, folder: Path) -> bool:
        contents = {folder / self.vocab_files_names[key]: text for key, text in self._file_contents().items()}
        is_same = all(path.exists() and path.read_text(encoding="utf-8") == text for path, text in contents.items())
        return is_same and (folder / "tokenizer_config.json").exists()

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **kwargs: Any) -> Any:
        """A new repository is private unless `private=False`."""
        return super().push_to_hub(repo_id, private=private is not False, **kwargs)

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str, ...]:
        prefix, paths = f"{filename_prefix}-" if filename_prefix else "", []
        for key, content in self._file_contents().items():
            paths.append(Path(save_directory, prefix + self.vocab_files_names[key]))
            paths[-1].write_text(content, encoding="utf-8")
        return tuple(map(str, paths))


@cache
def _mark_ids(first_spelling_id: int, marks: int, wider: int) -> tuple[int, ...]:
    return tuple(first_spelling_id + MARK_OFFSETS[mark] for mark in [*Mark(marks), *[Mark.WIDE] * wider])


def _capitalized(word: str) -> str:
    return word[:1].upper() + word[1:]


def _blank(column: str) -> int | tuple[int, int]:
    return (0, 0) if column == "offset_mapping" else PAD


def _cut(columns: Columns, kept: slice) -> Columns:
    return {name: values[kept] for name, values in columns.items()}


def _ended(columns: Columns) -> Columns:
    for name, values in columns.items():
        values.append(EOS if name == "input_ids" else _blank(name))
    return columns


def _padded(rows: list[Any], mask: np.ndarray, blank: int | tuple[int, int]) -> np.ndarray:
    padded = np.zeros(mask.shape + np.shape(blank), dtype=np.int64)
    if mask.any():
        padded[mask] = np.concatenate([row for row in rows if row])
    return padded
