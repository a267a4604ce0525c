"""The T5 forward pass on packed rows, with a cache that holds a tree of decoder positions."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention

from ..errors import SentScoreError
from ..tagging.sbio import Floats
from .ragged import Ragged
from .tree import Node

HIDDEN = -1


class T5Session:
    """One encoded batch. Implements `tree.Session`."""

    def __init__(self, model: Any, inputs: Sequence[list[int]], vocabulary: list[int]) -> None:
        self.model = model
        self.device = model.device
        self.heads = (model.config.num_heads, model.config.d_kv)
        self.vocabulary = torch.tensor(vocabulary, device=self.device)
        # START is -1, so the start piece goes last.
        self.piece_ids = np.array([*vocabulary, model.config.decoder_start_token_id])
        source = Ragged([len(ids) for ids in inputs], self.device)
        self.source_mask = source.key_mask(model.dtype)
        encoded = self._encode(inputs, source)
        self.cross = [
            [
                source.pad(project(encoded).unflatten(1, self.heads)).contiguous()
                for project in (block.layer[1].EncDecAttention.k, block.layer[1].EncDecAttention.v)
            ]
            for block in model.decoder.block
        ]
        # (layers, keys and values, sentences, heads, slots, size)
        self.cache = encoded.new_zeros(
            len(self.cross), 2, len(inputs), self.heads[0], source.width, self.heads[1]
        )

    def score(self, nodes: Sequence[Node]) -> Floats:
        rows = np.array([node.row for node in nodes])
        # Sentences come longest first, so those that have finished drop off the end.
        queries = Ragged(np.bincount(rows), self.device)
        live = queries.n_sentences
        bias = self._tree_bias(nodes, queries)
        n_slots = bias.shape[-1]
        if n_slots > self.cache.shape[4]:
            self.cache = pad(self.cache[:, :, :live], (0, 0, 0, n_slots))
        pieces = self.piece_ids[[node.piece for node in nodes]]
        where = np.stack([pieces, rows, [node.slots[-1] for node in nodes]])
        ids, row, slot = torch.from_numpy(where).to(self.device)

        x = self.model.decoder.embed_tokens(ids)
        for block, cache, cross in zip(
            self.model.decoder.block, self.cache, self.cross, strict=True
        ):
            own, attention = block.layer[0], block.layer[0].SelfAttention
            normed = own.layer_norm(x)
            cache[0, row, :, slot] = attention.k(normed).unflatten(1, self.heads)
            cache[1, row, :, slot] = attention.v(normed).unflatten(1, self.heads)
            keys, values = cache[:, :live, :, :n_slots]
            x = x + self._attend(attention, normed, queries, keys, values, bias)
            other, mask = block.layer[1], self.source_mask[:live]
            keys, values = (part[:live] for part in cross)
            x = x + self._attend(
                other.EncDecAttention, other.layer_norm(x), queries, keys, values, mask
            )
            x = block.layer[2](x)
        x = self.model.decoder.final_layer_norm(x)
        if self.model.config.scale_decoder_outputs:
            x = x * self.model.config.d_model**-0.5
        log_probs = self.model.lm_head(x).log_softmax(dim=1)[:, self.vocabulary].cpu().numpy()
        if not np.isfinite(log_probs).all():
            raise SentScoreError("The teacher's scores are not finite: its weights are damaged.")
        return log_probs

    def _encode(self, inputs: Sequence[list[int]], source: Ragged) -> Tensor:
        encoder = self.model.encoder
        x = encoder.embed_tokens(torch.tensor([*chain(*inputs)], device=self.device))
        bias = encoder.block[0].layer[0].SelfAttention.compute_bias(source.width, source.width)
        bias = bias + self.source_mask
        for block in encoder.block:
            normed, attention = block.layer[0].layer_norm(x), block.layer[0].SelfAttention
            keys = source.pad(attention.k(normed).unflatten(1, self.heads))
            values = source.pad(attention.v(normed).unflatten(1, self.heads))
            x = block.layer[1](x + self._attend(attention, normed, source, keys, values, bias))
        return encoder.final_layer_norm(x)

    def _attend(
        self, attention: Any, x: Tensor, layout: Ragged, keys: Tensor, values: Tensor, bias: Tensor
    ) -> Tensor:
        queries = layout.pad(attention.q(x).unflatten(1, self.heads))
        mixed = scaled_dot_product_attention(queries, keys, values, attn_mask=bias, scale=1.0)
        return attention.o(layout.pack(mixed))

    def _tree_bias(self, nodes: Sequence[Node], queries: Ragged) -> Tensor:
        """Each node's relative position bias to its ancestors; other slots are hidden from it."""
        depth = max(len(node.slots) for node in nodes)
        distances = np.full((len(nodes), max(max(node.slots) for node in nodes) + 1), HIDDEN)
        countdown = np.arange(depth)[::-1]
        for distance, node in zip(distances, nodes, strict=True):
            distance.put(node.slots, countdown[-len(node.slots) :])
        attention = self.model.decoder.block[0].layer[0].SelfAttention
        by_distance = pad(attention.compute_bias(depth, 1)[0, :, :, 0], (0, 1), value=-torch.inf)
        bias = by_distance[:, torch.from_numpy(distances).to(self.device)]
        return queries.pad(bias.transpose(0, 1))
