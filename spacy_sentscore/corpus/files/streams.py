"""The rows of a file one at a time, for raw text, which may be larger than memory.

A row that cannot be read comes as an error in its place, so that a caller may go on after it.
"""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import SentScoreError
from ..limits import MAX_LINE_CHARACTERS
from ..options import ReadOptions
from . import json_rows
from .cells import Header
from .lines import line_fault, opening, read_lines
from .parquet_rows import import_arrow, to_rows

Row = tuple[str, Any]  # where it stands, and its value or a SentScoreError
PARQUET_ROWS = 1024


def stream_lines(path: Path, options: ReadOptions) -> Iterator[tuple[int, str | SentScoreError]]:
    for number, line in read_lines(path, options, checked=False):
        yield number, line_fault(f"{path}, line {number}", line, options) or line


def stream_json(path: Path, options: ReadOptions) -> Iterator[Row]:
    lines = (line.strip() for _, line in read_lines(path, options, checked=False))
    first = next(filter(None, lines), "")
    # Only JSON Lines can be streamed; an array or indented JSON is read whole.
    is_lines = path.suffix.lower() in (".jsonl", ".ndjson") and first != "{" and first[:1] != "["
    if not (is_lines or (first.startswith("{") and first.endswith("}"))):
        yield from json_rows.read(path, options)
        return
    for number, line in stream_lines(path, options):
        where = f"{path}, line {number}"
        if isinstance(line, SentScoreError):
            yield where, line
        elif line := line.lstrip("\ufeff").strip():
            yield where, _decode_line(line, where)


def _decode_line(line: str, where: str) -> Any:
    try:
        row, end = json_rows.decode(line, where)
    except SentScoreError as error:
        return error
    if end < len(line):
        return SentScoreError(f"{where}: more follows the JSON object. Put one on a line.")
    return row


def stream_table(
    path: Path, header: Header, text_column: int, quoted: bool, options: ReadOptions
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines = read_lines(path, options, checked=False)
    reader = csv.reader(
        (f"{line}\n" for number, line in lines if number > header.index + 1),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=header.is_padded,
        strict=True,
    )
    width, n_before = len(header.names), 0
    while True:
        where = f"{path}, line {header.index + 2 + reader.line_num}"
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error as error:
            last = header.index + 1 + reader.line_num
            advice = 'Within quotes, write a quote as "".'
            yield where, SentScoreError(f"{where}: {error}, by line {last}. {advice}")
            continue
        # The header comes again where files were joined.
        if not any(cells) or [cell.lstrip("\ufeff").strip() for cell in cells] == header.names:
            continue
        # A row may lack its last, empty cells. But these two would make one whole row.
        completes_last = len(cells) < width == n_before + len(cells) - 1
        is_text_alone = len(cells) == 1 and text_column == 0
        n_before = len(cells)
        if completes_last and not is_text_alone:
            advice = "Put quotes around a cell that holds a line break."
            yield where, SentScoreError(f"{where}: this seems to continue the row above. {advice}")
        elif any(cell.strip() for cell in cells[width:]):
            problem = f"the row has {len(cells)} cells and the header {width}"
            advice = f"Put quotes around a cell that holds {header.delimiter!r}."
            yield where, SentScoreError(f"{where}: {problem}. {advice}")
        else:
            row = dict(zip(header.names, cells + [""] * width, strict=False))
            yield where, line_fault(where, "".join(cells), options) or row


def stream_parquet(path: Path) -> Iterator[Row]:
    parquet, damage = import_arrow(path)
    with opening(path), path.open("rb") as file:
        try:
            batches = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False).iter_batches(
                PARQUET_ROWS, use_threads=False
            )
            rows = (row for batch in batches for row in to_rows(batch))
            for number, row in enumerate(rows, 1):
                yield f"{path}, row {number}", row
        except damage as error:
            raise SentScoreError(f"{path} is a damaged Parquet file. Write it again.") from error
