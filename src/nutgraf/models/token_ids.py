"""The layout of token ids, which tokenizers and models share.

    special | sentence ends, other generated words | words that are only read or copied | spelling ids

A word is a run of ids: its vocabulary id, then any spelling ids. An unknown word starts with the unknown id of its
type. The spelling ids carry all that decoding needs, so a tokenizer keeps no state between calls.
"""

from .text import SENTENCE_ENDS

SPECIAL_TOKENS = ("<pad>", "<s>", "<unk>", "<unk:aspect>", "<unk:opinion>", "</s>")
PAD, BOS = 0, 1
UNKNOWN = 2  # plus the word's type
EOS = 5  # the first id that a model can generate
RESERVED_WORDS = SPECIAL_TOKENS + SENTENCE_ENDS

# Counted from the first spelling id.
KEY_BYTES = 0  # the UTF-8 of an unknown word's key
FORM_BYTES = 256  # the UTF-8 of a spelling such as `WiFi`, which neither mark below gives
CAPITAL, UPPER = 512, 513
GLUED = 514  # no space before this word
FILLER = 515  # means nothing; makes room for inputs that are aligned with the ids
SPELLING_TOKENS = (
    *(f"<key:{byte:02X}>" for byte in range(256)),
    *(f"<form:{byte:02X}>" for byte in range(256)),
    *("<capital>", "<upper>", "<glued>", "<filler>"),
)
