"""What the student knows about a word. None of it changes in training, so it is cached.

A student that has trained rows for each word learns its silver names by heart, and never what a
new name looks like. So a word is known by pretrained vectors and by its shape, and has rows of its
own only if no table knows it.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any
from zlib import crc32

import numpy as np
import srsly
from thinc.api import Model, deserialize_attr, serialize_attr

from ..tagging.sbio import Floats, Ints
from .pieces import PieceTable
from .word_vectors import WordTable

CACHED_WORDS = 16_384
MAX_CHARACTERS, MAX_SHAPE = 48, 8
# The first rows of the trained table start at zero, and row 0 stays so.
BLANK_ROW, FIRST_HASHED_ROW = 0, 3
THREE_ALIKE = re.compile(r"(.)\1\1+")
LENGTH_BYTES = 8
NO_VECTOR = np.zeros(0, np.float32)
Table = PieceTable | WordTable
TABLES: dict[str, type[Table]] = {"pieces": PieceTable, "words": WordTable}


class Features(ABC):
    def __init__(self, width: int, n_rows: int) -> None:
        self.width = width  # of a word's frozen vector
        self.n_rows = n_rows  # of the trained table
        self._cached = lru_cache(CACHED_WORDS)(self._describe_ends)

    def __call__(self, words: list[str]) -> tuple[Floats, Ints]:
        """Frozen vectors, (words, width), and as many rows of the trained table for each word."""
        vectors, rows = zip(*map(self._cached, words), strict=True)
        return np.array(vectors), np.array(rows)

    @abstractmethod
    def describe(self, word: str) -> tuple[Floats, Ints]: ...

    def hashed_row(self, key: str) -> int:
        return FIRST_HASHED_ROW + crc32(key.encode()) % (self.n_rows - FIRST_HASHED_ROW)

    def spelling_rows(self, lower: str) -> list[int]:
        """For the word, twice so that two words seldom share both rows, and for its two ends."""
        keys = (f"w{lower}", f"{lower[::-1]}w", f"p{lower[:3]}", f"s{lower[-3:]}")
        return list(map(self.hashed_row, keys))

    def _describe_ends(self, word: str) -> tuple[Floats, Ints]:
        if len(word) > MAX_CHARACTERS:
            word = word[: MAX_CHARACTERS // 2] + word[-MAX_CHARACTERS // 2 :]
        return self.describe(word)


class FeaturesV2(Features):
    def __init__(self, tables: Sequence[Table], n_rows: int, cased: bool) -> None:
        """A word's case shows only in its shape, and only if the student is `cased`.

        So text in another case loses one feature, not all. A table that tells cases apart is asked
        for the capitalised word, which is how it knows names, and for the lower-case one too unless
        another table reads that.
        """
        self.tables, self.cased = tables, cased
        pieces = [table for table in tables if isinstance(table, PieceTable)]
        lower_case = [table for table in pieces if table.lower_case] or pieces
        # Each table that is asked, and whether for the capitalised word.
        self.readings = [(t, True) for t in tables if not getattr(t, "lower_case", False)]
        self.readings += [(table, False) for table in lower_case]
        super().__init__(sum(table.width for table, _ in self.readings), n_rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return FeaturesV2, (self.tables, self.n_rows, self.cased)

    def describe(self, word: str) -> tuple[Floats, Ints]:
        word = unicodedata.normalize("NFKC", word)
        lower = word.lower()
        vectors = [
            table.vector(lower.capitalize() if capitalised else lower)
            for table, capitalised in self.readings
        ]
        vector = np.concatenate([NO_VECTOR, *vectors])
        own = [BLANK_ROW] * 4 if vector.any() else self.spelling_rows(lower)
        return vector, np.array(
            [self.hashed_row(f"#{_shape(word if self.cased else lower)}"), *own]
        )


def _shape(word: str) -> str:
    """Such as `Xxx` for Oslo and `0:00` for 7:30."""
    kinds = [
        "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in word
    ]
    return THREE_ALIKE.sub(lambda match: match[1] * 2, "".join(kinds))[:MAX_SHAPE]


@serialize_attr.register(FeaturesV2)
def _to_bytes(_: FeaturesV2, features: FeaturesV2, name: str, model: Model) -> bytes:
    kinds = {kind: name for name, kind in TABLES.items()}
    tables = []
    for table in features.tables:
        fields = [None if own is table.vectors else own for own in table.fields()]
        tables.append([kinds[type(table)], fields, table.vectors.shape])
    head = srsly.msgpack_dumps([tables, features.n_rows, features.cased])
    blocks = (table.vectors.tobytes() for table in features.tables)
    return b"".join([len(head).to_bytes(LENGTH_BYTES), head, *blocks])


@deserialize_attr.register(FeaturesV2)
def _from_bytes(_: FeaturesV2, data: bytes, name: str, model: Model) -> FeaturesV2:
    """The vectors follow the message, so that they can be used in place, with no copy."""
    start = LENGTH_BYTES + int.from_bytes(data[:LENGTH_BYTES])
    stored, n_rows, cased = srsly.msgpack_loads(data[LENGTH_BYTES:start])
    tables = []
    for kind, fields, shape in stored:
        vectors = np.frombuffer(data, np.int8, prod(shape), start).reshape(shape)
        fields = [vectors if own is None else own for own in fields]
        tables.append(TABLES[kind](*fields))
        start += vectors.size
    return FeaturesV2(tables, n_rows, cased)
