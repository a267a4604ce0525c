"""Telling a file's format from its name and its first records."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from ..errors import SentScoreError
from .formats import doccano, huggingface, label_studio, prodigy, seq, spacy_json, table
from .json_rows import read_rows
from .lines import opening, read_lines
from .options import ReadOptions
from .tags import TAG

# In this order, since Hugging Face rows may also have "spans" and Prodigy rows a "label".
JSON_FORMATS = {
    "spacy-json": spacy_json.matches,
    "label-studio": label_studio.matches,
    "huggingface": huggingface.matches,
    "prodigy": prodigy.matches,
    "doccano": doccano.matches,
}
JSON_START = re.compile(r'\{\s*"[^"]*"\s*:|\[\s*(\{\s*"|\[\s*"|"[^\n]*"\s*,\s*\{)')
ZLIB_START = b"x\x9c"


def recognise(path: Path, options: ReadOptions) -> str | None:
    """The name of the file's labelled format, or None if it shows no sign of labels."""
    # On its own, seq.in is also good raw text.
    layout = "seq" if path.name == "seq.in" else find_layout(path, options)
    return _json_format(path) if layout == "json" else layout


def find_layout(path: Path, options: ReadOptions) -> str | None:
    """As `recognise`, but reading only the first lines, so that all JSON is just "json"."""
    suffix = path.suffix.lower()
    if seq.matches(path):
        return "seq"
    with opening(path), path.open("rb") as file:
        if suffix == ".spacy" or file.read(2) == ZLIB_START:
            return "docbin"
    lines = list(islice((line[:1000] for _, line in read_lines(path) if line.strip()), 100))
    if suffix in (".json", ".jsonl", ".ndjson") or JSON_START.match("\n".join(lines).lstrip()):
        return "json"
    if suffix in (".yml", ".yaml") or any(line.rstrip() == "nlu:" for line in lines):
        return "rasa"
    header = table.find_header(lines, options)
    if suffix == ".csv":
        return "csv"
    if header and (
        suffix == ".tsv" or _has_tag_column(lines[header.index + 1 :], header.delimiter)
    ):
        return "tsv" if header.delimiter == "\t" else "csv"
    if suffix in (".conll", ".conllu", ".bio", ".iob", ".tsv"):
        return "conll"
    if any(_has_tag_column(lines, mark) for mark in ("\t", None)):
        return "conll"
    return "csv" if any(_has_tag_column(lines, mark) for mark in ",;") else None


def _has_tag_column(lines: list[str], delimiter: str | None) -> bool:
    rows = [line.split(delimiter) for line in lines if not line.startswith(("#", "-DOCSTART-"))]
    tags = [
        ((len(row), index), cell.strip(' "'))
        for row in rows
        for index, cell in enumerate(row)
        if len(row) > 1 and TAG.fullmatch(cell.strip(' "'))
    ]
    # "U-Haul" or "O Canada" in a short file of ordinary text is not a column of tags.
    if delimiter != "\t" and (len(rows) < 2 or all(tag != "O" for _, tag in tags)):
        return False
    return any(count > 0.7 * len(rows) for count in Counter(place for place, _ in tags).values())


def _json_format(path: Path) -> str | None:
    found = None
    for where, row in read_rows(path):
        name = next((name for name, matches in JSON_FORMATS.items() if matches(row)), found)
        if found and name != found:
            raise SentScoreError(
                f"{where}: this row is in {name} format, but earlier rows are in {found} format. "
                "Put each format in its own file, or choose one with --format."
            )
        found = name
    return found
