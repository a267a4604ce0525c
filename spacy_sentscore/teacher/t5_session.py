"""T5 as the search and the trainer see it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from ..tagging.sbio import Floats
from .linears import float32, scoring_kernel, training_kernel
from .lora import is_adapted
from .output_layer import OutputLayer
from .positions import Positions, TreeCache
from .ragged import Ragged
from .sent_format import Echoes
from .t5 import PackedT5
from .tree import Node


class T5Scorer:
    """A model's weights, laid out for scoring the pieces in `vocabulary`."""

    def __init__(self, model: Any, vocabulary: list[int], reduced: bool) -> None:
        kernel = float32 if is_adapted(model) else scoring_kernel(model.device, reduced)
        self.t5, self.vocabulary = PackedT5(model, kernel, dropout=0.0), vocabulary
        self.output = OutputLayer(model.lm_head.weight, vocabulary, None if reduced else kernel)

    def open(self, inputs: Sequence[list[int]], echoes: Sequence[Echoes]) -> "T5Session":
        return T5Session(self, inputs, echoes)


class T5Session:
    """One encoded batch. Implements `tree.Session`."""

    def __init__(
        self, scorer: T5Scorer, inputs: Sequence[list[int]], echoes: Sequence[Echoes]
    ) -> None:
        self.output, self.t5 = scorer.output, scorer.t5
        self.source = self.t5.encode(inputs)
        starts = [[self.t5.model.config.decoder_start_token_id]] * len(inputs)
        self.positions = Positions(scorer.vocabulary, starts, echoes)
        # A target is about as long as its input.
        self.cache = TreeCache(max(map(len, inputs)), self.t5.device)
        self._by_distance = torch.zeros(0, 0)

    def score(self, nodes: Sequence[Node]) -> Floats:
        positions, ends = self.positions.expand(nodes)
        ids, layout, distances = self.cache.begin(positions)
        if (n_slots := distances.shape[1]) >= self._by_distance.shape[1]:
            bias = self.t5.decoder_bias(4 * n_slots + 32, 1)[:, :, 0]
            self._by_distance = pad(bias, (0, 1), value=-torch.inf)  # where HIDDEN points
        bias = self._by_distance[:, torch.from_numpy(distances).to(self.t5.device)]
        bias = layout.pad(bias.transpose(0, 1))
        return self.output(
            self.t5.decode(ids, layout, self.source, bias, self.cache.remember)[ends]
        )


def read_t5_targets(
    model: Any, inputs: Sequence[list[int]], targets: Sequence[list[int]]
) -> Tensor:
    """For training: the state that predicts each piece of each target."""
    t5 = PackedT5(model, training_kernel(model.device), model.config.dropout_rate)
    layout = Ragged([len(target) for target in targets], t5.device)
    future = torch.full((layout.width, layout.width), -torch.inf, device=t5.device).triu(1)
    start = model.config.decoder_start_token_id
    shifted = [piece for target in targets for piece in (start, *target[:-1])]
    return t5.decode(
        torch.tensor(shifted, device=t5.device),
        layout,
        t5.encode(inputs),
        t5.decoder_bias(layout.width, layout.width) + future,
        lambda depth, keys, values: (layout.pad(keys), layout.pad(values)),
    )
