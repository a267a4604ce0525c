"""The student's encoder as a tok2vec architecture. It always computes on the CPU."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, NumpyOps, deserialize_attr, serialize_attr, to_numpy

from ..corpus.words import add_marks, find_words
from ..errors import SentScoreError, require_train_extra
from ..student.features import BLANK_ROW, FIRST_HASHED_ROW, Features
from ..student.lstm import run_lstm
from ..student.pieces import PieceTable
from ..tagging.sbio import Floats


@registry.architectures("spacy-sentscore.BiLSTM.v1")
def build_bilstm(
    width: int,
    hash_width: int,
    hash_rows: int,
    pretrained: str | None,
    pretrained_width: int,
    word_dropout: float,
) -> Model[list[Doc], list[Floats]]:
    """A BiLSTM of `width` / 2 units each way, over hashed and pretrained word features.

    `pretrained` is the T5 model whose piece embeddings are copied in, when it is initialized.
    """
    if width % 2:
        raise SentScoreError(f"The BiLSTM's width must be even, not {width}.")
    no_pieces = PieceTable([], np.zeros((0, pretrained_width if pretrained else 0), np.int8))
    return Model(
        "sentscore_bilstm",
        _forward,
        init=_initialize,
        dims={"nO": width, "nH": hash_width},
        params={"E": None, "W": None, "b": None, "U": None},
        attrs={
            "features": Features(no_pieces, hash_rows),
            "pretrained": pretrained,
            "marks": [],
            "word_dropout": word_dropout,
            "dropout_rate": 0.0,
        },
        ops=NumpyOps(),
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    features = model.attrs["features"]
    pretrained_width = features.table.vectors.shape[1]
    if model.attrs["pretrained"]:
        require_train_extra("Copying pretrained features", "torch", "transformers")
        from ..teacher.loading import load_piece_embeddings

        pieces, embeddings = load_piece_embeddings(model.attrs["pretrained"])
        table = PieceTable.compress(pieces, embeddings, pretrained_width)
        model.attrs["features"] = Features(table, features.n_rows)
    size, hash_width = model.get_dim("nO") // 2, model.get_dim("nH")

    def uniform(limit: float, *shape: int) -> Floats:
        return np.random.uniform(-limit, limit, shape).astype(np.float32)

    hashed = uniform(0.1, features.n_rows, hash_width)
    hashed[:FIRST_HASHED_ROW] = 0
    model.set_param("E", hashed)
    model.set_param("W", uniform(size**-0.5, pretrained_width + hash_width, 8 * size))
    model.set_param("b", np.zeros(8 * size, np.float32))
    model.set_param("U", uniform(size**-0.5, 2, size, 4 * size))


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats], Callable]:
    if is_train:
        model.attrs["marks"] = add_marks(model.attrs["marks"], docs)
    words = find_words(docs, model.attrs["marks"])
    output = np.zeros((words.token_bounds[-1], model.get_dim("nO")), np.float32)
    by_doc = [output[start:end] for start, end in pairwise(words.token_bounds.tolist())]
    if not len(words.orths):
        return by_doc, lambda d_output: []
    E, W, b, U = (model.get_param(name) for name in ("E", "W", "b", "U"))
    strings = docs[0].vocab.strings
    vectors, rows = model.attrs["features"]([strings[orth] for orth in words.orths.tolist()])
    embedded = np.hstack([vectors, E[rows].sum(axis=1)])
    rate, word_rate = (model.attrs[name] * is_train for name in ("dropout_rate", "word_dropout"))
    input_mask = _mask(embedded.shape, rate) * _mask((len(embedded), 1), word_rate)
    embedded *= input_mask
    projected = (embedded @ W + b).reshape(len(embedded), 2, -1)
    states, backprop_lstm = run_lstm(projected, U, np.diff(words.bounds))
    output_mask = _mask((len(states), output.shape[1]), rate)
    output[words.tokens] = states.reshape(len(states), -1) * output_mask

    def backprop(d_output: list[Floats]) -> list:
        d_states = np.concatenate([to_numpy(d) for d in d_output])[words.tokens] * output_mask
        d_projected, dU = backprop_lstm(d_states.reshape(states.shape))
        d_projected = d_projected.reshape(len(embedded), -1)
        hashed = slice(vectors.shape[1], None)
        d_hashed = d_projected @ W[hashed].T * input_mask[:, hashed]
        dE = np.zeros_like(E)
        model.ops.scatter_add(dE, rows.ravel().astype("i"), d_hashed.repeat(rows.shape[1], axis=0))
        dE[BLANK_ROW] = 0
        model.inc_grad("E", dE)
        model.inc_grad("W", embedded.T @ d_projected)
        model.inc_grad("b", d_projected.sum(axis=0))
        model.inc_grad("U", dU)
        return []

    return by_doc, backprop


def _mask(shape: tuple[int, ...], rate: float) -> Floats:
    if not rate:
        return np.ones(shape, np.float32)
    return (np.random.random(shape) >= rate).astype(np.float32) / (1 - rate)


@serialize_attr.register(Features)
def _features_to_bytes(_: Features, features: Features, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps([features.table.pieces, features.table.vectors, features.n_rows])


@deserialize_attr.register(Features)
def _features_from_bytes(_: Features, data: bytes, name: str, model: Model) -> Features:
    pieces, vectors, n_rows = srsly.msgpack_loads(data)
    return Features(PieceTable(pieces, vectors), n_rows)
