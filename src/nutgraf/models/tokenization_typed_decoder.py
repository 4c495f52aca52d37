"""The typed decoder's tokenizer."""

from typing import Any

from .lexicon import Lexicon
from .token_ids import UNKNOWN
from .tokenization_copying import CopyingTokenizer


class TypedDecoderTokenizer(CopyingTokenizer):
    """A word tokenizer that gives a word outside the vocabulary its type from the whole lexicon."""

    vocab_files_names = {**CopyingTokenizer.vocab_files_names, "lexicon_file": "lexicon.json"}

    def __init__(self, lexicon_file: str | None = None, lexicon: Lexicon | None = None, **kwargs: Any) -> None:
        if lexicon_file is None and kwargs.get("vocab_file"):
            raise OSError(f"{kwargs['vocab_file']} has no lexicon.json beside it")
        self.lexicon = Lexicon.load(lexicon_file) if lexicon_file else lexicon or Lexicon()
        super().__init__(**kwargs)

    def unknown_id(self, key: str) -> int:
        return UNKNOWN + self.lexicon.type_of(key)

    def _file_contents(self) -> dict[str, str]:
        return super()._file_contents() | {"lexicon_file": self.lexicon.to_json()}
