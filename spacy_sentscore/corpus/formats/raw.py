"""Text with no labels: lines, a column of a table or of JSON rows, a DocBin, or a folder."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...errors import SentScoreError
from ..annotation import names
from ..annotation.fields import as_object, field
from ..annotation.records import Record
from ..files import streams
from ..files.cells import Header, has_bare_quotes
from ..files.rows import read_head
from ..options import ReadOptions
from ..origin import Origin, make_room
from . import docbin

Item = Record | SentScoreError
# The text's key is that of the first of this many rows that has one.
FIRST_ROWS = 20
TABLES = (".csv", ".tsv")
# The files of a folder that are read.
SUFFIXES = (".txt", ".text", ".md", ".jsonl", ".ndjson", ".json", ".parquet", ".spacy", *TABLES)
TEXT_KEYS = (*names.TEXT, "body", "message", "description", "comment", "review", "abstract")


def find_files(folder: Path, notes: list[str]) -> list[Path]:
    """Those under `folder` that may hold text, in order. Hidden ones are passed over."""
    try:
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
    except OSError as error:
        raise SentScoreError(f"{folder} cannot be read: {error.strerror}.") from error
    paths = [p for p in paths if not any(part[0] == "." for part in p.relative_to(folder).parts)]
    if others := [path for path in paths if path.suffix.lower() not in SUFFIXES]:
        notes.append(
            f"{others[0]}: skipped (files like it: {len(others):,}), as only files that end in "
            f"{', '.join(SUFFIXES)} are read from a folder."
        )
    return [path for path in paths if path.suffix.lower() in SUFFIXES]


def read(path: Path, layout: str | None, options: ReadOptions, name: str | None) -> Iterator[Item]:
    """`name` is the file's within a folder, which then joins each text's fields."""
    place = {"file": name} if name else {}
    if layout is None:
        for number, line in streams.stream_lines(path, options):
            if isinstance(line, SentScoreError):
                yield line
            elif line.strip():
                origin = Origin({**place, "line": number}) if name else None
                yield Record(
                    f"{path}, line {number}", line, origin=origin, line=None if name else number
                )
        return
    items = docbin.read_all(path) if layout == "docbin" else _read_rows(path, layout, options)
    for item in items:
        if isinstance(item, Record) and name:
            origin = item.origin or Origin()
            fields = place | make_room(origin.fields, place)
            item = replace(item, origin=replace(origin, fields=fields))
        yield item


def _read_rows(path: Path, layout: str, options: ReadOptions) -> Iterator[Item]:
    rows: Iterator[streams.Row]
    if layout == "table":
        head = read_head(path, options, checked=False)
        header, column = _find_header(path, head, options)
        is_bare = has_bare_quotes(head, header, cut_short=True)
        rows = streams.stream_table(path, header, column, not is_bare, options)
    else:
        rows = (
            streams.stream_json(path, options) if layout == "json" else streams.stream_parquet(path)
        )
    first = list(islice(rows, FIRST_ROWS))
    key = _first_text_key(first, options)
    for where, row in chain(first, rows):
        yield row if isinstance(row, SentScoreError) else _record(row, key, where)


def _first_text_key(rows: list[streams.Row], options: ReadOptions) -> str:
    errors = []
    for where, row in rows:
        try:
            if isinstance(row, dict):
                return _text_key(list(row), where, options)
        except SentScoreError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    return "text"


def _record(row: Any, key: str, where: str) -> Item:
    try:
        is_empty = as_object(row, where).get(key, "") is None
        text = "" if is_empty else field(row, [key], str, where)
    except SentScoreError as error:
        return error
    return Record(where, text, origin=Origin({k: v for k, v in row.items() if k != key}), key=key)


def _text_key(keys: list[str], where: str, options: ReadOptions) -> str:
    given = options.text_key
    found = names.keys_named(keys, (given or "text",))
    found = found or (() if given else names.keys_named(keys, TEXT_KEYS))
    if len(found) == 1 or (found and (given or "text" in found)):
        return found[0]
    if found:
        problem = f"{' and '.join(map(repr, found))} may each be the text"
    else:
        problem = f"{given or 'text'!r} is missing"
    raise SentScoreError(
        f"{where}: {problem}. Name the key or column of the text with --text-key. There are: "
        f"{', '.join(map(str, keys[:20]))}."
    )


def _find_header(path: Path, head: list[str], options: ReadOptions) -> tuple[Header, int]:
    """The first line that names the text's column, and that column. A title may stand above it."""
    wanted = (options.text_key,) if options.text_key else TEXT_KEYS
    usual = "\t" if path.suffix.lower() == ".tsv" else ","
    candidates = [
        Header(index, mark, _cells(line, mark), f"{mark} " in line)
        for index, line in enumerate(head[:10])
        if line.strip()
        for mark in sorted(f"{usual}\t,;|", key=lambda mark: -len(_cells(line, mark)))[:1]
    ]
    if not candidates:
        raise SentScoreError(f"{path} is empty.")
    # A title has fewer cells than the header, and a row that merely holds such a word does not.
    widths = [sum(map(bool, own.names)) for own in candidates]
    wider = (own for n, own in enumerate(candidates) if widths[n] > max([0, *widths[:n]]))
    header = next((own for own in wider if names.keys_named(own.names, wanted)), candidates[0])
    where = f"{path}, line {header.index + 1}"
    column = header.names.index(_text_key(header.names, where, options))
    if twice := [name for name in header.names if name and header.names.count(name) > 1]:
        raise SentScoreError(f"{where}: two columns are named {twice[0]!r}. Rename one.")
    filled = [own or f"column {n}" for n, own in enumerate(header.names, 1)]
    return replace(header, names=filled), column


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]
