"""Label Studio's JSON export: tasks, each with its data and annotations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..json_rows import field, read_entity, read_rows, text_field
from ..options import ReadOptions
from ..records import Entity, Record


def matches(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and isinstance(row.get("data"), dict)
        and not row.keys().isdisjoint(["annotations", "completions", "predictions"])
    )


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    for where, task in read_rows(path):
        data = field(task, ["data"], dict, where)
        strings = [key for key, value in data.items() if isinstance(value, str)]
        text = text_field(
            data, strings if len(strings) == 1 else ["text"], str, where, options.text_key
        )
        annotations = []
        for item in field(task, ["annotations", "completions"], list, where, default=[]):
            results = field(item, ["result"], list, where, default=[])
            if not (item.get("was_cancelled") or item.get("skipped")):
                entities = _entities(results, where, notes)
                annotations.append((bool(item.get("ground_truth")), entities))
        if not annotations:
            notes.append(f"{where}: skipped, as nobody has annotated it.")
            continue
        is_truth, entities = max(reversed(annotations), key=lambda pair: pair[0])
        if any(set(other) != set(entities) for _, other in annotations):
            kept = "the ground truth" if is_truth else "the last"
            notes.append(f"{where}: its {len(annotations)} annotations differ; kept {kept}.")
        yield Record(where, text, entities)


def _entities(results: list[Any], where: str, notes: list[str]) -> tuple[Entity, ...]:
    entities = []
    values = [field(result, ["value"], dict, where, default={}) for result in results]
    for value in values:
        # Choices, relations and comments are results too, but have no labels.
        for label in field(value, ["labels", "hypertextlabels"], list, where, default=[]):
            entities.append(read_entity({**value, "label": label}, where))
    labelled = [entity.start for entity in entities]
    for value in values:
        if "start" in value and not value.get("labels") and value["start"] not in labelled:
            notes.append(f"{where}: dropped the region at {value['start']}, which has no label.")
    return tuple(entities)
