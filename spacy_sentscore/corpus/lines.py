"""The one place where files are opened."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import SentScoreError
from .limits import MAX_LINE_CHARACTERS

SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turn the reasons why `path` cannot be read into our own error."""
    try:
        if path.is_dir():
            raise SentScoreError(f"{path} is a folder. Give a file.")
        # A pipe would lose the lines that were read to recognise its format.
        if path.exists() and not path.is_file():
            raise SentScoreError(f"{path} is not a regular file. Save it as one first.")
        yield
    except OSError as error:
        raise SentScoreError(f"{path} cannot be read: {error.strerror}.") from error


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Stream lines, numbered from 1 and without their ends."""
    # Escaping bad bytes, where strict decoding fails a block at a time, finds their line.
    with opening(path), path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            line = line.removesuffix("\n")
            if len(line) > MAX_LINE_CHARACTERS:
                raise SentScoreError(
                    f"{path}, line {number}: the line is longer than the limit of "
                    f"{MAX_LINE_CHARACTERS:,} characters. Split the file."
                )
            # UTF-16 with no byte-order mark can be valid UTF-8 that is full of NULs.
            if SURROGATE.search(line) or (number == 1 and "\0" in line):
                raise SentScoreError(
                    f"{path}, line {number}: this is not UTF-8 text. If the file is UTF-16, "
                    "Windows-1252 or a workbook, save it as UTF-8 text or 'CSV UTF-8'."
                )
            yield number, line


def read_text(path: Path) -> str:
    return "\n".join(line for _, line in read_lines(path))
