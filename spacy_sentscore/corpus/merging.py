"""Joining DocBin files with only one of them in memory at a time."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import srsly
from srsly.msgpack import Packer

# A DocBin is a compressed msgpack map. Its other fields are bytes or lists that concatenate.
SHARED_FIELDS = ("version", "attrs")
BIN_32 = b"\xc6"


def merge_docbins(paths: Sequence[Path]) -> Iterator[bytes]:
    """The bytes of one DocBin with all the Docs of `paths`, which share their attributes."""
    compressor = zlib.compressobj()
    yield from map(compressor.compress, _merged_fields(paths))
    yield compressor.flush()


def _merged_fields(paths: Sequence[Path]) -> Iterator[bytes]:
    packer, first = Packer(use_bin_type=True), _fields(paths[0])
    sizes: Counter[str] = Counter()
    for path in paths:
        sizes.update({name: len(value) for name, value in _fields(path).items()})
    yield packer.pack_map_header(len(first))
    for name, sample in first.items():
        yield packer.pack(name)
        values = (_fields(path)[name] for path in paths)
        if name in SHARED_FIELDS:
            yield packer.pack(sample)
        elif isinstance(sample, bytes):
            yield BIN_32 + sizes[name].to_bytes(4)
            yield from values
        else:
            yield packer.pack_array_header(sizes[name])
            yield from (b"".join(map(packer.pack, items)) for items in values)


def _fields(path: Path) -> dict[str, Any]:
    return srsly.msgpack_loads(zlib.decompress(path.read_bytes()))
