import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy, kl_div, mse_loss

from spacy_sentscore.student.loss import DistillationLoss, SquaredErrorLoss, Targets


def divergence(logits, tempered):
    return kl_div(logits.log_softmax(1), tempered.softmax(1), reduction="sum")


def squared_error(logits, tempered):
    return len(logits) * mse_loss(*(x - x.mean(1, keepdim=True) for x in (logits, tempered)))


@pytest.mark.parametrize(
    ("kind", "distance"), [(DistillationLoss, divergence), (SquaredErrorLoss, squared_error)]
)
@pytest.mark.parametrize(("weight", "temperature"), [(1, 10), (0, 10), (0.3, 1)])
def test_loss_and_gradient_equal_autograds(kind, distance, weight, temperature):
    rng = np.random.default_rng(0)
    logits, scores = (5 * rng.normal(size=(2, 5, 4))).astype("f")
    tags = np.array([0, 3, -1, 1, 2])
    has_scores = np.array([True, True, True, True, False])
    loss, gradient = kind(weight, temperature)(logits, Targets(tags, scores, has_scores))

    z = torch.tensor(logits, requires_grad=True)
    distilled = [0, 1, 3]
    expected = cross_entropy(z, torch.tensor(tags), ignore_index=-1, reduction="sum")
    expected += weight * distance(z[distilled], torch.tensor(scores)[distilled] / temperature)
    (expected / 4).backward()

    assert loss == pytest.approx(expected.item() / 4, rel=1e-5)
    np.testing.assert_allclose(gradient, z.grad, atol=1e-6)


def test_a_teacher_counts_for_its_whole_weight_but_never_outweighs_a_gold_tag():
    logits, scores = np.zeros((2, 3), "f"), np.array([[0, -99, -99]] * 2, "f")
    targets = Targets(np.array([0, 2]), scores, np.array([True, True]))
    _, (agreed, disputed) = DistillationLoss(3.0, 1.0)(logits, targets)
    assert agreed[0] == pytest.approx(4 * (1 / 3 - 1) / 2)
    assert disputed[2] == pytest.approx(disputed[0])


@pytest.mark.parametrize(("n_outside", "factor"), [(1, 1), (14, 4), (98, 8)])
def test_rare_entities_count_for_more_up_to_a_limit(n_outside, factor):
    tags = np.array([2, 1, -1, *[0] * n_outside])
    logits = np.random.default_rng(0).normal(size=(len(tags), 3)).astype("f")
    targets = Targets(tags, logits, np.zeros(len(tags), bool))
    loss, gradient = DistillationLoss(0.0, 1.0, entity_share=0.5)(logits, targets)

    z, weights = torch.tensor(logits, requires_grad=True), torch.tensor([1.0, factor, factor])
    total = cross_entropy(z, torch.tensor(tags), weights, ignore_index=-1, reduction="sum")
    (total / (n_outside + 2)).backward()
    assert loss == pytest.approx(total.item() / (n_outside + 2), rel=1e-5)
    np.testing.assert_allclose(gradient, z.grad, atol=1e-6)
