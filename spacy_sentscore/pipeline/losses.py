"""The student's losses, by their names in configs."""

from spacy.util import registry

from ..student.loss import DistillationLoss, SquaredErrorLoss


@registry.losses("spacy-sentscore.DistillationLoss.v1")
def make_distillation_loss(
    kl_weight: float, temperature: float, entity_share: float = 0.0
) -> DistillationLoss:
    return DistillationLoss(kl_weight, temperature, entity_share)


@registry.losses("spacy-sentscore.SquaredErrorLoss.v1")
def make_squared_error_loss(
    weight: float, temperature: float, entity_share: float = 0.0
) -> SquaredErrorLoss:
    return SquaredErrorLoss(weight, temperature, entity_share)
