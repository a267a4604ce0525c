"""A decoder-only model as the search and the trainer see it.

Transformers runs the layers on one row that holds the positions of all sentences. Only attention
is ours, and reads each position's ancestors from the tree's cache.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from ..errors import SentScoreError
from ..tagging.sbio import Floats
from .linears import float32, lay_out, replace_modules, scoring_kernel
from .lora import is_adapted
from .one_row import run_in_one_row
from .output_layer import OutputLayer
from .positions import HIDDEN, Positions, TreeCache
from .ragged import Ragged
from .sent_format import Echoes
from .tree import Node

ATTENTION = "sentscore_tree"


class CausalScorer:
    """A model's weights, laid out for scoring the pieces in `vocabulary`."""

    def __init__(self, model: Any, vocabulary: list[int], reduced: bool) -> None:
        self.vocabulary = vocabulary
        kernel = float32 if is_adapted(model) else scoring_kernel(model.device, reduced)
        layers = model.base_model
        self.layers = replace_modules(layers, {}) if is_adapted(model) else lay_out(layers, kernel)
        self.layers.set_attn_implementation(ATTENTION)
        self.output = OutputLayer(model.lm_head.weight, vocabulary, None if reduced else kernel)

    def open(self, inputs: Sequence[list[int]], echoes: Sequence[Echoes]) -> "CausalSession":
        return CausalSession(self, inputs, echoes)


class CausalSession:
    """One batch of prompts, which the start node reads. Implements `tree.Session`."""

    def __init__(
        self, scorer: CausalScorer, inputs: Sequence[list[int]], echoes: Sequence[Echoes]
    ) -> None:
        self.output, self.layers = scorer.output, scorer.layers
        self.positions = Positions(scorer.vocabulary, inputs, echoes)
        self.cache = TreeCache(4 * max(map(len, inputs)), self.layers.device)

    def score(self, nodes: Sequence[Node]) -> Floats:
        positions, ends = self.positions.expand(nodes)
        ids, layout, distances = self.cache.begin(positions)
        _check_length(self.layers, distances.max() + 1)
        visible = torch.from_numpy(distances != HIDDEN).to(ids.device)
        states = self.layers(
            ids[None],
            position_ids=visible.sum(dim=1)[None] - 1,
            use_cache=False,
            tree=(self.cache, layout, layout.pad(visible[:, None])),
        ).last_hidden_state[0]
        return self.output(states[ends])


def _attend(
    module: Any,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    attention_mask: None,
    *,
    tree: tuple[TreeCache, Ragged, Tensor],
    scaling: float | None = None,
    **unused: Any,
) -> tuple[Tensor, None]:
    """From (1, heads, rows, size) to (1, rows, heads, size)."""
    cache, layout, visible = tree
    queries, keys, values = (part[0].transpose(0, 1) for part in (queries, keys, values))
    keys, values = cache.remember(module.layer_idx, keys, values)
    attended = scaled_dot_product_attention(
        layout.pad(queries), keys, values, visible, scale=scaling, enable_gqa=True
    )
    return layout.pack(attended).view(1, *queries.shape), None


AttentionInterface.register(ATTENTION, _attend)


def read_causal_targets(
    model: Any, inputs: Sequence[list[int]], targets: Sequence[list[int]]
) -> Tensor:
    """For training: the state that predicts each piece of each target."""
    pairs = list(zip(inputs, targets, strict=True))
    texts = [prompt + target[:-1] for prompt, target in pairs]
    _check_length(model, max(map(len, texts)))
    predicts = chain(*([False] * (len(prompt) - 1) + [True] * len(t) for prompt, t in pairs))
    return run_in_one_row(model.base_model, texts, causal=True)[torch.tensor([*predicts])]


def _check_length(model: Any, n_positions: int) -> None:
    config = model.config
    limit = min(config.max_position_embeddings, getattr(config, "sliding_window", 0) or n_positions)
    if n_positions > limit:
        raise SentScoreError(
            f"A window of this text takes more than the teacher's {limit} positions. "
            "Lower the window setting of sentscore_ner."
        )
