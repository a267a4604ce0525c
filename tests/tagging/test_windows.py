from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_sentscore.tagging.decoding import best_legal_path
from spacy_sentscore.tagging.sbio import INSIDE, OUTSIDE, Analysis, cut
from spacy_sentscore.tagging.windows import join_windows, split_windows


def random_analysis(rng, window):
    scores = rng.normal(size=(len(window), 4)) + np.array([0, 1, 0, 0])
    tags = best_legal_path(scores, [0, len(window)])
    scores[:, 0] = window  # marks the word that each row belongs to
    return Analysis(tags, scores)


@given(st.integers(1, 400), st.integers(2, 99), st.integers(0, 1000))
def test_joined_windows_cover_every_word_once_and_are_legal(n_words, size, seed):
    rng = np.random.default_rng(seed)
    windows = split_windows(n_words, size)
    assert max(map(len, windows)) <= size
    analyses = [[random_analysis(rng, window) for _ in range(2)] for window in windows]
    for whole in join_windows(windows, analyses, keep=2):
        assert whole.scores[:, 0].tolist() == list(range(n_words))
        assert (OUTSIDE, INSIDE) not in pairwise([OUTSIDE, *whole.tags])


@given(st.lists(st.sampled_from([[0], [2], [2, 1], [3, 1, 1, 1]]), min_size=1, max_size=80))
def test_spans_across_a_windows_edge_stay_whole(spans):
    tags = np.concatenate(spans)
    windows = split_windows(len(tags), 16)
    analyses = [[Analysis(cut(tags, w.start, w.stop), np.zeros((len(w), 4)))] for w in windows]
    assert join_windows(windows, analyses, keep=1)[0].tags.tolist() == tags.tolist()
