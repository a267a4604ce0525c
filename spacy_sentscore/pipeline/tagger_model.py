"""The student's output layer on top of any tok2vec layer. It always computes on the CPU."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, NumpyOps, get_array_module, to_numpy

from ..errors import SentScoreError
from ..tagging.sbio import Floats


@registry.architectures("spacy-sentscore.Tagger.v1")
def build_tagger_model(tok2vec: Model) -> Model[list[Doc], Floats]:
    """Logits for all the tokens of a batch, (tokens, tags), in training and prediction alike."""
    return Model(
        "sentscore_tagger",
        _forward,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        params={"W": None, "b": None},
        ops=NumpyOps(),
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    tok2vec = model.layers[0]
    tok2vec.initialize(X=X)
    model.set_param("W", np.zeros((tok2vec.get_dim("nO"), Y.shape[1]), np.float32))
    model.set_param("b", np.zeros(Y.shape[1], np.float32))


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats, Callable]:
    tok2vec, W = model.layers[0], model.get_param("W")
    by_doc, backprop_tok2vec = tok2vec(docs, is_train)
    # A transformer gives an empty Doc no columns either.
    vectors = np.concatenate([to_numpy(array) for array in by_doc if len(array)])
    # A listener whose upstream has not run gives zeros, which would find nothing in silence.
    if vectors.shape[1] != len(W) or not (is_train or vectors.any() or _was_run(tok2vec, docs)):
        raise SentScoreError(
            "The tagger listens to a tok2vec component that has not run. Add that component "
            "before it, or call replace_listeners on the pipeline that the tagger comes from."
        )

    def backprop(d_logits: Floats) -> Any:
        model.inc_grad("W", vectors.T @ d_logits)
        model.inc_grad("b", d_logits.sum(axis=0))
        d_vectors = get_array_module(by_doc[0]).asarray(d_logits @ W.T)
        bounds = np.cumsum([0, *map(len, by_doc)]).tolist()
        return backprop_tok2vec([d_vectors[start:end] for start, end in pairwise(bounds)])

    return vectors @ W + model.get_param("b"), backprop


def _was_run(tok2vec: Model, docs: list[Doc]) -> bool:
    """A transformer that has run gives zeros too, for characters that it drops."""
    return "listener" not in tok2vec.name or any(getattr(doc._, "trf_data", None) for doc in docs)
