"""The CoNLL family: one token a line, in columns, and a blank line between sentences."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ...errors import SentScoreError
from ..columns import chosen_column, find_tag_column
from ..lines import read_lines
from ..options import ReadOptions
from ..records import Record
from ..tags import TAG, TaggedWord, read_tag_names, tagged_record

DELIMITERS = {"\t": "tabs", " ": "spaces"}
METADATA = re.compile(r"# [\w. ]+ = ")
COMMENT = re.compile(r"#.*[ =#]")


def read(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    lines = ["" if _is_break(line) else line for _, line in read_lines(path)]
    # A line that starts with "#" may be a comment, so it does not decide the layout.
    sample = [line for line in lines if line and line[0] != "#"] or list(filter(None, lines))
    if not sample:
        return
    tabs = sum("\t" in line.strip(" \t") for line in sample)
    delimiter = "\t" if 2 * tabs >= len(sample) else " "
    rows = [_split(line, delimiter) for line in sample]
    counts = Counter(len(row) for row in rows if len(row) > 1)
    width = max(counts, key=counts.__getitem__, default=2)
    rows = [row for row in rows if len(row) == width]
    word, tag = _columns(rows, width, options, f"{path}, line {lines.index(sample[0]) + 1}")
    numbered = 0 not in (word, tag) and _first_cell_repeats(lines)
    names = read_tag_names(options.tag_names)

    sentence: list[TaggedWord] = []
    previous = None
    for number, line in enumerate([*lines, ""], 1):
        where, cells = f"{path}, line {number}", _split(line, delimiter)
        if len(cells) == width - 1 and word == 0 and line[:1] in (" ", "\t"):
            cells.insert(0, "")  # The token was whitespace.
        fits = len(cells) == width
        tagged = fits and TAG.fullmatch(names.get(cells[tag], cells[tag]))
        if METADATA.match(line) or (COMMENT.match(line) and not tagged and not (fits and sentence)):
            continue
        if line and not fits:
            raise SentScoreError(
                f"{where}: expected {width} columns with a token and its tag, separated by "
                f"{DELIMITERS[delimiter]}, but found {len(cells)} in {line[:80]!r}."
            )
        if sentence and (not line or (numbered and cells[0] != previous)):
            yield tagged_record(sentence, names, notes)
            sentence = []
        if line:
            sentence.append(TaggedWord(where, cells[word], cells[tag]))
            previous = cells[0]


def _is_break(line: str) -> bool:
    return not line.strip() or "-DOCSTART-" in line.lstrip("\ufeff").split()[:2]


def _split(line: str, delimiter: str) -> list[str]:
    # Not str.split(): a no-break space belongs to its token.
    cells = line.split("\t") if delimiter == "\t" else re.split("[ \t]", line)
    return [cell.strip(" ") for cell in cells if cell.strip(" ")]


def _columns(
    rows: list[list[str]], width: int, options: ReadOptions, where: str
) -> tuple[int, int]:
    """The indices of the token and of the tag."""
    header = [str(number) for number in range(1, width + 1)]
    if options.tag_column:
        tag = chosen_column(options.tag_column, "--tag-column", header, where)
    else:
        tag = find_tag_column(rows, header, where, default=width - 1)
    if options.text_key:
        return chosen_column(options.text_key, "--text-key", header, where), tag
    others = [index for index in range(width) if index != tag]
    # Columns of numbers before the token count the tokens or the sentences.
    words = (i for i in others if not all(row[i].isdecimal() for row in rows))
    return next(words, others[0]) if len(rows) > 1 else others[0], tag


def _first_cell_repeats(lines: list[str]) -> bool:
    """A sentence's number repeats from line to line, and a token's number does not."""
    pairs = (pair for pair in pairwise(lines) if all(pair) and pair[0][0] != "#")
    return any(above.split()[0] == below.split()[0] for above, below in pairs)
