"""spaCy's classic pairs: [text, {"entities": [[start, end, label]]}]."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import SentScoreError
from ..json_rows import field, read_entity, read_rows
from ..options import ReadOptions
from ..records import Record


def matches(row: Any) -> bool:
    return isinstance(row, list) and [type(item) for item in row] == [str, dict]


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    for where, row in read_rows(path):
        if not matches(row):
            raise SentScoreError(f'{where}: expected a pair like [text, {{"entities": [...]}}].')
        text, annotations = row
        spans = field(annotations, ["entities"], list, where)
        yield Record(where, text, tuple(read_entity(span, where) for span in spans))
