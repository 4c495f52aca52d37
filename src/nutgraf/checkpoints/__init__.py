"""The bundled models."""

from pathlib import Path

BUNDLED = {"reviews-en": "en", "complaints-zh": "zh"}  # each one's language


def checkpoint(name: str = "reviews-en") -> str:
    """The folder of a bundled model, for `from_pretrained` or `pipeline`."""
    if name not in BUNDLED:
        raise ValueError(f"there is no bundled model {name!r}; there are: {', '.join(BUNDLED)}")
    return str(Path(__file__).parent / name)
