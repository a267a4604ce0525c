"""JSON rows with their line numbers, and the fields that the JSON formats share."""

import json
import re
import reprlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import SentScoreError
from .lines import read_text
from .records import Entity

GAP = re.compile(r"[\s,\ufeff]*")
# An array that opens with a string is itself a row: spaCy's [text, annotations].
ARRAY_OF_ROWS = re.compile(r'\[(?!\s*")')
KINDS: dict[type, str] = {str: "a string", list: "a list", dict: "an object"}


def read_rows(path: Path) -> Iterator[tuple[str, Any]]:
    """Give each row of a JSON array or of JSON Lines, with where it starts."""
    text = read_text(path)
    position, counted, line, item, in_array = 0, 0, 1, 0, False
    while True:
        if gap := GAP.match(text, position):
            position = gap.end()
        line += text.count("\n", counted, position)
        counted = position
        if position == len(text):
            break
        if text[position] == "]" if in_array else ARRAY_OF_ROWS.match(text, position):
            in_array = not in_array
            position += 1
            continue
        item += 1
        # An exported array is often one line long.
        where = f"{path}, line {line}" + (f", item {item}" if in_array else "")
        row, position = decode(text, where, position)
        yield where, row
    if in_array:
        raise SentScoreError(f"{path}, line {line}: the JSON array has no closing ']'.")


def decode(text: str, where: str, position: int = 0) -> tuple[Any, int]:
    """The JSON value that starts at `position`, and where it ends."""
    try:
        return json.JSONDecoder().raw_decode(text, position)
    except json.JSONDecodeError as error:
        near = text[max(position, error.pos - 20) : error.pos + 20]
        raise SentScoreError(f"{where}: not valid JSON near {near!r}: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise SentScoreError(f"{where}: not valid JSON: {error}.") from error


def field(row: Any, keys: Sequence[str], kind: type, where: str, default: Any = None) -> Any:
    """The value of the first of `keys` that `row` has. It is required if there is no default."""
    if not isinstance(row, dict):
        raise SentScoreError(f"{where}: expected an object, found {reprlib.repr(row)}.")
    for key in keys:
        if isinstance(row.get(key), kind):
            return row[key]
        if row.get(key) is not None:
            raise SentScoreError(
                f"{where}: {key!r} should be {KINDS[kind]}, not {reprlib.repr(row[key])}."
            )
    if default is None:
        raise SentScoreError(f"{where}: {' or '.join(map(repr, keys))} is missing.")
    return default


def text_field(row: Any, keys: Sequence[str], kind: type, where: str, text_key: str | None) -> Any:
    """The text or tokens, under the user's key or else under one of the usual `keys`."""
    try:
        return field(row, [text_key] if text_key else keys, kind, where)
    except SentScoreError as error:
        raise SentScoreError(f"{error} Name the key of the text with --text-key.") from None


def read_entity(span: Any, where: str) -> Entity:
    """Read `[start, end, label]`, or an object with those fields."""
    match span:
        case (
            [start, end, label, *_]
            | {"start": start, "end": end, "label": label}
            | {"start": start, "end": end, "labels": [label]}
            | {"start_offset": start, "end_offset": end, "label": label}
        ):
            if not isinstance(label, str):
                raise SentScoreError(
                    f"{where}: the label {reprlib.repr(label)} is not a name. "
                    "Export the file with the labels' names."
                )
            quote = span.get("text") if isinstance(span, dict) else None
            quote = quote if isinstance(quote, str) and quote else None
            return Entity(_offset(start, where), _offset(end, where), label, quote)
    raise SentScoreError(f"{where}: {reprlib.repr(span)} is not a span with start, end and label.")


def _offset(value: Any, where: str) -> int:
    # Data frames and spreadsheets turn 5 into 5.0 or "5".
    if whole := re.fullmatch(r"(-?\d{1,18})(\.0)?", str(value)):
        return int(whole[1])
    raise SentScoreError(f"{where}: the offset {reprlib.repr(value)} is not a whole number.")
