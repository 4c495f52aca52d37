"""The words of Chinese, which is written without spaces and in two scripts."""

import json
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from tokenizers.models import Unigram


class ChineseWords:
    """A dictionary that travels with a checkpoint, so that its model can keep words whole without jieba.

    Args:
        costs: the negative log-frequency of each word and character.
        scripts: two strings of equal length: traditional characters, and the simplified form of each.
    """

    def __init__(self, costs: dict[str, int], scripts: list[str]) -> None:
        self.costs, self.scripts = costs, scripts
        self._to_simplified = str.maketrans(scripts[0], scripts[1])
        # The likeliest split under a unigram model is what jieba finds too.
        scores = [(word, -float(cost)) for word, cost in costs.items()]
        self._splitter = Tokenizer(Unigram([("<unk>", 0.0), *scores], unk_id=0))

    def simplified(self, text: str) -> str:
        return text.translate(self._to_simplified)

    def spans(self, simplified: str) -> list[tuple[int, int]]:
        """Where each of the dictionary's words starts and ends."""
        encoding = self._splitter.encode(simplified)
        return [span for span, id_ in zip(encoding.offsets, encoding.ids, strict=True) if id_]

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "ChineseWords":
        saved = json.loads(Path(path).read_bytes())
        costs = {word: int(cost) for cost, words in saved["words_by_cost"].items() for word in words.split()}
        return cls(costs, saved["scripts"])

    def to_json(self) -> str:
        by_cost: dict[int, list[str]] = {}
        for word, cost in sorted(self.costs.items()):
            by_cost.setdefault(cost, []).append(word)
        words = {cost: " ".join(by_cost[cost]) for cost in sorted(by_cost)}
        return json.dumps({"scripts": self.scripts, "words_by_cost": words}, ensure_ascii=False, indent=0) + "\n"


@cache
def segmenter() -> Any:
    """jieba, for the topic model. It is our own instance, which a program's changes to its dictionary cannot reach."""
    tokenizer = import_module("jieba").Tokenizer()
    # `initialize` would log to standard error, and trust a cache file in the shared temporary folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
