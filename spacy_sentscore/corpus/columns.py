"""Which column holds what, in files with one token a row."""

from collections.abc import Sequence

from ..errors import SentScoreError
from .tags import TAG

# CoNLL-2003 writes syntactic chunks as tags too, next to the entities.
CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "CONJP", "INTJ", "LST", "PRT", "SBAR", "UCP"}
CHUNKS |= {"NC", "PC", "VC"}


def chosen_column(choice: str, flag: str, header: Sequence[str], where: str) -> int:
    """The index of the column that the user gave by header name or by number."""
    names = [name.casefold() for name in header]
    if choice.casefold() in names:
        return names.index(choice.casefold())
    if choice.isdecimal() and 1 <= int(choice) <= len(header):
        return int(choice) - 1
    raise SentScoreError(
        f"{where}: there is no column {choice!r} for {flag}. The columns are {', '.join(header)}."
    )


def find_tag_column(
    rows: Sequence[Sequence[str]], header: Sequence[str], where: str, default: int
) -> int:
    """The one column of entity tags. With none, `default`, whose first bad tag is reported."""
    labels = {}
    for index, column in enumerate(zip(*rows, strict=True)):
        tags = [cell for cell in column if TAG.fullmatch(cell)]
        if 2 * len(tags) > len(column):
            labels[index] = {tag[2:] for tag in tags if tag != "O"}
    columns = [i for i in labels if not labels[i] or labels[i] - CHUNKS] or list(labels)
    used = [i for i in columns if labels[i]]
    if len(used) > 1:
        raise SentScoreError(
            f"{where}: columns {' and '.join(header[i] for i in used)} each hold tags. "
            "Choose one with --tag-column."
        )
    return (used or columns or [default])[-1]
