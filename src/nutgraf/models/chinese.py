"""jieba, which only the topic model and the word types of Chinese need."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def segmenter() -> Any:
    """Our own instance, which a program's changes to jieba's dictionary cannot reach."""
    tokenizer = import_module("jieba").Tokenizer()
    # `initialize` would log to standard error, and trust a cache file in the shared temporary folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
