"""From tag scores to the best legal path, and to a confidence for each span.

The words of all sentences stand in one array; `first` marks the first word of each sentence.
"""

import numpy as np
from numpy.typing import NDArray

from .sbio import FIRST_LABEL, INSIDE, OUTSIDE, Floats, Ints


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def best_legal_path(scores: Floats, first: NDArray[np.bool_]) -> Ints:
    """The highest-scoring tags in which `I` never opens a sentence or follows `O`."""
    tags = scores.argmax(axis=1)
    illegal = tags == INSIDE
    illegal[1:] &= first[1:] | (tags[:-1] == OUTSIDE)
    if illegal.any():
        bounds = np.append(np.flatnonzero(first), len(tags))
        for sentence in np.unique(bounds.searchsorted(np.flatnonzero(illegal), side="right")):
            words = slice(bounds[sentence - 1], bounds[sentence])
            tags[words] = _viterbi(scores[words])
    return tags


def _viterbi(scores: Floats) -> list[int]:
    # Legality depends only on whether a word is in a span, so two states are enough, and only
    # the lead of the best path ending in a span over the best path ending in O matters.
    labels = scores[:, FIRST_LABEL:]
    lead = -np.inf
    steps = []
    for (outside, inside), label, opened in zip(
        scores[:, :FIRST_LABEL].tolist(),
        (labels.argmax(axis=1) + FIRST_LABEL).tolist(),
        labels.max(axis=1).tolist(),
        strict=True,
    ):
        continued = min(lead, 0.0) + inside
        steps.append((INSIDE if continued > opened else label, lead > 0))
        lead = max(continued, opened) - outside
    path = []
    in_span = lead > 0
    for span_tag, span_led_before in reversed(steps):
        path.append(span_tag if in_span else OUTSIDE)
        in_span = path[-1] == INSIDE or span_led_before
    return path[::-1]


def span_confidences(
    scores: Floats, tags: Ints, first: NDArray[np.bool_], starts: Ints, ends: Ints
) -> NDArray[np.float64]:
    """The probability of each span's own tags, times that of the next word not continuing it."""
    log_probs = log_softmax(scores)
    running = np.zeros(len(tags) + 1)
    np.cumsum(log_probs[np.arange(len(tags)), tags], out=running[1:], dtype=np.float64)
    continues = np.append(np.exp(log_probs[:, INSIDE]) * ~first, 0.0)
    return np.exp(running[ends] - running[starts]) * (1 - continues[ends])
