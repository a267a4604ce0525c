"""Which tokens of a Doc a model reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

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
    token_bounds: list[int]  # where each Doc starts among the tokens, and then the end
    bounds: list[int]  # the same among the words

    @property
    def lengths(self) -> list[int]:
        return [end - start for start, end in pairwise(self.bounds)]


def find_words(docs: Sequence[Doc], marks: Iterable[str]) -> Words:
    """Every token but whitespace, and punctuation that is not among the known `marks`.

    A model that was trained without question marks could only be confused by one.
    """
    arrays = [doc.to_array([ORTH, IS_SPACE, IS_PUNCT]) for doc in docs]
    array = np.concatenate(arrays or [np.zeros((0, 3), np.uint64)])
    token_bounds = [0, *accumulate(map(len, arrays))]
    if not np.count_nonzero(array[:, 1:]):
        return Words(array[:, 0], np.arange(len(array)), token_bounds, token_bounds)
    orths, skipped, is_punct = array.T
    known, places = {docs[0].vocab.strings[mark] for mark in marks}, is_punct.nonzero()
    skipped[places] = [orth not in known for orth in orths[places].tolist()]
    tokens = (skipped == 0).nonzero()[0]
    return Words(orths[tokens], tokens, token_bounds, tokens.searchsorted(token_bounds).tolist())


def add_marks(marks: Iterable[str], docs: Iterable[Doc]) -> list[str]:
    """`marks` and the punctuation in `docs`."""
    found = (doc[i].text for doc in docs for i in doc.to_array(IS_PUNCT).nonzero()[0])
    return sorted({*marks, *found})
