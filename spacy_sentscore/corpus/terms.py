"""A list of examples of each label: a table, an entity ruler's patterns, or Rasa's lookups."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import EntityRuler
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..errors import SentScoreError
from .annotation import names
from .annotation.fields import as_object, field, named
from .annotation.labels import check_label_set
from .files import json_rows
from .files.cells import find_header, read_cells
from .files.lines import printable, printable_errors, read_text
from .files.unread import refuse_binary
from .files.yaml_text import load_yaml
from .options import ReadOptions

TERM = ("term", "pattern", "phrase", "text", "example", "value", "name")
LABEL = ("label", "entity_type", "type", "entity", "category", "tag")


@dataclass(frozen=True)
class Term:
    where: str
    label: str
    pattern: str | list[dict[str, Any]]


class Terms:
    """A phrase matches in any case, unless it is a short one in capitals, such as "US"."""

    def __init__(self, terms: list[Term], nlp: Language) -> None:
        self.patterns = [(term.label, term.pattern) for term in terms]
        self.labels = tuple(sorted({term.label for term in terms}))
        self._any_case = EntityRuler(nlp, phrase_matcher_attr="LOWER", validate=True)
        self._as_written = EntityRuler(nlp)
        for term in terms:
            ruler = self._as_written if _keeps_case(term.pattern) else self._any_case
            try:
                ruler.add_patterns(
                    [{"label": term.label, "pattern": p} for p in _forms(term.pattern)]
                )
                if not isinstance(term.pattern, str):  # it may ask for a tagger's annotation
                    ruler.matcher(nlp.make_doc("a"))
            except (ValueError, KeyError, TypeError, re.error) as error:
                raise SentScoreError(f"{term.where}: cannot use this pattern. {error}") from error

    def find(self, doc: Doc) -> list[Span]:
        """Whitespace between a term's words does not count, unless it is a blank line."""
        words = [token for token in doc if not token.is_space or token.text.count("\n") > 1]
        bare = doc if len(words) == len(doc) else Doc(doc.vocab, [token.text for token in words])
        rulers = (ruler for ruler in (self._as_written, self._any_case) if len(ruler))
        found = (match for ruler in rulers for match in ruler.match(bare))
        strings = self._any_case.nlp.vocab.strings
        spans = [Span(doc, words[a].i, words[b - 1].i + 1, strings[key]) for key, a, b in found]
        return filter_spans(spans)


@printable_errors()
def read_terms(path: Path, nlp: Language, options: ReadOptions, notes: list[str]) -> Terms:
    refuse_binary(path)
    text = read_text(path, ReadOptions(encoding=options.encoding))
    if path.suffix.lower() in (".yml", ".yaml"):
        found = _lookups(text, path, notes)
    elif text.lstrip().startswith(("{", "[")):
        found = (_term(row, where) for where, row in json_rows.read(path, options))
    else:
        found = _table(text.split("\n"), path, notes)
    terms: dict[str, Term] = {}
    for term in found:
        key = repr(term.pattern if _keeps_case(term.pattern) else str(term.pattern).lower())
        if (first := terms.setdefault(key, term)).label != term.label:
            both = f"{term.pattern!r} as {term.label}, as it is {first.label} already"
            notes.append(f"{term.where}: dropped {both}.")
    if not terms:
        raise SentScoreError(f"{path} holds no terms.")
    check_label_set(((term.where, term.label) for term in terms.values()), notes)
    notes[:] = map(printable, notes)
    return Terms(list(terms.values()), nlp)


def _keeps_case(pattern: str | list) -> bool:
    return isinstance(pattern, str) and pattern.isupper() and len(pattern) <= 3


def _forms(pattern: str | list) -> list:
    """The tokenizer splits "St. Louis" and "st. louis" differently."""
    if not isinstance(pattern, str) or _keeps_case(pattern):
        return [pattern]
    cases = {pattern, pattern.lower(), pattern.upper(), pattern.title()}
    return sorted({re.sub("['’]", mark, own) for own in cases for mark in "'’"})


def _term(row: Any, where: str) -> Term:
    pattern, label = named(as_object(row, where), TERM), named(row, LABEL)
    if isinstance(pattern, str):
        pattern = " ".join(pattern.split())
    if not (
        pattern and isinstance(pattern, str | list) and isinstance(label, str) and label.strip()
    ):
        raise SentScoreError(f"{where}: each row needs a term, or a pattern, and a label.")
    return Term(where, label.strip(), pattern)


def _table(lines: list[str], path: Path, notes: list[str]) -> Iterator[Term]:
    header = find_header(lines, ReadOptions(), TERM)
    if not (header and names.keys_named(header.names, LABEL)):
        raise SentScoreError(
            f"{path}, line 1: found no header with the columns 'term' and 'label'. Terms are such "
            "a table, the JSON Lines of an entity ruler, or a Rasa file with lookups."
        )
    if len(found := names.keys_named(header.names, TERM)) > 1 and not names.keys_named(
        found, TERM[:1]
    ):
        problem = f"{' and '.join(map(repr, found))} may each be the terms"
        raise SentScoreError(f"{path}, line {header.index + 1}: {problem}. Name one 'term'.")
    for number, cells in read_cells(path, lines, header, notes):
        if any(map(str.strip, cells)):
            yield _term(dict(zip(header.names, cells, strict=True)), f"{path}, line {number}")


def _lookups(text: str, path: Path, notes: list[str]) -> Iterator[Term]:
    for block in field(load_yaml(text, path) or {}, ["nlu"], list, str(path)):
        if "lookup" in as_object(block, str(path)):
            where = f"{path}, lookup {block['lookup']!r}"
            if not isinstance(examples := block.get("examples"), str):
                raise SentScoreError(f"{where}: write 'examples: |', with the bar.")
            for line in filter(None, map(str.strip, examples.split("\n"))):
                if line.startswith("-"):
                    yield _term({"term": line[1:], "label": str(block["lookup"])}, where)
                else:
                    notes.append(f"{where}: skipped {line!r}, as an example starts with '- '.")
