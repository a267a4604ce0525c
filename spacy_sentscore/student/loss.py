"""Distillation losses: cross-entropy with the tag, plus a term for the teacher's scores."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import SentScoreError
from ..tagging.decoding import log_softmax
from ..tagging.sbio import MISSING, OUTSIDE, Floats, Ints

# A word in an entity counts for at most this many others.
MAX_IMPORTANCE = 8.0


@dataclass(frozen=True)
class Targets:
    tags: Ints  # (words,), gold or the teacher's; MISSING carries no loss
    scores: Floats  # (words, tags), the teacher's
    has_scores: NDArray[np.bool_]  # (words,)


@dataclass(frozen=True)
class Loss(ABC):
    weight: float
    temperature: float
    # If fewer of a batch's words than this are in entities, those words count for more.
    entity_share: float = 0.0

    def __post_init__(self) -> None:
        if self.weight < 0 or self.temperature <= 0:
            raise SentScoreError(
                "The loss's weight must be 0 or more, and its temperature above 0."
            )
        if not 0 <= self.entity_share <= 1:
            raise SentScoreError(f"entity_share must be from 0 to 1, not {self.entity_share}.")

    @property
    def needs_scores(self) -> bool:
        return self.weight > 0

    def __call__(self, logits: Floats, targets: Targets) -> tuple[float, Floats]:
        """The mean loss over the tagged words, and its gradient with respect to `logits`."""
        tagged = (targets.tags != MISSING)[:, None]
        y = targets.tags[:, None] == np.arange(logits.shape[1])
        log_q = log_softmax(logits)
        terms, d_terms = self._compare(log_q, targets.scores / self.temperature)
        # Where the teacher disagrees with a gold tag, its scores must not outweigh that tag.
        agrees = (targets.scores.argmax(axis=1) == targets.tags)[:, None]
        weight = np.where(agrees, float(self.weight), min(self.weight, 1.0))
        weight *= tagged & targets.has_scores[:, None]
        n_words = max(int(tagged.sum()), 1)
        importance = self._importance(targets.tags)[:, None]
        loss = (importance * (weight * terms - y * log_q)).sum()
        gradient = importance * (tagged * np.exp(log_q) - y + weight * d_terms)
        return float(loss) / n_words, (gradient / n_words).astype(np.float32)

    def _importance(self, tags: Ints) -> Floats:
        """Where entities are rare, a student would spend its updates on learning `O`."""
        in_entity = tags > OUTSIDE
        wanted = self.entity_share * (tags != MISSING).sum()
        factor = np.clip(wanted / max(in_entity.sum(), 1), 1, MAX_IMPORTANCE)
        return np.where(in_entity, factor, 1).astype(np.float32)

    @abstractmethod
    def _compare(self, log_q: Floats, tempered: Floats) -> tuple[Floats, Floats]:
        """Terms that add up to each word's distance, and its gradient for the logits."""


class DistillationLoss(Loss):
    """CE(y, q) + weight * KL(p ‖ q), where p = softmax(scores / temperature) (Farina et al.)."""

    def _compare(self, log_q: Floats, tempered: Floats) -> tuple[Floats, Floats]:
        log_p = log_softmax(tempered)
        p = np.exp(log_p)
        return p * (log_p - log_q), np.exp(log_q) - p


class SquaredErrorLoss(Loss):
    """CE(y, q) + weight * the mean squared error between logits and scores / temperature.

    Both are centred on each word, since a shift of all its scores means nothing.
    """

    def _compare(self, log_q: Floats, tempered: Floats) -> tuple[Floats, Floats]:
        errors, n_tags = log_q - tempered, log_q.shape[1]
        errors -= errors.mean(axis=1, keepdims=True)
        return errors**2 / n_tags, 2 * errors / n_tags
