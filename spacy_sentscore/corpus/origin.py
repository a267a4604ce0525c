"""What a text carries with it from its file, through a labelling tool, and back."""

import hashlib
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from spacy.tokens import Doc

# The key of `doc.user_data`, and of a row's meta, under which it is kept.
KEY = "sentscore_origin"
VERSION = 1


@dataclass(frozen=True)
class Origin:
    """fields: The other keys or columns of its row, such as an id.
    document, start: For a passage, the digest of the whole text, and its first character there.
    picked: Whether a model picked it for labelling, so that it is no fair sample to measure on.
    unchecked: Whether its entities are a model's suggestions that nobody seems to have checked.
    """

    fields: Mapping[str, Any] = field(default_factory=dict)
    document: str | None = None
    start: int = 0
    picked: bool = False
    unchecked: bool = False


def get_origin(doc: Doc) -> Origin:
    stored = doc.user_data.get(KEY, {})
    return Origin(**{name: stored[name] for name in vars(Origin()) if name in stored})


def set_origin(doc: Doc, origin: Origin | None) -> Doc:
    if origin == Origin():
        doc.user_data.pop(KEY, None)
    elif origin is not None:
        doc.user_data[KEY] = {"version": VERSION, **asdict(origin), "fields": plain(origin.fields)}
    return doc


def make_room(fields: Mapping[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """`fields`, with `input_` before each name that is `taken`, as often as it takes to be new."""
    renamed: dict[str, Any] = {}
    for key, value in fields.items():
        name = key
        while name in taken or name in renamed or (name != key and name in fields):
            name = f"input_{name}"
        renamed[name] = value
    return renamed


def text_digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:12]


def spans_digest(spans: Iterable[tuple[int, int, str]]) -> str:
    return text_digest(repr(sorted(spans)))


def plain(value: Any) -> Any:
    """As JSON and msgpack can both hold it. A date, a decimal or a huge number becomes text."""
    if isinstance(value, Mapping):
        return {plain(str(key)): plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or (isinstance(value, int) and -(2**63) <= value < 2**64):
        return value
    return str(value).encode(errors="backslashreplace").decode()
