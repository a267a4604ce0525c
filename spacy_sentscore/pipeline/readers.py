"""Corpus readers for `spacy train`. Unlike spaCy's, they keep a file's tokens and scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..corpus.reading import read_labelled
from ..corpus.scores import read_scored
from ..corpus.splicing import bare_copy, split_long
from ..errors import SentScoreError


def make_example(reference: Doc) -> Example:
    """An example whose predicted side has the reference's tokens and no annotation."""
    return Example(bare_copy(reference, reference.vocab), reference)


@dataclass(frozen=True)
class GoldCorpus:
    path: Path | None
    max_length: int

    def __call__(self, nlp: Language) -> Iterator[Example]:
        yield from _examples(read_labelled(_required(self.path), nlp).docs, self.max_length)


@dataclass(frozen=True)
class ScoredCorpus:
    gold: Path | None
    silver: Path | None
    gold_repeats: int
    max_length: int

    def __call__(self, nlp: Language) -> Iterator[Example]:
        gold = read_scored(_required(self.gold), nlp.vocab)
        yield from _examples(gold * self.gold_repeats, self.max_length)
        if self.silver is not None:
            yield from _examples(read_scored(Path(self.silver), nlp.vocab), self.max_length)


@registry.readers("spacy-sentscore.Corpus.v1")
def make_corpus(path: Path | None, max_length: int = 0) -> GoldCorpus:
    """A labelled file in any format. Texts past `max_length` tokens are split, unless it is 0."""
    return GoldCorpus(path, max_length)


@registry.readers("spacy-sentscore.ScoredCorpus.v1")
def make_scored_corpus(
    gold: Path | None, silver: Path | None, gold_repeats: int, max_length: int
) -> ScoredCorpus:
    """The score files of the gold and the raw text."""
    return ScoredCorpus(gold, silver, gold_repeats, max_length)


def _examples(docs: list[Doc], max_length: int) -> Iterator[Example]:
    for doc in docs:
        yield from map(make_example, split_long(doc, max_length) if max_length else [doc])


def _required(path: Path | None) -> Path:
    if path is None:
        raise SentScoreError("A corpus has no path. Give --paths.train and --paths.dev.")
    return Path(path)
