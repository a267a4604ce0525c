"""Fine-tuning a teacher on inputs and targets with the language-model loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..tagging.sbio import Ints
from .batches import needing_memory, run_in_batches
from .causal import read_causal_targets
from .linears import training_kernel
from .lora import add_adapters, merged
from .t5_session import read_t5_targets
from .teacher import Teacher

# Larger batches are cut into passes of this many input pieces, whose gradients add up.
PASS_PIECES = 1024
# The configs give the learning rate of T5, whose weights are far larger than other models'.
CAUSAL_RATE = 0.2
# Adapters start from nothing, and need longer steps than the weights that they stand in for.
LORA_RATE = 3.0


@dataclass(frozen=True)
class AdamSettings:
    lr: float
    betas: tuple[float, float]
    eps: float
    weight_decay: float
    clip: float


class Weights:
    """The trained weights of one model, with their optimizer."""

    def __init__(self, model: Any, rate_factor: float, budget: int) -> None:
        self.parameters = [weight for weight in model.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(self.parameters, fused=True)
        self._rate_factor, self._budget = rate_factor, budget

    def backprop(self, loss_of: Callable[[slice], Tensor], inputs: Sequence[list[int]]) -> float:
        """Add the gradient of the sum of `loss_of` over runs of `inputs`, and return that sum."""

        def run(part: slice) -> tuple[float, Sequence[Tensor]]:
            loss = loss_of(part)
            # Not backward(), which would leave half a gradient if it ran out of memory.
            return loss.item(), torch.autograd.grad(loss, self.parameters)

        total, device = 0.0, self.parameters[0].device
        for _, (loss, gradients) in run_in_batches(run, inputs, self._budget, device):
            total += loss
            for weight, gradient in zip(self.parameters, gradients, strict=True):
                weight.grad = (
                    gradient.contiguous() if weight.grad is None else weight.grad.add_(gradient)
                )
        return total

    def step(self, settings: AdamSettings) -> None:
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(self.parameters, settings.clip)
        self._optimizer.param_groups[0].update(
            lr=settings.lr * self._rate_factor,
            betas=settings.betas,
            eps=settings.eps,
            weight_decay=settings.weight_decay,
        )
        with needing_memory():
            self._optimizer.step()
        self._optimizer.zero_grad()


class Trainer:
    """Embeddings and the output layer stay frozen: a hundred sentences cannot improve them."""

    def __init__(self, teacher: Teacher, encoder_rate: float = 1.0, lora_rank: int = 0) -> None:
        """`encoder_rate` is the encoder's learning rate as a share of the one given to `step`."""
        self.teacher = teacher
        model = teacher.model = merged(teacher.model).requires_grad_(True)
        for layer in model.modules():
            is_table = isinstance(layer, torch.nn.Embedding) or layer is model.lm_head
            if is_table and len(layer.weight) == len(model.lm_head.weight):
                layer.requires_grad_(False)
        rate = 1.0 if model.config.is_encoder_decoder else CAUSAL_RATE
        if lora_rank:
            add_adapters(model, lora_rank)
            rate *= LORA_RATE
        self.weights = [Weights(model, rate, PASS_PIECES // teacher.format.cost)]
        if teacher.encoder:
            teacher.encoder.model.base_model.embeddings.requires_grad_(False)
            self.weights.append(Weights(teacher.encoder.model, encoder_rate, PASS_PIECES))

    def backprop(self, sentences: Sequence[Sequence[str]], tags: Sequence[Ints]) -> float:
        """Add the gradient of each model's mean loss, and return the sum of those losses."""
        form = self.teacher.format
        inputs, echoes = form.encode_inputs(sentences), form.encode_echoes(sentences)
        targets, graded = zip(*map(form.encode_target, tags, echoes), strict=True)
        n_graded = sum(map(sum, graded))
        loss = self.weights[0].backprop(
            lambda part: self._loss(inputs[part], targets[part], graded[part]) / n_graded, inputs
        )
        if encoder := self.teacher.encoder:
            encoded, n_words = encoder.encode(sentences), sum(map(len, sentences))
            loss += self.weights[1].backprop(
                lambda part: encoder.loss(encoded[part], tags[part]) / n_words,
                [ids for ids, _ in encoded],
            )
        return loss

    def step(self, settings: AdamSettings) -> None:
        for weights in self.weights:
            weights.step(settings)
        self.teacher.weights_changed()

    def _loss(
        self,
        inputs: Sequence[list[int]],
        targets: Sequence[list[int]],
        graded: Sequence[list[bool]],
    ) -> Tensor:
        model = self.teacher.model
        read = read_t5_targets if model.config.is_encoder_decoder else read_causal_targets
        counts = torch.tensor([*chain(*graded)], device=model.device)
        wanted = torch.tensor([*chain(*targets)], device=model.device)[counts]
        # The whole output layer: training on just the targets' pieces cost over a point of F1.
        head = training_kernel(model.device)(model.lm_head.weight)
        return cross_entropy(head(read(model, inputs, targets)[counts]), wanted, reduction="sum")
