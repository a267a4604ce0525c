import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from spacy_sentscore.tagging.calibration import INTERCEPT_SPREAD, SLOPE_SPREAD, Calibration

USUAL = Calibration(slope=1.0, centre=2.0)


def sample(n, truth):
    rng = np.random.default_rng(0)
    evidence = rng.uniform(0, 6, n)
    return evidence, (rng.random(n) < expit(truth.slope * (evidence - truth.centre))).astype("f")


def test_many_spans_give_the_curve_that_they_came_from():
    found = USUAL.fit(*sample(50_000, Calibration(1.7, 3.0)))
    assert (found.slope, found.centre) == pytest.approx((1.7, 3.0), abs=0.05)


def test_few_spans_give_the_maximum_of_the_posterior():
    evidence, right = sample(40, Calibration(0.5, 4.0))

    def surprise(weights):
        logits = weights[0] * (evidence - USUAL.centre) + weights[1]
        prior = ((weights[0] - 1) / SLOPE_SPREAD) ** 2 + (weights[1] / INTERCEPT_SPREAD) ** 2
        return prior / 2 - log_expit(np.where(right, logits, -logits)).sum()

    slope, intercept = minimize(surprise, [1, 0]).x
    expected = expit(slope * (3.0 - USUAL.centre) + intercept)
    assert USUAL.fit(evidence, right)(3.0) == pytest.approx(expected, abs=1e-4)


def test_no_spans_leave_it_as_it_was():
    assert USUAL.rescaled(np.zeros(0)).fit(np.zeros(0), np.zeros(0)) == USUAL


def test_the_scale_of_a_models_scores_makes_no_difference():
    evidence, right = sample(40, USUAL)
    one, other = (USUAL.rescaled(k * evidence).fit(k * evidence, right)(k * 1.5) for k in (1, 5))
    assert one == pytest.approx(other)


@pytest.mark.parametrize("right", [[1, 1], [0, 0], [1, 0]])
def test_more_evidence_never_gives_less_confidence(right):
    found = USUAL.fit(np.tile([0.0, 9.0], 500), np.tile(right, 500))
    assert 0 <= found(-1e9) <= found(0) <= found(9) <= found(1e9) <= 1
    assert found.slope > 0
