"""Tags and scores of the words that a model read, laid out over all the tokens of each Doc."""

from collections.abc import Sequence
from itertools import groupby, pairwise, starmap

import numpy as np

from ..corpus.words import Words
from ..tagging.sbio import INSIDE, MISSING, OUTSIDE, Analysis, Ints
from ..tagging.windows import join_windows

# The score of the tags that a token which is not read cannot have.
RULED_OUT = -50.0


def by_doc(words: Words, analyses: Sequence[list[Analysis]], keep: int) -> list[list[Analysis]]:
    """From the best analyses of each run of `words` to those of each Doc."""
    runs = zip(words.owners, starmap(range, pairwise(words.bounds)), analyses, strict=True)
    results = []
    for owner, own in groupby(runs, key=lambda run: run[0]):
        _, ranges, parts = zip(*own, strict=True)
        start, end = words.token_bounds[owner : owner + 2]
        tokens = words.tokens[ranges[0].start : ranges[-1].stop] - start
        joined = join_windows(ranges, parts, keep)
        results.append([_spread(analysis, tokens, end - start) for analysis in joined])
    return results


def without_unread(tags: Ints, analysis: Analysis) -> Ints:
    """`tags`, missing at the tokens that were not read. A span opens at its first read word."""
    tags = tags.copy()
    for i in np.flatnonzero((analysis.scores == RULED_OUT).any(axis=1)):
        if i + 1 < len(tags) and tags[i + 1] == INSIDE:
            tags[i + 1] = tags[i]
        tags[i] = MISSING
    return tags


def _spread(analysis: Analysis, tokens: Ints, n_tokens: int) -> Analysis:
    """From words to tokens. A token that was not read is `I` within a span, and otherwise `O`."""
    if len(tokens) == n_tokens:
        return analysis
    next_tags = np.append(analysis.tags, OUTSIDE)[tokens.searchsorted(np.arange(n_tokens))]
    tags = np.where(next_tags == INSIDE, INSIDE, OUTSIDE)
    scores = np.full((n_tokens, analysis.scores.shape[1]), RULED_OUT, dtype=np.float32)
    scores[np.arange(n_tokens), tags] = 0.0
    tags[tokens], scores[tokens] = analysis.tags, analysis.scores
    return Analysis(tags, scores)
