"""What the benchmarks share: timing peers in turn, peak memory and Markdown tables."""

import os
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any


def median_seconds(peers: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Peers take turns, so that a slow spell of the machine falls on all of them."""
    seconds: dict[str, list[float]] = {name: [] for name in peers}
    for _ in range(repeats):
        for name, run in peers.items():
            start = perf_counter()
            run()
            seconds[name].append(perf_counter() - start)
    return {name: median(times) for name, times in seconds.items()}


def run_measured(command: Sequence[object], **options: Any) -> tuple[str, float, float]:
    """A command's output, its seconds, and its peak resident memory in MB (on Linux)."""
    start = perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, **options
    )
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{output}")
    return output, perf_counter() - start, usage.ru_maxrss / 1024


def read_words(path: Path) -> list[list[str]]:
    """The sentences of a CoNLL file with the token first, without spaCy."""
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    return [[line.split("\t")[0] for line in block.split("\n")] for block in blocks]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
