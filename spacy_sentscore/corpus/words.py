"""Which tokens of a Doc a model reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_PUNCT, IS_SPACE, ORTH, SENT_START
from spacy.tokens import Doc

from ..tagging.sbio import Ints

SENTENCE_ENDS = frozenset(".!?…。！？؟।")


@dataclass(frozen=True)
class Words:
    """The words of a batch of Docs, in one array. A run is read alone and no entity leaves it."""

    orths: NDArray[np.uint64]  # (words,)
    tokens: Ints  # (words,), each word's place among all tokens of the batch
    token_bounds: list[int]  # where each Doc starts among the tokens, and then the end
    bounds: list[int]  # where each run starts among the words, and then the end
    owners: Sequence[int]  # each run's Doc; every Doc has one at least, though it may be empty

    @property
    def lengths(self) -> list[int]:
        return [end - start for start, end in pairwise(self.bounds)]


def find_words(docs: Sequence[Doc], marks: Iterable[str]) -> Words:
    """Every token but whitespace, and punctuation that is not among the known `marks`.

    A model that was trained without question marks could only be confused by one. A new run starts
    after an unread end of a sentence or a blank line, and at a sentence start set earlier.
    """
    arrays = [doc.to_array([ORTH, IS_SPACE, IS_PUNCT, SENT_START]) for doc in docs]
    array: np.ndarray = np.concatenate(arrays or [np.zeros((0, 4), np.uint64)])
    token_bounds = [0, *accumulate(map(len, arrays))]
    # The usual case: nothing is set but the sentence start of each Doc's first token.
    if np.count_nonzero(array[:, 1:]) == len(docs) and all(
        len(own) and own[0, 3] for own in arrays
    ):
        return Words(
            array[:, 0], np.arange(len(array)), token_bounds, token_bounds, range(len(docs))
        )
    orths, skipped, is_punct, sent_start = array.T
    strings = docs[0].vocab.strings
    known, places = {strings[mark] for mark in marks}, is_punct.nonzero()
    skipped[places] = [orth not in known for orth in orths[places].tolist()]
    tokens, places = (skipped == 0).nonzero()[0], skipped.nonzero()
    starts = sent_start == 1
    starts[places] |= np.array([_parts(strings[orth]) for orth in orths[places].tolist()], bool)
    cuts = np.append(token_bounds[:-1], starts.nonzero()[0])
    owners = np.searchsorted(token_bounds, cuts[len(docs) :], side="right") - 1
    runs = sorted(
        {
            *zip(
                [*range(len(docs)), *owners.tolist()],
                tokens.searchsorted(cuts).tolist(),
                strict=True,
            )
        }
    )
    bounds = [*(start for _, start in runs), len(tokens)]
    return Words(orths[tokens], tokens, token_bounds, bounds, [owner for owner, _ in runs])


def _parts(text: str) -> bool:
    return text.count("\n") > 1 or SENTENCE_ENDS.issuperset(text)


def add_marks(marks: Iterable[str], docs: Iterable[Doc]) -> list[str]:
    """`marks` and the punctuation in `docs`."""
    found = (doc[int(i)].text for doc in docs for i in doc.to_array(IS_PUNCT).nonzero()[0])
    return sorted({*marks, *found})


def wording(doc: Doc) -> str:
    """What makes two texts the same, whatever their case, tokens and spacing."""
    return "".join(doc.text.lower().split())
