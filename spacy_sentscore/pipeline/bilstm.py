"""The student's encoder as a tok2vec architecture. It always computes on the CPU."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, NumpyOps, deserialize_attr, serialize_attr, to_numpy

from ..corpus.words import Words, add_marks, find_words
from ..errors import SentScoreError, require_train_extra
from ..student.cache import ProjectionCache
from ..student.features import BLANK_ROW, FIRST_HASHED_ROW, Features
from ..student.lstm import GATE_SCALES, run_lstm
from ..student.pieces import PieceTable
from ..tagging.sbio import Floats, Ints

# Batches with more distinct words than this gain nothing from the cache.
FEW_WORDS = 64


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
            "cache": ProjectionCache(),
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
    model.attrs["cache"] = ProjectionCache()
    scales = GATE_SCALES[:, None, None]
    model.set_param("W", scales * uniform(size**-0.5, 4, pretrained_width + hash_width, 2 * size))
    model.set_param("b", np.zeros((4, 1, 2 * size), np.float32))
    model.set_param("U", scales[..., None] * uniform(size**-0.5, 4, 2, size, size))


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats], Callable]:
    if is_train:
        model.attrs["marks"] = add_marks(model.attrs["marks"], docs)
    words = find_words(docs, model.attrs["marks"])
    if len(words.orths):
        states, backprop = (_train if is_train else _predict)(model, docs[0].vocab, words)
    else:
        states, backprop = np.zeros((0, model.get_dim("nO")), np.float32), _no_backprop
    output = states
    if len(states) < words.token_bounds[-1]:
        output = np.zeros((words.token_bounds[-1], states.shape[1]), np.float32)
        output[words.tokens] = states
    return [output[start:end] for start, end in pairwise(words.token_bounds)], backprop


def _predict(model: Model, vocab: Vocab, words: Words) -> tuple[Floats, Callable]:
    """Each distinct word of the batch is embedded and projected once."""
    row_of: dict[int, int] = {}
    rows = np.array([row_of.setdefault(orth, len(row_of)) for orth in words.orths.tolist()])

    def project(orths: Iterable[int]) -> Floats:
        return _project(model, _embed(model, vocab, orths)[0])

    if len(row_of) > FEW_WORDS:
        projected = project(row_of)
    else:
        # Optimizers write in place, but whatever changes the weights changes the bias too.
        stamp = model.get_param("b").tobytes()
        projected = model.attrs["cache"].get(stamp, row_of, project)
    states, _ = run_lstm(projected, model.get_param("U"), words.lengths, rows)
    return states.reshape(len(rows), -1), _no_backprop


def _train(model: Model, vocab: Vocab, words: Words) -> tuple[Floats, Callable]:
    embedded, rows = _embed(model, vocab, words.orths.tolist())
    n_words, rate = len(embedded), model.attrs["dropout_rate"]
    input_mask = _mask(embedded.shape, rate) * _mask((n_words, 1), model.attrs["word_dropout"])
    output_mask = _mask((n_words, model.get_dim("nO")), rate)
    embedded *= input_mask
    states, backprop_lstm = run_lstm(_project(model, embedded), model.get_param("U"), words.lengths)

    def backprop(d_output: list[Floats]) -> list:
        d_states = np.concatenate([to_numpy(d) for d in d_output])[words.tokens] * output_mask
        d_projected, dU = backprop_lstm(d_states.reshape(states.shape))
        d_projected = d_projected.reshape(4, n_words, -1)
        hashed = slice(embedded.shape[1] - model.get_dim("nH"), None)
        d_hashed = (d_projected @ model.get_param("W")[:, hashed].mT).sum(axis=0)
        d_hashed *= input_mask[:, hashed]
        dE = np.zeros_like(model.get_param("E"))
        model.ops.scatter_add(dE, rows.ravel().astype("i"), d_hashed.repeat(rows.shape[1], axis=0))
        dE[BLANK_ROW] = 0
        model.inc_grad("E", dE)
        model.inc_grad("W", embedded.T @ d_projected)
        model.inc_grad("b", d_projected.sum(axis=1, keepdims=True))
        model.inc_grad("U", dU)
        return []

    return states.reshape(n_words, -1) * output_mask, backprop


def _embed(model: Model, vocab: Vocab, orths: Iterable[int]) -> tuple[Floats, Ints]:
    strings = vocab.strings
    vectors, rows = model.attrs["features"]([strings[orth] for orth in orths])
    hashed = model.get_param("E").take(rows.T, axis=0).sum(axis=0)
    return np.concatenate([vectors, hashed], axis=1), rows


def _project(model: Model, embedded: Floats) -> Floats:
    projected = embedded @ model.get_param("W")
    projected += model.get_param("b")
    return projected.reshape(4, len(embedded), 2, -1)


def _no_backprop(d_output: list[Floats]) -> list:
    return []


def _mask(shape: tuple[int, ...], rate: float) -> Floats:
    return (np.random.random(shape) >= rate).astype(np.float32) / (1 - rate)


@serialize_attr.register(Features)
def _features_to_bytes(_: Features, features: Features, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps([features.table.pieces, features.table.vectors, features.n_rows])


@deserialize_attr.register(Features)
def _features_from_bytes(_: Features, data: bytes, name: str, model: Model) -> Features:
    pieces, vectors, n_rows = srsly.msgpack_loads(data)
    return Features(PieceTable(pieces, vectors), n_rows)
