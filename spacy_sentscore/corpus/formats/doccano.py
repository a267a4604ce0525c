"""doccano's JSON Lines, and other rows with a text and a list of spans."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..json_rows import field, read_entity, read_rows, text_field
from ..options import ReadOptions
from ..records import Record

# The key depends on the version and on the kind of project.
SPAN_KEYS = ("entities", "label", "labels", "annotations")


def matches(row: Any) -> bool:
    return isinstance(row, dict) and any(isinstance(row.get(key), list) for key in SPAN_KEYS)


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    for where, row in read_rows(path):
        text = text_field(row, ["text", "data"], str, where, options.text_key)
        if all(row.get(key) is None for key in SPAN_KEYS):
            notes.append(f"{where}: read as having no entity, as it has no list of spans.")
        # Joined exports have every key, all but one of them empty.
        spans = field(row, [key for key in SPAN_KEYS if row.get(key)], list, where, default=[])
        yield Record(where, text, tuple(read_entity(span, where) for span in spans))
