"""From the evidence for a span to the probability that it is right (Platt scaling)."""

from dataclasses import dataclass
from math import tanh
from typing import Self

import numpy as np

from .sbio import Floats

# How far the slope's ratio to its usual value, and the intercept, are expected to stray. A dev set
# of a hundred entities may be ten points harder than its source, so it is not believed entirely.
SLOPE_SPREAD, INTERCEPT_SPREAD = 0.25, 0.25
MIN_SLOPE, MIN_SPANS = 0.01, 10
# Models' scores differ in scale. In units of the evidence for a sure span, one at this quantile,
# teachers and students on Restaurant and Movie dev data all have about this slope and centre.
SURE, USUAL_SLOPE, USUAL_CENTRE = 0.8, 3.4, 0.35


@dataclass(frozen=True)
class Calibration:
    slope: float
    centre: float  # the evidence at which a span is as likely right as wrong

    def __call__(self, evidence: float) -> float:
        return 0.5 + 0.5 * tanh(0.5 * self.slope * (evidence - self.centre))

    @classmethod
    def usual(cls, sure_evidence: float) -> Self:
        return cls(USUAL_SLOPE / sure_evidence, USUAL_CENTRE * sure_evidence)

    def rescaled(self, evidence: Floats) -> Self:
        """The usual calibration of a model that gives this evidence, if there is enough of it."""
        sure = float(np.quantile(evidence, SURE)) if len(evidence) >= MIN_SPANS else 0.0
        return self.usual(sure) if sure > 0 else self

    def fit(self, evidence: Floats, right: Floats) -> Self:
        """The likeliest calibration given these spans, with this one as the prior's mean."""
        x = np.stack([self.slope * (evidence - self.centre), np.ones(len(evidence))], axis=1)
        usual, firmness = np.array([1.0, 0.0]), np.diag([SLOPE_SPREAD**-2, INTERCEPT_SPREAD**-2])
        # A fixed bound on the curvature (Böhning and Lindsay 1988) cannot overshoot.
        inverse, weights = np.linalg.inv(x.T @ x / 4 + firmness), usual.copy()
        for _ in range(500):
            errors = right - (0.5 + 0.5 * np.tanh(0.5 * x @ weights))
            weights += inverse @ (x.T @ errors - firmness @ (weights - usual))
        slope = float(self.slope * max(weights[0], MIN_SLOPE))
        return type(self)(slope, float(self.centre - weights[1] / slope))
