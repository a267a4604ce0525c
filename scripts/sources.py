"""The benchmarks' pinned source files, downloaded or local, and always checked."""

import csv
import hashlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

TABLE = Path(__file__).with_name("sources.tsv")
TIMEOUT_SECONDS = 60


class AssetError(Exception):
    """A data file is missing or is not the one expected."""


@dataclass(frozen=True)
class Source:
    dataset: str
    split: str
    layout: str
    file: str
    sha256: str
    url: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def read_sources() -> list[Source]:
    with TABLE.open(encoding="utf8", newline="") as table:
        return [Source(**row) for row in csv.DictReader(table, delimiter="\t")]


def download(source: Source, folder: Path) -> bytes:
    """Return the source's content, fetching it unless `folder` has an intact copy."""
    path = folder / source.file
    if path.is_file() and source.matches(content := path.read_bytes()):
        return content
    print(f"Downloading {source.url}", flush=True)
    try:
        with urlopen(source.url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read()
    except (OSError, HTTPException) as error:
        raise AssetError(
            f"Could not download {source.url}: {error}. Try again, or put a copy in "
            f"DIR/{source.dataset}/{source.file} and pass --vars.data_dir DIR."
        ) from error
    _check(source, content, source.url)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return content


def read_local(source: Source, folder: Path) -> bytes:
    # The MIT files also go round under their makers' names, which lack the mirror's ".txt".
    for path in (folder / source.file, folder / source.file.removesuffix(".txt")):
        if path.is_file():
            content = path.read_bytes()
            _check(source, content, str(path))
            return content
    raise AssetError(
        f"{folder / source.file} is missing. Copy it from {source.url}, or put train.conll, "
        f"dev.conll and test.conll in {folder}."
    )


def _check(source: Source, content: bytes, origin: str) -> None:
    if not source.matches(content):
        raise AssetError(
            f"{origin} has the wrong checksum: its SHA-256 is "
            f"{hashlib.sha256(content).hexdigest()}, not {source.sha256}. Get an unchanged copy, "
            "or give your own version as train.conll, dev.conll and test.conll in "
            f"DIR/{source.dataset} and pass --vars.data_dir DIR."
        )
