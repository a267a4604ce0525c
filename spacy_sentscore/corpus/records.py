"""What every format is read into."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entity:
    """A labelled range of characters, end exclusive. `text` is the file's own quote of it."""

    start: int
    end: int
    label: str
    text: str | None = None


@dataclass(frozen=True)
class Record:
    """One text as the file gives it, not yet checked.

    where: "FILE, line N", for messages.
    words, spaces: The file's own tokens, if it has any.
    unannotated: Character ranges in which a word outside the entities is unknown, not `O`.
    """

    where: str
    text: str
    entities: tuple[Entity, ...] = ()
    words: tuple[str, ...] | None = None
    spaces: tuple[bool, ...] | None = None
    unannotated: tuple[tuple[int, int], ...] = ()
