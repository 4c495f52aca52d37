"""Groups the Chinese complaints that are about the same incident."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from ..models.text import clean

_CHARACTERS, _HEADLINE_WEIGHT = 400, 3
_MIN_COSINE, _ROUNDS = 0.32, 5
_CLUES, _MAX_CLUE_ROWS = 12, 1_000  # a row is compared only with those that share one of its weightiest pairs
_RUN = re.compile(r"[\u3400-\u9fffA-Za-z0-9]{2,}")
_PLACE = re.compile(r"[\u3400-\u9fff0-9]{2}(?<![的该本我们个在条道马公])(?=小区|花园|[路街村苑园城])")


def find_incidents(texts: Sequence[str], headlines: Sequence[str]) -> list[list[int]]:
    """Groups of two or more rows, largest first. A group grows around its mean, so it cannot chain away."""
    openings = [clean(text).strip()[:_CHARACTERS] for text in texts]
    vectors = _tf_idf(
        [f"{headline} " * _HEADLINE_WEIGHT + text for headline, text in zip(headlines, openings, strict=True)]
    )
    index, is_free, incidents = _Index(vectors), np.ones(len(texts), bool), []
    for row in range(len(texts)):
        if not is_free[row]:
            continue
        is_free[row], members = False, [row]
        for _ in range(_ROUNDS):
            close = index.close_to(members, is_free)
            if not (same := [other for other in close if not _are_elsewhere(openings[row], openings[other])]):
                break
            is_free[same], members = False, members + same
        incidents += [sorted(members)] * (len(members) > 1)
    return sorted(incidents, key=len, reverse=True)


class _Index:
    def __init__(self, vectors: csr_array) -> None:
        self.vectors, self.by_pair = vectors, vectors.tocsc()
        self.is_shared = np.diff(self.by_pair.indptr) > 1
        self.dense = np.zeros(vectors.shape[1], np.float32)

    def close_to(self, members: list[int], is_free: np.ndarray) -> list[int]:
        """The free rows that are close to the members' mean."""
        own, starts = self.vectors[members], self.by_pair.indptr
        pairs, places = np.unique(own.indices, return_inverse=True)
        if not len(pairs):
            return []
        weights = np.bincount(places, own.data)
        clues = pairs[np.argsort(-weights * self.is_shared[pairs], kind="stable")[:_CLUES]]
        sharing = (self.by_pair.indices[starts[pair] : starts[pair + 1]] for pair in clues)
        others = np.unique(np.concatenate([rows[rows.searchsorted(members[0]) :][:_MAX_CLUE_ROWS] for rows in sharing]))
        others = others[is_free[others]]
        self.dense[pairs] = weights / np.linalg.norm(weights)
        cosines = self.vectors[others] @ self.dense
        self.dense[pairs] = 0
        return others[cosines >= _MIN_COSINE].tolist()


def _are_elsewhere(one: str, other: str) -> bool:
    """The same words about two estates or streets are two incidents."""
    places = [_PLACE.findall(text)[:1] for text in (one, other)]
    return all(places) and places[0][0] not in other and places[1][0] not in one


def _tf_idf(texts: Sequence[str]) -> csr_array:
    """[texts, pairs of characters], in rows of length 1."""
    ids: dict[str, int] = defaultdict(count().__next__)
    columns, ends = array("i"), [0]
    for text in texts:
        columns.extend(ids[run[at : at + 2]] for run in _RUN.findall(text) for at in range(len(run) - 1))
        ends.append(len(columns))
    matrix = csr_array((np.ones(len(columns), np.float32), columns, ends), (len(texts), max(1, len(ids))))
    matrix.sum_duplicates()
    in_texts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    matrix.data = (1 + np.log(matrix.data)) * np.log1p(len(texts) / in_texts[matrix.indices]).astype(np.float32)
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(1)), np.diff(matrix.indptr))
    return matrix
