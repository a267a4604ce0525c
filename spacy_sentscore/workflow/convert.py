"""Any labelled file to a DocBin."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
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


def convert(path: Path, output: Path, lang: str, options: ReadOptions) -> list[Doc]:
    docs = read_gold(path, blank(lang), options)
    check_output(output, path)
    write_atomically(output, DocBin(docs=docs, store_user_data=True).to_bytes())
    return docs
