"""A T5 model together with its tag set: words in, analyses out."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from ..errors import SentScoreError
from ..tagging.sbio import Analysis
from ..tagging.windows import join_windows, split_windows
from .batches import needing_memory, run_in_batches
from .label_words import choose_tag_pieces
from .loading import load_t5, quiet
from .search import search
from .sent_format import MAX_WORDS, SentFormat
from .t5_session import T5Scorer, T5Session
from .trie import TagTrie

TAG_PIECES_FILE = "tag_pieces.json"

if hasattr(os, "register_at_fork"):
    # Torch's thread pool hangs in a forked child, as under nlp.pipe(n_process=2).
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@dataclass(frozen=True)
class Decoding:
    beam_width: int
    margin: float
    window: int  # words in one pass
    batch_pieces: int  # padded input pieces in one batch
    precision: str

    def __post_init__(self) -> None:
        if self.beam_width < 1 or self.batch_pieces < 1 or not self.margin >= 0:
            raise SentScoreError("beam_width and batch_pieces start at 1, and margin at 0.")
        if self.precision not in ("full", "reduced"):
            raise SentScoreError(f"precision is 'full' or 'reduced', not {self.precision!r}.")
        if not 2 <= self.window <= MAX_WORDS:
            raise SentScoreError(f"window must be from 2 to {MAX_WORDS} words.")


class Teacher:
    def __init__(self, model: Any, form: SentFormat) -> None:
        self.model = model
        self.format = form
        self.trie = TagTrie(form.tag_pieces, form.sentinels)
        self._scorers: dict[str, T5Scorer] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Teacher, (self.model, self.format)

    def weights_changed(self) -> None:
        """Drop the copies of the weights that were laid out for scoring."""
        self._scorers = {}

    def to(self, device: torch.device | str) -> Self:
        with needing_memory():
            self.model.to(device)
        self.weights_changed()
        return self

    @classmethod
    def from_pretrained(cls, name: str, labels: Sequence[str], words: Mapping[str, str]) -> Self:
        model, tokenizer = load_t5(name)
        return cls(model, SentFormat(tokenizer, choose_tag_pieces(tokenizer, labels, words)))

    @classmethod
    def from_disk(cls, path: Path) -> Self:
        tag_pieces = json.loads((path / TAG_PIECES_FILE).read_text(encoding="utf-8"))
        model, tokenizer = load_t5(str(path))
        return cls(model, SentFormat(tokenizer, tuple(map(tuple, tag_pieces))))

    def to_disk(self, path: Path) -> None:
        try:
            with quiet():
                self.model.save_pretrained(path)
            self.format.tokenizer.save_pretrained(path)
        except Exception as error:  # the Rust writers report a full disk as a bare Exception
            raise OSError(str(error)) from error
        (path / TAG_PIECES_FILE).write_text(json.dumps(self.format.tag_pieces), encoding="utf-8")

    def analyse(
        self,
        texts: Sequence[Sequence[str]],
        decoding: Decoding,
        on_progress: Callable[[float], object] | None = None,
    ) -> list[list[Analysis]]:
        """Each text's best analyses, best first. `on_progress` gets each batch's share of all."""
        windows = [split_windows(len(words), decoding.window) for words in texts]
        cuts = [
            [tuple(words[window.start : window.stop]) for window in own]
            for words, own in zip(texts, windows, strict=True)
        ]
        distinct = sorted(dict.fromkeys(cut for own in cuts for cut in own), key=len, reverse=True)
        inputs = self.format.encode_inputs(distinct)
        lengths = [len(words) for words in distinct]
        found: dict[tuple[str, ...], list[Analysis]] = {}

        @torch.inference_mode()
        def run(batch: slice) -> list[list[Analysis]]:
            session = T5Session(self._scorer(decoding.precision), inputs[batch])
            return search(session, lengths[batch], self.trie, decoding.beam_width, decoding.margin)

        budget = decoding.batch_pieces // decoding.beam_width
        for batch, results in run_in_batches(run, inputs, budget, self.model.device):
            found.update(zip(distinct[batch], results, strict=True))
            if on_progress:
                on_progress(sum(lengths[batch]) / sum(lengths))
        empty = Analysis(np.zeros(0, np.int64), np.zeros((0, len(self.trie.paths)), np.float32))
        return [
            join_windows(own, [found[cut] for cut in own_cuts], decoding.beam_width)
            if own
            else [empty]
            for own, own_cuts in zip(windows, cuts, strict=True)
        ]

    def _scorer(self, precision: str) -> T5Scorer:
        scorer = self._scorers.get(precision)
        if scorer is None:
            scorer = T5Scorer(self.model, self.trie.vocabulary, reduced=precision == "reduced")
            self._scorers[precision] = scorer
        return scorer
