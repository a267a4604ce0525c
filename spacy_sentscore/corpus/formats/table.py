"""CSV and TSV with a header and one token a row."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ...errors import SentScoreError
from ..columns import chosen_column, find_tag_column
from ..lines import read_lines
from ..options import ReadOptions
from ..records import Record
from ..tags import TAG, TaggedWord, read_tag_names, tagged_record

WORD_NAMES = ("token", "tokens", "word", "words", "form", "text")
TAG_NAMES = ("nertag", "nertags", "ner", "tag", "tags", "label", "labels")
NUMBER = "(id|idx|index|no|nr|num|number)?"
SENTENCE_NAME = re.compile(f"(sentence|sent|utterance|query|example){NUMBER}|sid")
DOCUMENT_NAME = re.compile(f"(document|doc){NUMBER}")

Rows = list[tuple[str, list[str]]]


@dataclass(frozen=True)
class Header:
    index: int
    delimiter: str
    names: list[str]


def find_header(lines: Sequence[str], options: ReadOptions) -> Header | None:
    """The first line that names the column of tokens. Spreadsheets may put a title above it."""
    wanted = {*WORD_NAMES, _key(options.text_key or "text")}
    numbered = (options.text_key or "").isdecimal()
    for index, line in enumerate(lines[:100]):
        for delimiter in "\t,;|":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip() for cell in cells]
            filled = list(filter(None, names))
            if len(filled) < 2:
                continue
            if any(map(TAG.fullmatch, filled)):
                return None
            if numbered or not wanted.isdisjoint(map(_key, filled)):
                return Header(index, delimiter, names)
    return None


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    lines = [line for _, line in read_lines(path)]
    if not any(line.strip() for line in lines):
        return
    header = find_header(lines, options)
    if header is None:
        raise SentScoreError(
            f"{path}, line 1: found no header that names a column of tokens. Add one such as "
            "'sentence_id,token,tag', or name the column with --text-key."
        )
    for number, line in enumerate(lines[: header.index], 1):
        if line.strip(' \t,;|"'):
            notes.append(f"{path}, line {number}: skipped, as it is above the header.")
    rows = _read_rows(path, lines, header)
    filled = [cells for _, cells in rows if any(cells)]
    word, tag = _columns(filled, header.names, options, f"{path}, line {header.index + 1}")
    names = read_tag_names(options.tag_names)
    sentences = list(_sentences(rows, header.names, notes))
    if len(sentences) == 1:
        notes.append(
            f"{rows[0][0]}: read all {len(filled)} tokens as one sentence. Blank rows or a "
            "'sentence_id' column would split them."
        )
    for sentence in sentences:
        for where, cells in sentence:
            if "\n" in cells[word]:
                raise SentScoreError(
                    f'{where}: the token runs over several lines. Write a " token as """".'
                )
        words = [TaggedWord(where, cells[word], cells[tag]) for where, cells in sentence]
        yield tagged_record(words, names, notes)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()) or name


def _read_rows(path: Path, lines: list[str], header: Header) -> Rows:
    body = [f"{line}\n" for line in lines[header.index + 1 :]]
    # Spreadsheets quote TSV as they do CSV, but scripts write a " token bare.
    bare = header.delimiter == "\t" and any(
        cell.startswith('"') and not re.fullmatch(r'"([^"]|"")*"', cell)
        for line in lines
        for cell in line.split("\t")
    )
    reader = csv.reader(
        body,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    rows, width = [], len(header.names)
    where = f"{path}, line {header.index + 2}"
    try:
        for row in reader:
            cells = [cell.strip() for cell in row] + [""] * (width - len(row))
            if any(cells[width:]):
                raise SentScoreError(
                    f"{where}: the row has {len(cells)} cells and the header {width}. "
                    f"Put quotes around a cell that holds {header.delimiter!r}."
                )
            # The header comes again where files were joined.
            repeated = [cell.lstrip("\ufeff") for cell in cells[:width]] == header.names
            rows.append((where, [""] * width if repeated else cells[:width]))
            where = f"{path}, line {header.index + 2 + reader.line_num}"
    except csv.Error as error:
        raise SentScoreError(f'{where}: {error}. Write a " token as """".') from error
    return rows


def _columns(
    rows: list[list[str]], header: list[str], options: ReadOptions, where: str
) -> tuple[int, int]:
    """The indices of the token and of the tag."""
    keys = [_key(name) for name in header]
    if options.text_key:
        word = chosen_column(options.text_key, "--text-key", header, where)
    else:
        word = next(keys.index(name) for name in WORD_NAMES if name in keys)
    if options.tag_column:
        return word, chosen_column(options.tag_column, "--tag-column", header, where)
    named = next((keys.index(name) for name in TAG_NAMES if name in keys), word)
    tag = find_tag_column(rows, header, where, default=named)
    if tag == word:
        raise SentScoreError(
            f"{where}: no column holds tags such as O and B-city. The table needs one token a "
            "row; name the column of its tag with --tag-column."
        )
    return word, tag


def _sentences(rows: Rows, header: list[str], notes: list[str]) -> Iterator[Rows]:
    """Split where an id changes or, with no sentence id, at blank rows."""
    keys = [_key(name) for name in header]
    ids = [i for i, key in enumerate(keys) if SENTENCE_NAME.fullmatch(key)]
    if not ids and "id" in keys:
        # A plain "id" numbers sentences if it repeats, and tokens if it does not.
        i = keys.index("id")
        if any(a[i] and any(b) and b[i] in (a[i], "") for (_, a), (_, b) in pairwise(rows)):
            ids = [i]
    split_at_blanks = not ids
    ids += [i for i, key in enumerate(keys) if DOCUMENT_NAME.fullmatch(key)]
    sentence: Rows = []
    current, seen = ("",) * len(ids), set()
    for where, cells in rows:
        # An id may stand on its sentence's first row only, as merged cells are saved.
        key = tuple(cells[i] or last for i, last in zip(ids, current, strict=True))
        if sentence and (key != current or (not any(cells) and (split_at_blanks or not any(key)))):
            yield sentence
            sentence = []
        if key != current and key in seen:
            notes.append(f"{where}: read as a new sentence, though its id was used further up.")
        current = key
        seen.add(key)
        if any(cells):
            sentence.append((where, cells))
    if sentence:
        yield sentence
