"""Offsets in UTF-16 units, which browsers count, to code points, which Python counts."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import SentScoreError
from .docs import misfit, tokenise, trimmed
from .records import Entity, Record

UNITS = ("code-points", "utf-16")
TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def from_utf16(record: Record) -> Record:
    starts = [match.start() + i for i, match in enumerate(TWO_UNITS.finditer(record.text))]
    entities = tuple(
        replace(
            e, start=e.start - bisect_left(starts, e.start), end=e.end - bisect_left(starts, e.end)
        )
        for e in record.entities
    )
    return replace(record, entities=entities)


def find_unit(records: list[Record], nlp: Language, default: str | None, notes: list[str]) -> str:
    """The unit that all evidence in the file points to, else `default`, else an error."""
    first: dict[str | None, str] = {}
    for record in records:
        for unit in _better_units(record, nlp):
            first.setdefault(unit, record.where)
    units = [unit for unit in UNITS if unit in first]
    if units == ["utf-16"]:
        notes.append(
            f"{first['utf-16']}: the offsets fit the text only as UTF-16 units, so the whole file "
            "was read that way. --offsets code-points overrides this."
        )
    if len(units) == 1:
        return units[0]
    if not first or default:
        return default or "code-points"
    raise SentScoreError(
        f"{next(iter(first.values()))}: after an emoji or a rare character, offsets in code "
        "points and in UTF-16 units mark different text, and the file does not settle which it "
        "uses. Pass --offsets code-points, or --offsets utf-16 (doccano's default)."
    )


def _better_units(record: Record, nlp: Language) -> Iterator[str | None]:
    """For each entity that the units disagree on, the one that fits better; None for a tie."""
    if not TWO_UNITS.search(record.text):
        return
    doc = tokenise(record, nlp)
    for plain, shifted in zip(record.entities, from_utf16(record).entities, strict=True):
        fits = _fit(plain, record.text, doc), _fit(shifted, record.text, doc)
        if fits[0] != fits[1]:
            yield UNITS[fits.index(max(fits))]
        elif fits[0] and trimmed(plain, record.text) != trimmed(shifted, record.text):
            yield None


def _fit(entity: Entity, text: str, doc: Doc) -> int:
    """0 if impossible, 1 if it cuts a word, 2 if it marks whole words."""
    if misfit(entity, text):
        return 0
    start, end = trimmed(entity, text)
    return 2 if start < end and doc.char_span(start, end) is not None else 1
