"""The layout of token ids, which tokenizers and models share.

    special | sentence ends, other generated words | words that are only read or copied | spelling ids

A word is a run of ids: its vocabulary id, then any spelling ids. An unknown word starts with the unknown id of its
type. The spelling ids carry all that decoding needs, so a tokenizer keeps no state between calls. They also carry the
word's marks, so that the guarantees hold for any caller who passes `input_ids`.
"""

from enum import IntFlag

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


class Mark(IntFlag):
    """What the tokenizer found out about a word from the text around it."""

    JOINED = 1  # continues the Chinese word of the character before it
    BREAK = 2  # after a line break, or after a space in Chinese
    PERSONAL = 4
    BOILERPLATE = 8
    NEGATOR = 16
    SYMBOL = 32  # an unknown word without letters or digits, such as an emoji
    SWEEPING = 64  # makes a negation reach its whole clause, as in "nobody" and "don't think"
    WIDE = 128  # once for each further character that a word takes up in a Chinese headline


# UTF-8 never uses the bytes from F8 on, so their ids are free to be marks.
FIRST_MARK = FORM_BYTES + 0xF8
MARK_OFFSETS = {mark: FIRST_MARK + index for index, mark in enumerate(Mark)}
