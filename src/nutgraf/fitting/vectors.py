"""Word vectors from a GloVe or word2vec file."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from ..data.formats import FilePath
from ..models.text import word_key


def load_vectors(path: FilePath, words: Sequence[str]) -> tuple[Tensor, Tensor]:
    """The indices of the words that the file has, and their vectors. A binary file has `.bin` in its name."""
    from gensim.models import KeyedVectors  # a second to import, and rarely needed
    from gensim.utils import open as open_compressed

    path = Path(path).resolve(strict=True)
    try:
        with open_compressed(path, "rb") as file:
            first = file.readline().split()
        has_header = len(first) == 2 and all(map(bytes.isdigit, first))  # GloVe's files have none
        vectors = KeyedVectors.load_word2vec_format(
            path, binary=".bin" in path.suffixes, no_header=not has_header, unicode_errors="replace"
        )
    except (ValueError, EOFError, TypeError, NotImplementedError) as error:
        raise ValueError(f"{path} is not a GloVe or word2vec file: {error}") from None
    found = {i: form for i, word in enumerate(words) for form in (word_key(word), word) if form in vectors}
    if not found:
        raise ValueError(f"{path} has a vector for no word of the vocabulary")
    return torch.tensor(list(found)), torch.from_numpy(vectors[list(found.values())])


def project(vectors: Tensor, size: int) -> Tensor:
    """[words, any size] to [words, size], keeping the main directions and, when it widens, every angle."""
    directions = torch.linalg.svd(vectors, full_matrices=False).Vh[:size]  # [kept, any size]
    rotation = torch.linalg.qr(torch.randn(size, len(directions))).Q  # [size, kept]
    return vectors @ directions.T @ rotation.T
