import numpy as np

from spacy_sentscore.tagging.calibration import Calibration
from spacy_sentscore.tagging.ranking import Candidates, doubt_labels
from spacy_sentscore.tagging.sbio import MISSING, Analysis


def analysis(leads):
    """Every word is `O`, by these leads."""
    scores = np.outer(leads, [0, -1, -1]).astype("f")
    return Analysis(np.zeros(len(leads), int), scores)


def choose(texts, limit, capacity=100):
    candidates = Candidates(capacity, Calibration(1, 1))
    for text in texts:
        words = text.split()
        candidates.add(text, words, analysis([0 if word.isupper() else 9 for word in words]))
    return [text for text, _ in candidates.choose(limit)]


def test_doubtful_texts_come_first_and_a_repeat_is_offered_once():
    assert choose(["a b", "a X", "Y Z", "Y Z"], 9) == ["Y Z", "a X", "a b"]


def test_a_text_like_one_already_chosen_gives_way():
    assert set(choose(["X Y a", "X Y b", "Z W c"], 2)) > {"Z W c"}


def test_a_doubtful_word_that_is_common_beats_a_freak():
    assert choose(["FREAK a", "X b", "X c", "X d"], 1)[0].startswith("X")


def test_a_full_pool_keeps_the_most_doubtful():
    assert choose(["a", "X Y", "b", "Z", "c"], 9, capacity=2) == ["X Y", "Z"]


def test_labels_are_doubted_by_their_worst_word():
    best = analysis([5, 1, 3])
    doubts = [doubt_labels(best, np.array(t)) for t in ([0, 0, 0], [0, 2, 0], [2, 0, MISSING])]
    assert doubts == sorted(set(doubts))
