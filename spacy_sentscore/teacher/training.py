"""Fine-tuning a teacher on inputs and targets with the language-model loss."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..tagging.sbio import Ints
from .batches import needing_memory, run_in_batches
from .causal import read_causal_targets
from .encoder import Encoder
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
# An encoder's output layer starts from nothing too.
HEAD_RATE = 10.0
# This share of an encoder's layers, the lowest, stays frozen: as accurate, in a quarter less time.
FROZEN_SHARE = 1 / 3


@dataclass(frozen=True)
class AdamSettings:
    lr: float
    betas: tuple[float, float]
    eps: float
    weight_decay: float
    clip: float


class Weights:
    """The trained weights of one model, with their optimizer."""

    def __init__(self, rate_factors: Mapping[torch.nn.Module, float], budget: int) -> None:
        """`rate_factors` holds the parts of the model, each with its share of the learning rate."""
        groups = [
            {"params": [w for w in part.parameters() if w.requires_grad], "factor": factor}
            for part, factor in rate_factors.items()
        ]
        self._optimizer, self._budget = torch.optim.AdamW(groups, fused=True), budget
        self.parameters = [w for group in self._optimizer.param_groups for w in group["params"]]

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
        for group in self._optimizer.param_groups:
            group.update(
                lr=settings.lr * group["factor"],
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
        """`encoder_rate` is an encoder's learning rate as a share of the one given to `step`."""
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
        self.weights = [Weights({model: rate}, PASS_PIECES // teacher.format.cost)]
        for encoder in teacher.encoders:
            body, head = encoder.model.base_model, encoder.model.classifier
            layers = body.encoder.layer
            for frozen in (body.embeddings, layers[: int(FROZEN_SHARE * len(layers))]):
                frozen.requires_grad_(False)
            rates = {body: encoder_rate, head: HEAD_RATE * encoder_rate}
            self.weights.append(Weights(rates, PASS_PIECES))

    def backprop(self, sentences: Sequence[Sequence[str]], tags: Sequence[Ints]) -> float:
        """Add the gradient of each model's mean loss, and return the sum of those losses."""
        form = self.teacher.format
        inputs, echoes = form.encode_inputs(sentences), form.encode_echoes(sentences)
        targets, graded = zip(*map(form.encode_target, tags, echoes), strict=True)
        n_graded = sum(map(sum, graded))
        loss = self.weights[0].backprop(
            lambda part: self._loss(inputs[part], targets[part], graded[part]) / n_graded, inputs
        )
        for encoder, weights in zip(self.teacher.encoders, self.weights[1:], strict=True):
            loss += _backprop_encoder(encoder, weights, sentences, tags)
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


def _backprop_encoder(
    encoder: Encoder, weights: Weights, sentences: Sequence[Sequence[str]], tags: Sequence[Ints]
) -> float:
    encoded, n_words = encoder.encode(sentences), sum(map(len, sentences))
    return weights.backprop(
        lambda part: encoder.loss(encoded[part], tags[part]) / n_words, [ids for ids, _ in encoded]
    )
