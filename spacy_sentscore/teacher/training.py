"""Fine-tuning on SenT′ pairs with the language-model loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..tagging.sbio import Ints
from .batches import needing_memory, run_in_batches
from .linears import training_kernel
from .ragged import Ragged
from .t5 import PackedT5
from .teacher import Teacher

# Larger batches are cut into passes of this many input pieces, whose gradients add up.
PASS_PIECES = 1024
NO_LOSS = -100


@dataclass(frozen=True)
class AdamSettings:
    lr: float
    betas: tuple[float, float]
    eps: float
    weight_decay: float
    clip: float


class Trainer:
    """Embeddings and the output layer stay frozen: a hundred sentences cannot improve them."""

    def __init__(self, teacher: Teacher) -> None:
        self.teacher = teacher
        model = teacher.model
        for frozen in (model.shared, model.encoder.embed_tokens, model.decoder.embed_tokens):
            frozen.requires_grad_(False)
        model.lm_head.requires_grad_(False)
        self.parameters = [weight for weight in model.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self.parameters, fused=True)

    def backprop(self, sentences: Sequence[Sequence[str]], tags: Sequence[Ints]) -> float:
        """Add the gradient of the mean loss per target piece, and return that loss."""
        inputs = self.teacher.format.encode_inputs(sentences)
        targets, graded = zip(*map(self.teacher.format.encode_target, tags), strict=True)
        n_graded = sum(map(sum, graded))

        def run(part: slice) -> tuple[float, Sequence[Tensor]]:
            loss = self._loss(inputs[part], targets[part], graded[part]) / n_graded
            # Not backward(), which would leave half a gradient if it ran out of memory.
            return loss.item(), torch.autograd.grad(loss, self.parameters)

        total = 0.0
        device = self.teacher.model.device
        for _, (loss, gradients) in run_in_batches(run, inputs, PASS_PIECES, device):
            total += loss
            for weight, gradient in zip(self.parameters, gradients, strict=True):
                weight.grad = (
                    gradient.contiguous() if weight.grad is None else weight.grad.add_(gradient)
                )
        return total

    def _loss(
        self,
        inputs: Sequence[list[int]],
        targets: Sequence[list[int]],
        graded: Sequence[list[bool]],
    ) -> Tensor:
        model = self.teacher.model
        kernel = training_kernel(model.device)
        t5 = PackedT5(model, kernel, model.config.dropout_rate)
        layout = Ragged([len(target) for target in targets], t5.device)
        future = torch.full((layout.width, layout.width), -torch.inf, device=t5.device).triu(1)
        start = model.config.decoder_start_token_id
        shifted = [piece for target in targets for piece in (start, *target[:-1])]
        decoded = t5.decode(
            torch.tensor(shifted, device=t5.device),
            layout,
            t5.encode(inputs),
            t5.decoder_bias(layout.width, layout.width) + future,
            lambda depth, keys, values: (layout.pad(keys), layout.pad(values)),
        )
        wanted = [
            piece if counts else NO_LOSS
            for piece, counts in zip(chain(*targets), chain(*graded), strict=True)
        ]
        # The whole output layer: training on just the targets' pieces cost over a point of F1.
        logits = kernel(model.lm_head.weight)(decoded)
        return cross_entropy(logits, torch.tensor(wanted, device=t5.device), reduction="sum")

    def step(self, settings: AdamSettings) -> None:
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(self.parameters, settings.clip)
        self.optimizer.param_groups[0].update(
            lr=settings.lr,
            betas=settings.betas,
            eps=settings.eps,
            weight_decay=settings.weight_decay,
        )
        with needing_memory():
            self.optimizer.step()
        self.optimizer.zero_grad()
        self.teacher.weights_changed()
