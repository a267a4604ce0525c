"""Texts for a person to look at, written for an annotation tool."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import srsly
from spacy.tokens import Doc, Span


@dataclass(frozen=True)
class Task:
    doc: Doc  # whose entities are the ones to check
    priority: float
    second_opinion: Sequence[Span] | None = None  # the model's entities, if those are a person's
    number: int | None = None  # its place among the texts of a labelled file, from 1

    @property
    def meta(self) -> dict[str, Any]:
        """Flat, as Prodigy shows it in a corner of the card."""
        meta: dict[str, Any] = {"score": round(self.priority, 4)}
        if self.second_opinion is not None:
            meta["model"] = "; ".join(f"{ent.text} ({ent.label_})" for ent in self.second_opinion)
        if self.number is not None:
            meta["number"] = self.number
        return meta


def write_jsonl(tasks: Sequence[Task]) -> Iterator[bytes]:
    for task in tasks:
        spans = [{**_offsets(ent), "label": ent.label_} for ent in task.doc.ents]
        row = {"text": _text(task.doc), "spans": spans, "meta": task.meta}
        yield srsly.json_dumps(row).encode() + b"\n"


def write_label_studio(tasks: Sequence[Task]) -> Iterator[bytes]:
    """For the named-entity template, whose tags are named `label` and `text`."""
    region = {"from_name": "label", "to_name": "text", "type": "labels"}
    rows = []
    for task in tasks:
        values = ({**_offsets(e), "text": e.text, "labels": [e.label_]} for e in task.doc.ents)
        result = [{**region, "value": value} for value in values]
        rows.append(
            {
                "data": {"text": _text(task.doc), **task.meta},
                "predictions": [{"model_version": "spacy-sentscore", "result": result}],
            }
        )
    yield srsly.json_dumps(rows, indent=2).encode() + b"\n"


def _text(doc: Doc) -> str:
    return doc[:].text


def _offsets(ent: Span) -> dict[str, int]:
    return {"start": ent.start_char, "end": ent.end_char}


TASK_FORMATS: dict[str, tuple[str, Callable[[Sequence[Task]], Iterator[bytes]]]] = {
    "jsonl": (".jsonl", write_jsonl),
    "label-studio": (".json", write_label_studio),
}
