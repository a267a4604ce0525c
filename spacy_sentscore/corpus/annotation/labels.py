"""Checks on the set of labels in a file."""

from collections.abc import Iterable
from unicodedata import normalize

from ...errors import SentScoreError
from ..limits import MAX_LABELS
from .records import Record


def check_labels(records: list[Record], notes: list[str]) -> None:
    _check_not_quotes(records)
    check_label_set(((r.where, entity.label) for r in records for entity in r.entities), notes)


def check_label_set(uses: Iterable[tuple[str, str]], notes: list[str]) -> None:
    """`uses` holds each place where a label stands, and the label."""
    labels: set[str] = set()
    spellings: dict[str, str] = {}
    for where, label in uses:
        if label in labels:
            continue
        labels.add(label)
        first = spellings.setdefault(normalize("NFKC", label).casefold().strip(" ."), label)
        if first != label:
            notes.append(
                f"{where}: kept {label!r} as a label of its own, though it looks like {first!r}."
            )
        if len(labels) > MAX_LABELS:
            raise SentScoreError(
                f"{where}: the file has more than the limit of {MAX_LABELS:,} labels. "
                "Check that its labels are kinds of entity, not the entities' values."
            )


def _check_not_quotes(records: list[Record]) -> None:
    """Some files put a span's own words where others put its label."""
    spans = [(record, entity) for record in records for entity in record.entities]
    quotes = [(r.where, e.label) for r, e in spans if e.label == r.text[e.start : e.end]]
    if len(quotes) > 0.9 * len(spans) and len({label for _, label in quotes}) > 2:
        raise SentScoreError(
            f"{quotes[0][0]}: the labels, such as {quotes[0][1]!r}, are the entities' own words. "
            "Write each span as [start, end, label]."
        )
