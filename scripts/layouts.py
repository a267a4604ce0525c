"""The layouts of the benchmarks' source files. Checksums have vouched for the content."""

import random
from collections.abc import Callable
from itertools import groupby

Sentence = list[tuple[str, str]]  # (word, BIO tag)

# The MIT sets have no dev split. These are the sizes in Farina et al. 2023.
DEV_SIZES = {"mit_movie_trivia": 811, "mit_movie": 1053, "mit_restaurant": 815}


def read_word_first(text: str) -> list[Sentence]:
    """`word<TAB>tag` lines; a line of white space alone ends a sentence."""
    blocks = groupby(text.split("\n"), key=lambda line: bool(line.strip()))
    return [[_cut(line, "\t") for line in lines] for filled, lines in blocks if filled]


def read_tag_first(text: str) -> list[Sentence]:
    """`tag<TAB>word` lines."""
    return [[(word, tag) for tag, word in sentence] for sentence in read_word_first(text)]


def read_seq(seq_in: str, seq_out: str) -> list[Sentence]:
    """A sentence a line, with the words in one file and the tags in another."""
    lines = zip(_lines(seq_in), _lines(seq_out), strict=True)
    return [list(zip(words.split(), tags.split(), strict=True)) for words, tags in lines]


def read_pairs(text: str) -> list[Sentence]:
    """A sentence a line: `word:tag word:tag <=> intent`. A word may hold colons."""
    sentences = (_cut(line, " <=> ")[0] for line in _lines(text))
    return [[_cut(pair, ":") for pair in sentence.split(" ") if pair] for sentence in sentences]


READERS: dict[str, Callable[..., list[Sentence]]] = {
    "word_first": read_word_first,
    "tag_first": read_tag_first,
    "seq": read_seq,
    "pairs": read_pairs,
}


def draw_dev(sentences: list[Sentence], size: int) -> tuple[list[Sentence], list[Sentence]]:
    """Return train and dev, each in file order. The draw is the same for every run's seed."""
    drawn = set(random.Random(0).sample(range(len(sentences)), size))
    train = [sentence for i, sentence in enumerate(sentences) if i not in drawn]
    return train, [sentences[i] for i in sorted(drawn)]


def to_conll(sentences: list[Sentence]) -> str:
    return "".join(
        "".join(f"{word}\t{tag}\n" for word, tag in sentence) + "\n" for sentence in sentences
    )


def _lines(text: str) -> list[str]:
    # str.splitlines would also break at Unicode separators inside a word.
    return text.rstrip("\n").split("\n")


def _cut(text: str, separator: str) -> tuple[str, str]:
    before, after = text.removesuffix("\r").rsplit(separator, 1)
    return before, after
