"""T5 as the search sees it: a cache of keys and values that holds a tree of positions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from ..errors import SentScoreError
from ..tagging.sbio import Floats
from .linears import scoring_kernel
from .ragged import Ragged
from .t5 import PackedT5
from .tree import Node

HIDDEN = -1
# More rows of logits than this are too large for the allocator to reuse their memory.
HEAD_ROWS = 128


class T5Scorer:
    """A model's weights, laid out for scoring the pieces in `vocabulary`."""

    def __init__(self, model: Any, vocabulary: list[int], reduced: bool) -> None:
        kernel = scoring_kernel(model.device, reduced)
        self.t5 = PackedT5(model, kernel, dropout=0.0)
        # START is -1, so the start piece goes last.
        self.piece_ids = np.array([*vocabulary, model.config.decoder_start_token_id])
        self._wanted = model.lm_head.weight[vocabulary].T
        # A trained teacher gives next to no probability to the other pieces, which take two fifths
        # of T5-small's decoder. Reduced precision leaves them out of the softmax.
        self._all = None if reduced else kernel(model.lm_head.weight)

    def log_probs(self, x: Tensor) -> Tensor:
        logits = x @ self._wanted
        if self._all is None:
            return logits.log_softmax(dim=1)
        parts = x.split(HEAD_ROWS) if x.is_cpu else [x]
        totals = torch.cat([self._all(part).logsumexp(dim=1, keepdim=True) for part in parts])
        return logits - totals


class T5Session:
    """One encoded batch. Implements `tree.Session`."""

    def __init__(self, scorer: T5Scorer, inputs: Sequence[list[int]]) -> None:
        self.scorer, self.t5 = scorer, scorer.t5
        self.source = self.t5.encode(inputs)
        # Keys and values, (sentences, heads, slots, size). A target is about as long as its input.
        self.cache = [[torch.zeros_like(part) for part in layer] for layer in self.source.cross]
        self._by_distance = torch.zeros(0, 0)

    def score(self, nodes: Sequence[Node]) -> Floats:
        rows = np.array([node.row for node in nodes])
        # Sentences come longest first, so those that have finished drop off the end.
        layout = Ragged(np.bincount(rows), self.t5.device)
        bias = self._tree_bias(nodes, layout)
        live, n_slots = layout.n_sentences, bias.shape[-1]
        if n_slots > self.cache[0][0].shape[2]:
            more = (0, 0, 0, n_slots)
            self.cache = [[pad(part[:live], more) for part in layer] for layer in self.cache]
        pieces = self.scorer.piece_ids[[node.piece for node in nodes]]
        where = np.stack([pieces, rows, [node.slots[-1] for node in nodes]])
        ids, row, slot = torch.from_numpy(where).to(self.t5.device)

        def remember(depth: int, new_keys: Tensor, new_values: Tensor) -> tuple[Tensor, Tensor]:
            keys, values = self.cache[depth]
            keys[row, :, slot], values[row, :, slot] = new_keys, new_values
            return keys[:live, :, :n_slots], values[:live, :, :n_slots]

        decoded = self.t5.decode(ids, layout, self.source, bias, remember)
        log_probs = self.scorer.log_probs(decoded).cpu().numpy()
        if not np.isfinite(log_probs).all():
            raise SentScoreError("The teacher's scores are not finite: its weights are damaged.")
        return log_probs

    def _tree_bias(self, nodes: Sequence[Node], layout: Ragged) -> Tensor:
        """Each node's relative position bias to its ancestors; other slots are hidden from it."""
        depth = max(len(node.slots) for node in nodes)
        distances = np.full((len(nodes), max(max(node.slots) for node in nodes) + 1), HIDDEN)
        countdown = np.arange(depth)[::-1]
        for distance, node in zip(distances, nodes, strict=True):
            distance.put(node.slots, countdown[-len(node.slots) :])
        if depth >= self._by_distance.shape[1]:
            bias = self.t5.decoder_bias(4 * depth + 32, 1)[:, :, 0]
            self._by_distance = pad(bias, (0, 1), value=-torch.inf)
        bias = self._by_distance[:, torch.from_numpy(distances).to(self.t5.device)]
        return layout.pad(bias.transpose(0, 1))
