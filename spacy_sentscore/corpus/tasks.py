"""Texts for a person to look at, written for an annotation tool."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import quoteattr

from spacy.tokens import Doc, Span

from ..errors import SentScoreError
from .annotation.origins import NOTES, is_reserved
from .origin import get_origin, make_room, spans_digest

OUR_KEYS = ("text", "spans")


@dataclass(frozen=True)
class Task:
    doc: Doc  # whose entities are the ones to check
    priority: float
    second_opinion: Sequence[Span] | None = None  # the model's entities, if those are a person's
    number: int | None = None  # its place among the texts of a labelled file, from 1

    def meta(self, own: dict[str, Any]) -> dict[str, Any]:
        """The row's `own`, with what a tool shows beside the text and what `convert` reads back."""
        shown: dict[str, Any] = {"score": round(self.priority, 4)}
        notes = _notes(self.doc)
        if self.second_opinion is None:
            notes["suggested"] = _digest(self.doc)
        else:
            shown["model"] = "; ".join(f"{ent.text} ({ent.label_})" for ent in self.second_opinion)
        if self.number is not None:
            shown["number"] = self.number
        notes["shown"] = list(shown)
        if replaced := {key: own[key] for key in shown if key in own}:
            notes["replaced"] = replaced
        return {**own, **shown, NOTES: notes}


def _notes(doc: Doc) -> dict[str, Any]:
    origin = get_origin(doc)
    notes: dict[str, Any] = {"version": 1}
    if origin.document:
        notes.update(document=origin.document, start=origin.start)
    if origin.picked:
        notes["picked"] = True
    if origin.unchecked:
        notes["suggested"] = _digest(doc)
    return notes


def _digest(doc: Doc) -> str:
    return spans_digest((ent.start_char, ent.end_char, ent.label_) for ent in doc.ents)


def own_fields(doc: Doc, taken: Sequence[str]) -> dict[str, Any]:
    """Those of the Doc's row. One whose name is `taken` or reserved gets `input_` before it."""
    fields = get_origin(doc).fields
    return make_room(fields, {*taken, *(k for k, v in fields.items() if is_reserved(k, v))})


def labelled_row(doc: Doc, taken: Sequence[str] = OUR_KEYS) -> dict[str, Any]:
    spans = [{**_offsets(ent), "label": ent.label_} for ent in doc.ents]
    intent = {"intent": max(doc.cats, key=doc.cats.__getitem__)} if doc.cats else {}
    return {**intent, **own_fields(doc, taken), "text": doc[:].text, "spans": spans}


def json_line(row: dict[str, Any]) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode() + b"\n"


def write_labelled(docs: Sequence[Doc]) -> Iterator[bytes]:
    for number, doc in enumerate(docs, start=1):
        if not doc.has_annotation("ENT_IOB", require_complete=True):
            raise SentScoreError(
                f"Text {number} is only partly labelled, which a list of spans cannot say. Write "
                "a .spacy file."
            )
        notes = _notes(doc)
        unchecked = {"checked": False} if "suggested" in notes else {}
        yield json_line(labelled_row(doc) | unchecked | ({NOTES: notes} if len(notes) > 1 else {}))


def write_jsonl(tasks: Sequence[Task]) -> Iterator[bytes]:
    for task in tasks:
        has_meta = isinstance(get_origin(task.doc).fields.get("meta", {}), dict)
        row = labelled_row(task.doc, OUR_KEYS if has_meta else (*OUR_KEYS, "meta"))
        meta = task.meta(row.pop("meta", {}))
        unchecked = {"checked": False} if task.second_opinion is None else {}
        yield json_line({**row, **unchecked, "meta": meta})


def is_from_review(content: bytes) -> bool:
    """Only `review` notes what it has shown beside a text."""
    return f'"{NOTES}":'.encode() in content and b'"shown":' in content


def write_label_studio(tasks: Sequence[Task]) -> Iterator[bytes]:
    """For the config of `label_studio_config`."""
    rows = []
    for task in tasks:
        data = labelled_row(task.doc)
        del data["spans"]
        if task.second_opinion is None and "intent" not in get_origin(task.doc).fields:
            data.pop("intent", None)  # a guess that nobody could correct there would become gold
        regions = list(map(_region, task.doc.ents))
        prediction: dict[str, Any] = {"model_version": "spacy-sentscore", "result": regions}
        # The tool sorts by this, lowest first.
        prediction["score"] = min((own.get("score", 1.0) for own in regions), default=0.0)
        rows.append({"data": task.meta(data), "predictions": [prediction]})
    yield json.dumps(rows, ensure_ascii=False, indent=2).encode() + b"\n"


def label_studio_config(labels: Iterable[str]) -> bytes:
    lines = [f"    <Label value={quoteattr(label)}/>" for label in labels]
    lines = ["<View>", '  <Labels name="label" toName="text">', *lines, "  </Labels>"]
    return "\n".join([*lines, '  <Text name="text" value="$text"/>', "</View>\n"]).encode()


def _region(ent: Span) -> dict[str, Any]:
    value = {**_offsets(ent), "text": ent.text, "labels": [ent.label_]}
    region = {"id": f"s{ent.start}", "from_name": "label", "to_name": "text", "type": "labels"}
    confidence = getattr(ent._, "sentscore", None)
    return {
        **region,
        "value": value,
        **({} if confidence is None else {"score": round(confidence, 4)}),
    }


def _offsets(ent: Span) -> dict[str, int]:
    return {"start": ent.start_char, "end": ent.end_char}


TASK_FORMATS: dict[str, tuple[str, Callable[[Sequence[Task]], Iterator[bytes]]]] = {
    "jsonl": (".jsonl", write_jsonl),
    "label-studio": (".json", write_label_studio),
}
