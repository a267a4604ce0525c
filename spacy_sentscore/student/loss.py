"""The distillation loss of Farina et al. 2023."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import SentScoreError
from ..tagging.decoding import log_softmax
from ..tagging.sbio import MISSING, Floats, Ints


@dataclass(frozen=True)
class Targets:
    tags: Ints  # (words,), gold or the teacher's; MISSING carries no loss
    scores: Floats  # (words, tags), the teacher's
    has_scores: NDArray[np.bool_]  # (words,)


@dataclass(frozen=True)
class DistillationLoss:
    """CE(y, q) + kl_weight * KL(p ‖ q), where p = softmax(teacher's scores / temperature)."""

    kl_weight: float
    temperature: float

    def __post_init__(self) -> None:
        if self.kl_weight < 0 or self.temperature <= 0:
            raise SentScoreError("kl_weight must be 0 or more, and temperature above 0.")

    @property
    def needs_scores(self) -> bool:
        return self.kl_weight > 0

    def __call__(self, logits: Floats, targets: Targets) -> tuple[float, Floats]:
        """The mean loss over the tagged words, and its gradient with respect to `logits`."""
        tagged = (targets.tags != MISSING)[:, None]
        y = targets.tags[:, None] == np.arange(logits.shape[1])
        log_q = log_softmax(logits)
        log_p = log_softmax(targets.scores / self.temperature)
        q, p = np.exp(log_q), np.exp(log_p)
        weight = self.kl_weight * (tagged & targets.has_scores[:, None])
        n_words = max(int(tagged.sum()), 1)
        loss = -(y * log_q).sum() + (weight * p * (log_p - log_q)).sum()
        gradient = tagged * q - y + weight * (q - p)
        return float(loss) / n_words, (gradient / n_words).astype(np.float32)
