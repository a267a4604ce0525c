"""Which tokens of a Doc a model reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_PUNCT, IS_SPACE, ORTH
from spacy.tokens import Doc

from ..tagging.sbio import Ints


@dataclass(frozen=True)
class Words:
    """The words of a batch of Docs, in one run."""

    orths: NDArray[np.uint64]  # (words,)
    tokens: Ints  # (words,), each word's place among all tokens of the batch
    token_bounds: Ints  # (docs + 1,), where each Doc starts among the tokens
    bounds: Ints  # (docs + 1,), where each Doc starts among the words

    @property
    def lengths(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @cached_property
    def first(self) -> NDArray[np.bool_]:
        """Whether each word is the first of its Doc."""
        first = np.zeros(len(self.orths) + 1, dtype=bool)
        first[self.bounds] = True
        return first[:-1]


def find_words(docs: Sequence[Doc], marks: Iterable[str]) -> Words:
    """Every token but whitespace, and punctuation that is not among the known `marks`.

    A model that was trained without question marks could only be confused by one.
    """
    arrays = [doc.to_array([ORTH, IS_SPACE, IS_PUNCT]) for doc in docs]
    orths, is_space, is_punct = np.concatenate(arrays or [np.zeros((0, 3), np.uint64)]).T
    skipped = is_space | is_punct
    if np.count_nonzero(is_punct):
        known = {docs[0].vocab.strings[mark] for mark in marks}
        places = np.flatnonzero(is_punct)
        skipped[places] = [orth not in known for orth in orths[places].tolist()]
    tokens = (skipped == 0).nonzero()[0]
    token_bounds = np.array([0, *accumulate(map(len, arrays))])
    return Words(orths[tokens], tokens, token_bounds, tokens.searchsorted(token_bounds))


def add_marks(marks: Iterable[str], docs: Iterable[Doc]) -> list[str]:
    """`marks` and the punctuation in `docs`."""
    return sorted({*marks, *(token.text for doc in docs for token in doc if token.is_punct)})
