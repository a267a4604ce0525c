"""From tag scores to the best legal path, and to a confidence for each span.

The words of all sentences stand in one array; `bounds` holds where each starts, and then the end.
"""

from itertools import pairwise
from math import exp

import numpy as np

from .sbio import FIRST_LABEL, INSIDE, OUTSIDE, Floats, Ints, find_spans

# Start, end, first tag and confidence.
RatedSpan = tuple[int, int, int, float]


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def best_legal_path(scores: Floats, bounds: list[int]) -> Ints:
    """The highest-scoring tags in which `I` never opens a sentence or follows `O`."""
    tags = scores.argmax(axis=1)
    listed = tags.tolist()
    for start, end in pairwise(bounds):
        if (OUTSIDE, INSIDE) in pairwise([OUTSIDE, *listed[start:end]]):
            tags[start:end] = _viterbi(scores[start:end])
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


def rate_spans(scores: Floats, tags: Ints, bounds: list[int]) -> list[list[RatedSpan]]:
    """Each sentence's spans, with the probability of their tags and of their ending there.

    This loops over lists: on one short sentence, numpy's overhead would outweigh the model.
    """
    log_probs = log_softmax(scores)
    chosen = log_probs[np.arange(len(tags)), tags].tolist()
    inside, listed = log_probs[:, INSIDE].tolist(), tags.tolist()
    rated = []
    for first, stop in pairwise(bounds):
        spans = []
        for start, end in find_spans(listed[first:stop]):
            start, end = first + start, first + end
            ending = 1 - exp(inside[end]) if end < stop else 1
            spans.append((start, end, listed[start], exp(sum(chosen[start:end])) * ending))
        rated.append(spans)
    return rated
