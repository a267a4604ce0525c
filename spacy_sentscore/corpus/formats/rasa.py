"""Rasa's NLU YAML, with entities marked up inside each intent's examples."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly

from ...errors import SentScoreError
from ..json_rows import decode, field
from ..lines import read_text
from ..options import ReadOptions
from ..records import Entity, Record

MARKUP = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:\((?P<label>[^:()]+)(?::[^)]*)?\)|(?P<json>\{[^}]*\}|\[\s*\{.*?\}\s*\]))"
)
BROKEN_MARKUP = re.compile(r"\]\s?[({]")


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    source = read_text(path)
    try:
        data = srsly.yaml_loads(source)
    except ValueError as error:
        # srsly keeps the parser's error, with its position, only as the context of its own.
        mark = getattr(error.__context__, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else str(path)
        problem = getattr(error.__context__, "problem", error.__context__)
        raise SentScoreError(f"{where}: not valid YAML: {problem}.") from error
    if data is None:
        return
    position, line = 0, 1
    for block in field(data, ["nlu"], list, str(path)):
        for example, is_example in _examples(block, str(path)):
            # The YAML loader keeps no positions, but the examples come in the file's order.
            if (found := source.find(example, position)) >= 0:
                line += source.count("\n", position, found + len(example))
                position = found + len(example)
            where = f"{path}, line {line}"
            if is_example:
                yield _record(example, where, notes)
            else:
                notes.append(f"{where}: skipped, as an example starts with '- '.")


def _examples(block: Any, where: str) -> Iterator[tuple[str, bool]]:
    """Each line under an intent, and whether it is an example."""
    if not isinstance(block, dict):
        raise SentScoreError(f"{where}: each item under 'nlu' needs an 'intent' and 'examples'.")
    if {"synonym", "regex", "lookup"} & block.keys():
        return
    examples, where = block.get("examples") or "", f"{where}, intent {block.get('intent')!r}"
    if isinstance(examples, str):
        for line in filter(None, map(str.strip, examples.split("\n"))):
            yield line.removeprefix("-").strip(), line.startswith("-")
    elif isinstance(examples, list) and all(isinstance(item, dict) for item in examples):
        for item in examples:
            yield field(item, ["text"], str, where).strip(), True
    else:
        # Without the bar, YAML has already cut each example at its first " #".
        raise SentScoreError(f"{where}: write 'examples: |', with the bar.")


def _record(example: str, where: str, notes: list[str]) -> Record:
    text, entities, position = "", [], 0
    for match in MARKUP.finditer(example):
        text += example[position : match.start()]
        if match["label"]:
            labels = [match["label"].strip()]
        else:
            value, _ = decode(match["json"], where)
            items = value if isinstance(value, list) else [value]
            labels = [field(item, ["entity"], str, where) for item in items]
        entities += [Entity(len(text), len(text) + len(match["text"]), label) for label in labels]
        text += match["text"]
        position = match.end()
    text += example[position:]
    if BROKEN_MARKUP.search(text):
        notes.append(f"{where}: kept brackets as text, as they do not read [text](label).")
    return Record(where, text, tuple(entities))
