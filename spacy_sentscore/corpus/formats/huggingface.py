"""Hugging Face's JSON Lines: a list of tokens and a list of tags."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import SentScoreError
from ..json_rows import field, read_rows, text_field
from ..options import ReadOptions
from ..records import Record
from ..tags import TAG, TaggedWord, read_tag_names, tagged_record

WORD_KEYS = ("tokens", "words")
TAG_KEYS = ("ner_tags", "tags", "ner", "labels")


def matches(row: Any) -> bool:
    if not isinstance(row, dict):
        return False
    if "ner_tags" in row or not ("text" in row or "spans" in row):
        return any(key in row for key in ("ner_tags", *WORD_KEYS))
    # Beside a text, tokens may also come with spans, or with "tags" that describe the whole row.
    tags = next((row[key] for key in TAG_KEYS if key in row), None)
    return (
        "spans" not in row
        and any(key in row for key in WORD_KEYS)
        and isinstance(tags, list)
        and any(isinstance(tag, int) or TAG.fullmatch(str(tag)) for tag in tags)
    )


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    names = read_tag_names(options.tag_names)
    tag_keys = [options.tag_column] if options.tag_column else TAG_KEYS
    for where, row in read_rows(path):
        words = text_field(row, WORD_KEYS, list, where, options.text_key)
        try:
            tags = field(row, tag_keys, list, where)
        except SentScoreError as error:
            raise SentScoreError(f"{error} Name the key of the tags with --tag-column.") from None
        if len(words) != len(tags):
            raise SentScoreError(f"{where}: {len(words)} tokens but {len(tags)} tags.")
        if not all(isinstance(word, str) for word in words):
            raise SentScoreError(f"{where}: every token must be a string.")
        sentence = [TaggedWord(where, w, str(tag)) for w, tag in zip(words, tags, strict=True)]
        yield tagged_record(sentence, names, notes) if sentence else Record(where, "")
