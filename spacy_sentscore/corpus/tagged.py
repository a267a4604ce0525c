"""Tagged texts as JSON Lines, a table or a DocBin."""

import csv
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any, BinaryIO

from spacy.tokens import Doc, DocBin, Span

from .annotation.records import Record
from .origin import make_room, plain
from .tasks import json_line

SPAN_KEYS = ("start", "end", "label", "text", "score")
# A spreadsheet would run a cell that starts like this, unless it is a plain number.
FORMULA, NUMBER = re.compile(r"[\t\r]|\s*[-+=@＝＋－＠]"), re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")
# A row's number in the input, the row, and its text as the pipeline has left it.
Row = tuple[int, Record, Doc]


@dataclass(frozen=True)
class Layout:
    extension: str  # the Span extension that holds a confidence
    has_intent: bool
    read: Callable[[], Iterable[object]]  # the input's rows, anew


class Writer(ABC):
    """`encode` may run in other processes. The file is not touched before there is a result."""

    start = b""

    def __init__(self, layout: Layout) -> None:
        self._extension, self._has_intent = layout.extension, layout.has_intent
        self._file: BinaryIO | None = None

    @abstractmethod
    def encode(self, rows: Iterable[Row]) -> bytes: ...

    def write(self, content: bytes, path: Path) -> None:
        if self._file is None:
            self._file, content = path.open("wb"), self.start + content
        self._file.write(content)
        self._file.flush()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _span(self, ent: Span) -> tuple[int, int, str, str, float | None]:
        score = ent._.get(self._extension)
        return ent.start_char, ent.end_char, ent.label_, ent.text, score and round(score, 4)

    def _intent(self, doc: Doc) -> dict[str, str]:
        return {"intent": max(doc.cats, key=doc.cats.__getitem__)} if self._has_intent else {}

    def _own(self, record: Record, ours: Iterable[str]) -> dict[str, Any]:
        """The row's fields and its text. A name that we write too gets `input_` before it."""
        fields = dict(record.origin.fields if record.origin else {})
        fields |= {record.key: record.text} if record.key else {}
        return plain(make_room(fields, {*ours, *(["intent"] if self._has_intent else [])}))


class JsonLines(Writer):
    def encode(self, rows: Iterable[Row]) -> bytes:
        lines = []
        for _, record, doc in rows:
            spans = [dict(zip(SPAN_KEYS, self._span(ent), strict=True)) for ent in doc.ents]
            own = self._own(record, ["spans"] if record.key == "text" else ["spans", "text"])
            lines.append(json_line({**own, "text": doc.text, **self._intent(doc), "spans": spans}))
        return b"".join(lines)


class Table(Writer):
    """One row an entity. The input is read once beforehand, to know all of its columns."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        records = (item for item in layout.read() if isinstance(item, Record))
        names = (name for record in records for name in self._own(record, ("row", *SPAN_KEYS)))
        self._columns = list(dict.fromkeys(names))
        header = ["row", *self._columns, *(["intent"] if layout.has_intent else []), *SPAN_KEYS]
        # Excel reads a file as UTF-8 only after a byte-order mark.
        self.start = "\ufeff".encode() + _csv([header])

    def encode(self, rows: Iterable[Row]) -> bytes:
        table = []
        for number, record, doc in rows:
            own = self._own(record, ("row", *SPAN_KEYS))
            shared = [number, *map(own.get, self._columns), *self._intent(doc).values()]
            table += [[*shared, *self._span(ent)] for ent in doc.ents]
        return _csv(table)


class Docs(Writer):
    """A DocBin is one block, so it is held in memory until the end."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._docs = DocBin(store_user_data=True)

    def encode(self, rows: Iterable[Row]) -> bytes:
        return DocBin(store_user_data=True, docs=(doc for *_, doc in rows)).to_bytes()

    def write(self, content: bytes, path: Path) -> None:
        self._path = path
        self._docs.merge(DocBin(store_user_data=True).from_bytes(content))

    def close(self) -> None:
        if len(self._docs):
            self._docs.to_disk(self._path)


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(text := StringIO()).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    is_formula = isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


WRITERS: dict[str, type[Writer]] = {".jsonl": JsonLines, ".csv": Table, ".spacy": Docs}
