"""Copying word features out of pretrained models, when a BiLSTM is initialized."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import spacy
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from ..errors import SentScoreError, require_extra
from ..student.compression import compress
from ..student.features import FeaturesV2, Table
from ..student.features_v1 import MAX_PIECES, FeaturesV1
from ..student.pieces import PieceTable
from ..student.word_vectors import WordTable
from .model_choice import Setting, choose_feature_models, is_cased, named_models

# The attribute in which `ShowCorpus.v1` leaves the training texts, until the model is initialized.
CORPUS = "corpus"


@dataclass(frozen=True)
class Sources:
    pretrained: str | None
    encoder: Setting
    vectors: str | None


def copy_v1(model: Model) -> None:
    features = model.attrs["features"]
    for name in named_models(model.attrs["pretrained"]):
        whole, source = _load_pieces(name)
        rows = [row for row, piece in enumerate(whole.pieces) if piece == piece.lower()][
            :MAX_PIECES
        ]
        vectors = compress(whole.vectors[rows], features.width)
        table = PieceTable([whole.pieces[row] for row in rows], vectors)
        model.attrs.update(features=FeaturesV1(table, features.n_rows), sources=[source])


def copy_v2(names: Sources, width: int, model: Model, docs: Sequence[Doc]) -> None:
    """`docs` is text of the kind that the student will read."""
    tables: list[Table] = []
    sources = []
    cased = is_cased([doc.text for doc in docs])
    words = {token.lower_ for doc in docs for token in doc}
    words |= set(map(str.capitalize, words))
    lang = docs[0].lang_ if docs else "en"
    for name in choose_feature_models(names.encoder, names.pretrained, lang):
        whole, source = _load_pieces(name)
        tables.append(whole.shrunk(width, words))
        sources.append(source)
    for name in named_models(names.vectors):
        table, source = _load_word_vectors(name, width, words)
        tables.append(table)
        sources.append(source)
    features = FeaturesV2(tables, model.attrs["features"].n_rows, cased)
    model.attrs.update(features=features, sources=sources)


def check_models(encoder: Setting, pretrained: Setting, lang: str) -> None:
    """That those from which `copy_v2` would copy can be found."""
    from ..teacher.models.loading import check_exists

    for name in choose_feature_models(encoder, pretrained, lang):
        check_exists(name)


def _load_pieces(name: str) -> tuple[PieceTable, str]:
    require_extra("train", "Copying pretrained features", "torch", "transformers")
    from ..teacher.models.piece_embeddings import load_piece_embeddings

    own = load_piece_embeddings(name)
    table = PieceTable(own.pieces, own.vectors, own.ignores_case, own.ignores_accents)
    return table, own.source


def load_vocab(name: str) -> tuple[spacy.Vocab, str]:
    """The vocabulary of a pipeline that has word vectors, and the pipeline's name."""
    try:
        nlp = spacy.load(name)
    except (OSError, ValueError, ImportError) as error:
        raise SentScoreError(
            f"Cannot load the vectors of {name!r}. Give an installed spaCy pipeline, such as "
            f"en_core_web_md, or the folder of one. {error}"
        ) from error
    if not getattr(nlp.vocab.vectors, "key2row", None):
        raise SentScoreError(
            f"The pipeline {name!r} has no table of word vectors. Pipelines whose names end in _sm "
            "or _trf have none, and floret vectors cannot be used."
        )
    return nlp.vocab, f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}"


def _load_word_vectors(name: str, width: int, words: Collection[str]) -> tuple[WordTable, str]:
    vocab, source = load_vocab(name)
    strings, vectors = vocab.strings, vocab.vectors
    row_of = {strings[key]: row for key, row in vectors.key2row.items() if key in strings}
    return WordTable.shrunk(row_of, to_numpy(vectors.data), width, words), source
