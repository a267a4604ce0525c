import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.special import softmax
from scipy.stats import binom, binomtest

from spacy_sentscore.report.statistics import (
    Confidences,
    Loyalty,
    Mention,
    Text,
    confusion,
    f1_interval,
    match,
)
from spacy_sentscore.tagging.sbio import Analysis

A, B = Mention(0, 4, "a"), Mention(10, 14, "b")


@pytest.mark.parametrize(
    ("found", "kinds"),
    [
        ([A], [None]),
        ([], ["missed"]),
        ([Mention(4, 6, "a")], ["missed", "spurious"]),
        ([Mention(0, 6, "a")], ["boundary"]),
        ([Mention(0, 6, "b")], ["label"]),
        ([Mention(0, 1, "b"), Mention(1, 4, "a")], ["boundary", "spurious"]),
    ],
)
def test_each_mention_is_in_one_match_of_the_right_kind(found, kinds):
    assert [m.kind for m in match([Text("", [A], dict.fromkeys(found))])] == kinds


def test_confusion_counts_true_labels_by_found_ones():
    texts = [Text("", [A, B], {Mention(0, 4, "b"): None}), Text("", [], {B: None})]
    assert confusion(list(match(texts))) == {("a", "b"): 1, ("b", None): 1, (None, "b"): 1}


def test_with_one_mention_a_text_the_interval_is_the_binomial_one():
    texts = [Text("", [A], {A if i < 280 else B: None}) for i in range(400)]
    expected = np.array(binom.interval(0.95, 400, 0.7)) / 400
    assert f1_interval(texts) == pytest.approx(expected, abs=0.006)


def test_a_few_texts_with_no_error_leave_as_much_doubt_as_wilsons_interval():
    expected = binomtest(12, 12).proportion_ci(method="wilson")
    assert f1_interval([Text("", [A], {A: None})] * 12) == pytest.approx(expected, abs=0.04)


def test_calibration_error_weighs_bins_by_their_size():
    found = [{A: 0.95}, {A: 1.0}, {B: 0.9}, {B: 0.25}]
    confidences = Confidences.of([Text("", [A], own) for own in found])
    assert confidences.calibration_error() == pytest.approx((2.85 - 2 + 0.25) / 4)
    assert confidences.at_threshold(0.5) == pytest.approx((2 / 3, 2 / 4))


def test_loyalty_equals_scipys_distance():
    scores = 3 * np.random.default_rng(0).normal(size=(2, 50, 4))
    loyalty = Loyalty.of(*([Analysis(own.argmax(axis=1), own)] for own in scores))
    distances = jensenshannon(*softmax(scores, axis=2), base=2, axis=1)
    assert loyalty.similarity == pytest.approx(1 - distances.mean())
    assert loyalty.same_tags == np.mean(scores[0].argmax(axis=1) == scores[1].argmax(axis=1))
