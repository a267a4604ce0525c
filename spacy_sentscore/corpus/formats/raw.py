"""Text with no labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import SentScoreError
from ..json_rows import decode, field, read_rows
from ..lines import read_lines
from ..records import Record


def read_plain(path: Path) -> Iterator[Record]:
    for number, line in read_lines(path):
        yield Record(f"{path}, line {number}", line)


def read_json(path: Path) -> Iterator[Record]:
    first = next((line.strip() for _, line in read_lines(path) if line.strip()), "")
    # Only JSON Lines can be streamed; an array or indented JSON is read whole.
    rows = _stream(path) if first.startswith("{") and first.endswith("}") else read_rows(path)
    for where, row in rows:
        yield Record(where, field(row, ["text"], str, where))


def _stream(path: Path) -> Iterator[tuple[str, Any]]:
    for number, line in read_lines(path):
        if line := line.lstrip("\ufeff").strip():
            where = f"{path}, line {number}"
            row, end = decode(line, where)
            if end < len(line):
                raise SentScoreError(f"{where}: more follows the JSON object. Put one on a line.")
            yield where, row
