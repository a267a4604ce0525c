"""Prodigy's JSON Lines, and plain rows of "text" and "spans"."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.util import get_words_and_spaces

from ...errors import SentScoreError
from ..json_rows import field, read_entity, read_rows, text_field
from ..options import ReadOptions
from ..records import Record


def matches(row: Any) -> bool:
    return isinstance(row, dict) and ("spans" in row or ("answer" in row and "_task_hash" in row))


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    for where, row in read_rows(path):
        text = text_field(row, ["text"], str, where, options.text_key)
        if (answer := _answer(row, where)) != "accept":
            notes.append(f"{where}: skipped, as its answer is {answer!r}.")
            continue
        entities, unannotated = [], []
        for span in field(row, ["spans"], list, where, default=[]):
            entity = read_entity(span, where)
            if isinstance(span, dict) and (answer := _answer(span, where)) != "accept":
                quote = f"{text[entity.start : entity.end]!r} ({entity.label})"
                notes.append(f"{where}: dropped {quote}, as its answer is {answer!r}.")
                unannotated = [(0, len(text))]
            else:
                entities.append(entity)
        # A yes or no to one suggestion (ner.teach) says nothing about the other words.
        if row.get("_view_id") == "ner":
            notes.append(f"{where}: a yes-or-no answer, so the other words are left unannotated.")
            unannotated = [(0, len(text))]
        record = Record(where, text, tuple(entities), unannotated=tuple(unannotated))
        yield _with_tokens(record, field(row, ["tokens"], list, where, default=[]), notes)


def _answer(item: dict[str, Any], where: str) -> str:
    answer = field(item, ["answer"], str, where, default="accept").strip().lower()
    if answer not in ("accept", "reject", "ignore"):
        raise SentScoreError(f"{where}: the answer {answer!r} is not accept, reject or ignore.")
    return answer


def _with_tokens(record: Record, tokens: list[Any], notes: list[str]) -> Record:
    if not tokens:
        return record
    words = [t if isinstance(t, str) else field(t, ["text"], str, record.where) for t in tokens]
    try:
        words, spaces = get_words_and_spaces(list(filter(None, words)), record.text)
    except ValueError:
        notes.append(f"{record.where}: tokenised again, as its tokens do not spell its text.")
        return record
    return replace(record, words=tuple(words), spaces=tuple(spaces))
