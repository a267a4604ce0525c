"""Words with a tag each, in any of the usual schemes, to a record."""

import re
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import SentScoreError
from .json_rows import decode
from .lines import read_text
from .records import Entity, Record

TAG = re.compile(r"O|[BIELSUM]-\S.*")


@dataclass(frozen=True)
class TaggedWord:
    where: str
    word: str
    tag: str


def read_tag_names(path: Path | None) -> dict[str, str]:
    """Map each integer tag, as a string, to its name."""
    if path is None:
        return {}
    names, _ = decode(read_text(path).lstrip(), str(path))
    if not isinstance(names, list) or not all(TAG.fullmatch(str(name)) for name in names):
        raise SentScoreError(f'{path}: --tag-names needs a JSON list like ["O", "B-city"].')
    return {str(number): name for number, name in enumerate(names)}


def tagged_record(
    sentence: Sequence[TaggedWord], names: dict[str, str], notes: list[str]
) -> Record:
    """Read IOB1, IOB2, BILOU and BIOES as conlleval does: a stray `I-` opens an entity."""
    words = []
    entities: list[Entity] = []
    start, open_label = 0, None
    for item in sentence:
        prefix, _, label = _checked_tag(item, names).partition("-")
        end = start + len(item.word)
        if prefix in "IELM" and label == open_label:
            entities[-1] = replace(entities[-1], end=end)
        elif label:
            entities.append(Entity(start, end, label))
        open_label = label if prefix in "BIM" else None
        if item.word:
            words.append(item.word)
            start = end + 1
        else:
            notes.append(f"{item.where}: dropped an empty token tagged {item.tag}.")
    text = " ".join(words)
    spaces = tuple(i < len(words) for i in range(1, len(words) + 1))
    return Record(sentence[0].where, text, _within(entities, text), tuple(words), spaces)


def _within(entities: Iterable[Entity], text: str) -> tuple[Entity, ...]:
    # An empty token at the end of a sentence lies one space past its text.
    size = len(text)
    return tuple(Entity(min(e.start, size), min(e.end, size), e.label) for e in entities)


def _checked_tag(item: TaggedWord, names: dict[str, str]) -> str:
    tag = names.get(item.tag, item.tag)
    if TAG.fullmatch(tag):
        return tag
    if not tag:
        problem = "has no tag. A word outside every entity takes O"
    elif tag.isdecimal() and names:
        problem = f"has the tag {tag}, but --tag-names lists only 0 to {len(names) - 1}"
    elif tag.isdecimal():
        problem = f"has the integer tag {tag}. Give a JSON list of the names with --tag-names"
    else:
        problem = f"has the tag {reprlib.repr(tag)}. Tags look like O, B-city and I-city"
    raise SentScoreError(f"{item.where}: {reprlib.repr(item.word)} {problem}.")
