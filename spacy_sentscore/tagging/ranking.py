"""Ranking texts by what a person's look at them is worth, from a model's tag scores."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from math import log1p
from typing import Generic, TypeVar

import numpy as np

from .calibration import Calibration
from .decoding import find_leads
from .sbio import MISSING, Analysis, Ints

T = TypeVar("T")
# What is left of a word's worth each time a chosen text holds it.
REPEAT = 0.3
# Finite, so that a text with no tags has a priority that JSON can hold.
MAX_LEAD = 100.0


class Candidates(Generic[T]):
    """Raw texts to choose from. A word is worth its doubt times the log of its frequency.

    The frequency keeps out freak texts, on which a model is unsure but which teach it little.
    """

    def __init__(self, capacity: int, calibration: Calibration) -> None:
        self._capacity, self._calibration = capacity, calibration
        self._counts: Counter[str] = Counter()
        self._pool: list[tuple[float, int, tuple[str, ...], list[float], T]] = []
        self._held: set[tuple[str, ...]] = set()
        self._n_seen = 0

    def add(self, item: T, words: Sequence[str], best: Analysis) -> None:
        self._counts.update(words)
        self._n_seen += 1
        if (key := tuple(words)) not in self._held:
            doubts = [1 - self._calibration(x) for x in find_leads(best.scores, best.tags).tolist()]
            self._held.add(key)
            heapq.heappush(self._pool, (sum(doubts), -self._n_seen, key, doubts, item))
            if len(self._pool) > self._capacity:
                self._held.remove(heapq.heappop(self._pool)[2])

    def choose(self, limit: int) -> Iterator[tuple[T, float]]:
        """Each next text is the one that adds most to those before it."""
        chosen: Counter[str] = Counter()

        def worth(index: int) -> float:
            _, _, words, doubts, _ = self._pool[index]
            most = dict(sorted(zip(words, doubts, strict=True)))
            return sum(d * log1p(self._counts[w]) * REPEAT ** chosen[w] for w, d in most.items())

        queue = sorted((-worth(index), index) for index in range(len(self._pool)))
        while queue and limit:
            _, index = heapq.heappop(queue)
            # Worth only falls, so a text that still leads after an update is the best.
            if (now := worth(index)) < (-queue[0][0] if queue else 0):
                heapq.heappush(queue, (-now, index))
            else:
                chosen.update(set(self._pool[index][2]))
                limit -= 1
                yield self._pool[index][4], now


def doubt_labels(best: Analysis, tags: Ints) -> float:
    """How far the model is, at its furthest, from the given tags."""
    tagged = np.flatnonzero(tags != MISSING)
    return float(-find_leads(best.scores[tagged], tags[tagged]).min(initial=MAX_LEAD))
