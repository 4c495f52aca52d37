"""What a digest may quote of a text: nothing personal, and no boilerplate."""

import re

from ..models.boilerplate import boilerplate_spans
from ..models.marking import without_spans
from ..models.personal import personal_spans
from ..models.text import clean

GAP = "[…]"  # where words were left out
_HIDDEN = "\0"  # which no clean text holds
_HIDDEN_RUN = re.compile(f"{_HIDDEN}(?: *{_HIDDEN})*")


def quotable(text: str) -> str:
    """The text without its boilerplate, and with a `GAP` for each personal detail.

    Pass a whole text: half a number no longer looks personal, and only a signature may show whose name a word is.
    """
    text = clean(text)
    personal, boilerplate = personal_spans(text), boilerplate_spans(text)
    if not boilerplate and _is_all_boilerplate(text):
        return ""
    if not (personal or boilerplate):
        return text
    characters = list(text)
    for start, end in personal:
        characters[start:end] = _HIDDEN * (end - start)
    for start, end in boilerplate:
        characters[start:end] = "\n" * (end - start)  # so that the sentences around it stay apart
    kept = "".join(characters).strip()
    return _HIDDEN_RUN.sub(GAP, kept) if any(map(str.isalpha, kept)) else ""


def _is_all_boilerplate(text: str) -> bool:
    """`boilerplate_spans` spares a text that holds nothing else, so this lends it a word, before and then after."""
    lent = (f"word\n{text}", f"{text}\nword")
    return any(without_spans(one, boilerplate_spans(one)).strip() == "word" for one in lent)
