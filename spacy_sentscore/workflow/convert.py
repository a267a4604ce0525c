"""Labelled files to a DocBin."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from tqdm import tqdm
from wasabi import msg

from ..corpus.reading import ReadOptions, read_labelled
from .files import check_output, write_atomically
from .pipelines import blank


def read_gold(path: Path, nlp: Language, options: ReadOptions) -> list[Doc]:
    """Read a labelled file, and print every change that reading it took."""
    labelled = read_labelled(path, nlp, options)
    for note in labelled.notes:
        msg.warn(note)
    return labelled.docs


def with_progress(docs: Iterable[Doc]) -> Iterable[Doc]:
    """A count of the texts read, shown only if reading them takes a while."""
    return tqdm(docs, "Reading", unit="text", unit_scale=True, delay=2, leave=False)


def convert(paths: Sequence[Path], output: Path, lang: str, options: ReadOptions) -> list[Doc]:
    nlp = blank(lang)
    docs = [doc for path in paths for doc in read_gold(path, nlp, options)]
    for path in paths:
        check_output(output, ".spacy", path)
    write_atomically(output, DocBin(docs=docs, store_user_data=True).to_bytes())
    return docs
