"""sBIO: a span's first word carries its label, later words one shared `I`, other words `O`.

Tags are integers: `OUTSIDE`, `INSIDE`, then one per label from `FIRST_LABEL` on.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

MISSING = -1
OUTSIDE = 0
INSIDE = 1
FIRST_LABEL = 2


@dataclass(frozen=True)
class Analysis:
    """A legal tag sequence, with the score of every tag at every word."""

    tags: Ints  # (words,)
    scores: Floats  # (words, tags), log-probabilities

    @property
    def score(self) -> float:
        """The log-probability of the whole sequence."""
        return float(self.scores[np.arange(len(self.tags)), self.tags].sum())


def find_spans(tags: list[int]) -> list[list[int]]:
    """The start and the exclusive end of each span."""
    spans: list[list[int]] = []
    for word, tag in enumerate(tags):
        if tag >= FIRST_LABEL:
            spans.append([word, word + 1])
        elif tag == INSIDE and spans and spans[-1][1] == word:
            spans[-1][1] += 1
    return spans


def spread_labels(tags: Ints) -> Ints:
    """Each word's tag, with its span's label in place of `I`."""
    labels = np.where(tags == INSIDE, MISSING, tags)
    for start, end in find_spans(tags.tolist()):
        labels[start:end] = tags[start]
    return labels


def cut(tags: Ints, start: int, end: int) -> Ints:
    """A legal slice: a span that began before `start` is opened again with its label."""
    part = tags[start:end].copy()
    while tags[start] == INSIDE and start > 0:
        start -= 1
    part[0] = tags[start]
    return part
