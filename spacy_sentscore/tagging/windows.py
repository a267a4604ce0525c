"""Overlapping windows over a text that is too long for one pass, and joining their results."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from .sbio import INSIDE, Analysis


def split_windows(n_words: int, size: int) -> list[range]:
    """Evenly spread windows of at most `size` words that overlap by a third or more."""
    if n_words <= size:
        return [range(n_words)] if n_words else []
    steps = -(-(n_words - size) // max(size * 2 // 3, 1))
    starts = (step * (n_words - size) // steps for step in range(steps + 1))
    return [range(start, start + size) for start in starts]


def join_windows(
    windows: Sequence[range], analyses: Sequence[list[Analysis]], keep: int
) -> list[Analysis]:
    """The `keep` best analyses of the whole text that those of its windows can be joined to."""
    if len(windows) == 1:
        return analyses[0]
    half = len(windows) // 2
    lefts = join_windows(windows[:half], analyses[:half], keep)
    rights = join_windows(windows[half:], analyses[half:], keep)
    offset = windows[half].start - windows[0].start
    joined: dict[bytes, Analysis] = {}
    for left, right in product(lefts, rights):
        whole = _join(left, right, offset)
        joined.setdefault(whole.tags.tobytes(), whole)
    return sorted(joined.values(), key=lambda analysis: -analysis.score)[:keep]


def _join(left: Analysis, right: Analysis, offset: int) -> Analysis:
    """Change sides near the middle of the overlap, where neither is inside a span.

    The right side never takes over with `I`, so the result is legal even if they never agree.
    """
    overlap = len(left.tags) - offset
    cost = np.abs(np.arange(overlap) - overlap / 2)
    cost[left.tags[offset:] == INSIDE] += overlap
    cost[right.tags[:overlap] == INSIDE] = np.inf
    seam = int(cost.argmin()) if overlap else 0
    return Analysis(
        np.concatenate([left.tags[: offset + seam], right.tags[seam:]]),
        np.concatenate([left.scores[: offset + seam], right.scores[seam:]]),
    )
