"""Fine-tuning on SenT′ pairs with the language-model loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from ..tagging.sbio import Ints
from .sent_format import NO_LOSS
from .teacher import Teacher, batch_by_pieces

# Larger batches are cut into passes of this many input pieces, whose gradients add up.
PASS_PIECES = 1024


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
        self.optimizer = torch.optim.AdamW(self.parameters)

    def backprop(self, sentences: Sequence[Sequence[str]], tags: Sequence[Ints]) -> float:
        """Add the gradient of the mean loss per target piece, and return that loss."""
        model, form = self.teacher.model.train(), self.teacher.format
        inputs = form.encode_inputs(sentences)
        targets, graded = zip(*map(form.encode_target, tags), strict=True)
        n_graded = sum(piece != NO_LOSS for pieces in graded for piece in pieces)

        def pad(rows: Sequence[list[int]], value: int) -> torch.Tensor:
            padded = pad_sequence([torch.tensor(row) for row in rows], True, value)
            return padded.to(model.device)

        total = 0.0
        for part in batch_by_pieces(inputs, PASS_PIECES):
            logits = model(
                input_ids=pad(inputs[part], 0),
                attention_mask=pad([[1] * len(ids) for ids in inputs[part]], 0),
                labels=pad(targets[part], 0),
            ).logits
            wanted = pad(graded[part], NO_LOSS).flatten()
            loss = cross_entropy(logits.flatten(0, 1), wanted, reduction="sum") / n_graded
            loss.backward()
            total += loss.item()
        return total

    def step(self, settings: AdamSettings) -> None:
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(self.parameters, settings.clip)
        self.optimizer.param_groups[0].update(
            lr=settings.lr,
            betas=settings.betas,
            eps=settings.eps,
            weight_decay=settings.weight_decay,
        )
        self.optimizer.step()
        self.optimizer.zero_grad()
