"""Projected words, kept from one short text to the next."""

from collections.abc import Callable, Collection

import numpy as np

from ..tagging.sbio import Floats

CACHED_WORDS = 4096


class ProjectionCache:
    """On one sentence, reading the projection's weights costs a quarter of the whole pipeline."""

    def __init__(self) -> None:
        self._state: tuple[object, dict[int, Floats]] = (None, {})

    def get(
        self, stamp: object, orths: Collection[int], project: Callable[[list[int]], Floats]
    ) -> Floats:
        """As `project(orths)`, which has words on its second axis. A new `stamp` empties it."""
        old_stamp, rows = self._state  # one attribute, so that threads see a matching pair
        if stamp != old_stamp or len(rows) > CACHED_WORDS:
            rows = {}
            self._state = (stamp, rows)
        if missing := [orth for orth in orths if orth not in rows]:
            rows.update(zip(missing, project(missing).swapaxes(0, 1).copy(), strict=True))
        return np.array([rows[orth] for orth in orths]).swapaxes(0, 1)
