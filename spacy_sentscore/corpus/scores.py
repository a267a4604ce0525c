"""The score file: a DocBin whose Docs carry the teacher's score for every tag of every token."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import Packer, Unpacker

from ..errors import SentScoreError
from ..tagging.sbio import FIRST_LABEL, Floats

KEY = "sentscore"
VERSION = 1
EMPTY_MAP = b"\x80"


@dataclass(frozen=True)
class Scores:
    labels: tuple[str, ...]
    values: Floats  # (tokens, tags), in the order O, I, labels
    teacher: str = ""  # the names of its pretrained models
    labelled: bool = False  # the Doc's entities are gold, not the teacher's


def set_scores(doc: Doc, scores: Scores) -> None:
    doc.user_data[KEY] = {
        "version": VERSION,
        "labels": scores.labels,
        "teacher": scores.teacher,
        "labelled": scores.labelled,
        "scores": scores.values.astype("<f4").tobytes(),
    }


def get_scores(doc: Doc) -> Scores | None:
    stored = doc.user_data.get(KEY)
    if stored is None:
        return None
    if stored["version"] > VERSION:
        raise SentScoreError(
            f"These scores have format version {stored['version']}. Upgrade spacy-sentscore."
        )
    labels = tuple(stored["labels"])
    values = np.frombuffer(stored["scores"], dtype="<f4").reshape(-1, FIRST_LABEL + len(labels))
    if len(values) != len(doc):
        raise SentScoreError("A text was tokenised anew after it was scored. Score it again.")
    return Scores(labels, values, stored["teacher"], stored["labelled"])


def to_docbin(docs: Iterable[Doc]) -> DocBin:
    # DocBin sets up a msgpack packer or unpacker per Doc, which costs more than the rest of it.
    docbin, packer = DocBin(["ENT_IOB", "ENT_TYPE"]), Packer(use_bin_type=True)
    for doc in docs:
        docbin.add(doc)
        docbin.user_data.append(packer.pack(doc.user_data))
    docbin.store_user_data = True
    return docbin


def read_docbin(path: Path) -> DocBin:
    try:
        return DocBin(store_user_data=True).from_disk(path)
    except OSError as error:
        raise SentScoreError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise SentScoreError(f"{path} is damaged, or is not a .spacy file.") from error


def read_scored(path: Path, vocab: Vocab) -> list[Doc]:
    docbin = read_docbin(path)
    packed, docbin.user_data = b"".join(data or EMPTY_MAP for data in docbin.user_data), []
    user_data = Unpacker(BytesIO(packed), raw=False, use_list=False, max_buffer_size=2**31 - 1)
    docs = list(docbin.get_docs(vocab))
    for number, doc in enumerate(docs, start=1):
        doc.user_data = user_data.unpack()
        if get_scores(doc) is None:
            raise SentScoreError(
                f"{path}, document {number}: there are no teacher scores. "
                "Make the file with 'python -m spacy sentscore score'."
            )
    return docs
