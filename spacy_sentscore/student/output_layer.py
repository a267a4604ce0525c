"""The student's output layer on top of any tok2vec layer."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from thinc.api import Model, NumpyOps, get_array_module, to_numpy

from ..tagging.sbio import Floats
from . import bilstm
from .prepared import PreparedModel


def make_output_layer(tok2vec: Model) -> Model:
    """Logits for all the tokens of a batch, (tokens, tags), in training and prediction alike."""
    return PreparedModel(
        "sentscore_tagger",
        _forward,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        params={"W": None, "b": None},
        ops=NumpyOps(),
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    """`X` is a list of Docs, and `Y` has a column for each tag."""
    tok2vec = model.layers[0]
    tok2vec.initialize(X=X)
    # From zeros, all units below would at first get the same push, and end up more alike.
    width = tok2vec.get_dim("nO")
    weights = np.random.uniform(-1, 1, (width, Y.shape[1])) / np.sqrt(width)
    model.set_param("W", weights.astype(np.float32))
    model.set_param("b", np.zeros(Y.shape[1], np.float32))


def _forward(model: Model, docs: list, is_train: bool) -> tuple[Floats, Callable]:
    tok2vec, W = model.layers[0], model.get_param("W")
    by_doc, backprop_tok2vec = tok2vec(docs, is_train)
    # A transformer gives an empty Doc no columns either.
    vectors = np.concatenate([to_numpy(array) for array in by_doc if len(array)])

    def backprop(d_logits: Floats) -> Any:
        model.inc_grad("W", vectors.T @ d_logits)
        model.inc_grad("b", d_logits.sum(axis=0))
        d_vectors = get_array_module(by_doc[0]).asarray(d_logits @ W.T)
        bounds = np.cumsum([0, *map(len, by_doc)]).tolist()
        return backprop_tok2vec([d_vectors[start:end] for start, end in pairwise(bounds)])

    return vectors @ W + model.get_param("b"), backprop


def check_shapes(model: Model, n_tags: int) -> None:
    """Of a model that was read from a file, and of a BiLSTM that it holds."""
    tok2vec, W, b = model.layers[0], model.get_param("W"), model.get_param("b")
    width = tok2vec.maybe_get_dim("nO") or len(W)
    if (W.shape, b.shape) != ((width, n_tags), (n_tags,)):
        raise ValueError(f"its weights are {W.shape}, where {n_tags} tags need {(width, n_tags)}")
    if not (np.isfinite(W).all() and np.isfinite(b).all()):
        raise ValueError("its weights are not all numbers")
    if isinstance(tok2vec, bilstm.BiLSTM):
        bilstm.check_shapes(tok2vec)
