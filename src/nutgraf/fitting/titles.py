"""Takes out of a training title what a model could only guess."""

import re

from ..data.pairs import Pair

_PLACE_CODE = re.compile(r"(?<![A-Za-z])[A-Z]\d*[省市县区镇]")


def without_guessed_codes(pair: Pair) -> Pair:
    """Anonymised complaints have titles such as `A市` that name a place which their text does not."""
    summary = _PLACE_CODE.sub(lambda code: code[0] if code[0] in pair.text else "", pair.summary)
    return Pair(pair.text, summary if summary.strip() else pair.summary)
