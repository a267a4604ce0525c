import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy, kl_div

from spacy_sentscore.student.loss import DistillationLoss, Targets


@pytest.mark.parametrize(("kl_weight", "temperature"), [(1, 10), (0, 10), (0.3, 1)])
def test_loss_and_gradient_equal_autograds(kl_weight, temperature):
    rng = np.random.default_rng(0)
    logits, scores = (5 * rng.normal(size=(2, 5, 4))).astype("f")
    tags = np.array([0, 3, -1, 1, 2])
    has_scores = np.array([True, True, True, True, False])
    loss, gradient = DistillationLoss(kl_weight, temperature)(
        logits, Targets(tags, scores, has_scores)
    )

    z = torch.tensor(logits, requires_grad=True)
    p = torch.softmax(torch.tensor(scores) / temperature, dim=1)
    distilled = [0, 1, 3]
    expected = cross_entropy(z, torch.tensor(tags), ignore_index=-1, reduction="sum")
    expected += kl_weight * kl_div(z.log_softmax(1)[distilled], p[distilled], reduction="sum")
    (expected / 4).backward()

    assert loss == pytest.approx(expected.item() / 4, rel=1e-5)
    np.testing.assert_allclose(gradient, z.grad, atol=1e-6)
