"""Labelled files and raw text to Docs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import SentScoreError
from .docs import annotate, tokenise
from .formats import (
    conll,
    docbin,
    doccano,
    huggingface,
    label_studio,
    prodigy,
    rasa,
    raw,
    seq,
    spacy_json,
    table,
)
from .limits import MAX_LABELS
from .lines import read_lines
from .offsets import UNITS, find_unit, from_utf16
from .options import ReadOptions
from .recognition import find_layout, recognise
from .records import Record

__all__ = ["FORMATS", "Labelled", "ReadOptions", "is_labelled", "read_labelled", "read_raw"]

FORMATS: dict[str, Callable[[Path, ReadOptions, list[str]], Iterator[Record]]] = {
    "conll": conll.read,
    "csv": table.read,
    "tsv": table.read,
    "seq": seq.read,
    "prodigy": prodigy.read,
    "doccano": doccano.read,
    "label-studio": label_studio.read,
    "huggingface": huggingface.read,
    "spacy-json": spacy_json.read,
    "rasa": rasa.read,
    "docbin": docbin.read,
}
# The formats that store offsets, and their unit where a file does not settle it.
DEFAULT_UNITS = {
    "prodigy": "code-points",
    "spacy-json": "code-points",
    "doccano": None,
    "label-studio": None,
}
DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Labelled:
    """Docs with `doc.ents` set, and a note for each span changed or dropped or row skipped."""

    docs: list[Doc]
    notes: list[str]


def read_labelled(path: Path, nlp: Language, options: ReadOptions = DEFAULT_OPTIONS) -> Labelled:
    """Read a file in any of `FORMATS`. Docs keep the file's own tokens where it has them."""
    name = _format_name(path, options)
    notes: list[str] = []
    records = list(FORMATS[name](path, options, notes))
    _check_labels(records, notes)
    if name in DEFAULT_UNITS:
        unit = options.offsets or find_unit(records, nlp, DEFAULT_UNITS[name], notes)
        if unit == "utf-16":
            records = [from_utf16(record) for record in records]
    docs = []
    for record in records:
        doc = annotate(record, nlp, notes)
        if record.text.strip():
            docs.append(doc)
        else:
            notes.append(f"{record.where}: skipped, as its text is empty.")
    if not docs:
        raise SentScoreError(" ".join([f"{path} holds no labelled text.", *notes[:1]]))
    return Labelled(docs, notes)


def read_raw(path: Path, nlp: Language) -> Iterator[Doc]:
    """Stream Docs with no annotation from one text a line, JSON Lines or a DocBin."""
    layout = find_layout(path, DEFAULT_OPTIONS)
    if layout == "docbin":
        records = docbin.read_all(path)
    elif layout == "json":
        records = raw.read_json(path)
    elif layout is None:
        records = raw.read_plain(path)
    else:
        raise SentScoreError(
            f"{path} looks like a {layout} file, not raw text. Raw text is one text a line "
            '(.txt), JSON Lines with "text", or a DocBin, such as `convert` writes.'
        )
    return (tokenise(record, nlp) for record in records if record.text.strip())


def is_labelled(path: Path, options: ReadOptions) -> bool:
    """Whether a file that could be either is in a format of labelled data, and not raw text."""
    name = options.format or recognise(path, options)
    if name == "docbin":
        return any(record.entities for record in docbin.read_all(path))
    return name is not None or options != DEFAULT_OPTIONS


def _format_name(path: Path, options: ReadOptions) -> str:
    if options.offsets not in (None, *UNITS):
        raise SentScoreError(f"--offsets is {' or '.join(UNITS)}, not {options.offsets!r}.")
    if options.format not in (None, *FORMATS):
        raise SentScoreError(f"--format is one of {', '.join(FORMATS)}, not {options.format!r}.")
    if name := options.format or recognise(path, options):
        return name
    first = next((number for number, line in read_lines(path) if line.strip()), None)
    if first is None:
        raise SentScoreError(f"{path} is empty.")
    raise SentScoreError(
        f"{path}, line {first}: found no tags or spans in a known format. If the file is "
        f"labelled, name its format with --format: {', '.join(FORMATS)}."
    )


def _check_labels(records: list[Record], notes: list[str]) -> None:
    labels: set[str] = set()
    spellings: dict[str, str] = {}
    for record in records:
        for label in (entity.label for entity in record.entities if entity.label not in labels):
            labels.add(label)
            first = spellings.setdefault(normalize("NFKC", label).casefold().strip(" ."), label)
            if first != label:
                notes.append(
                    f"{record.where}: kept {label!r} as a label of its own, though it looks "
                    f"like {first!r}."
                )
        if len(labels) > MAX_LABELS:
            raise SentScoreError(
                f"{record.where}: the file has more than the limit of {MAX_LABELS:,} labels. "
                "Check that its labels are kinds of entity, not the entities' values."
            )
