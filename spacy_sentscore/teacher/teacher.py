"""A language model together with its tag set: words in, analyses out."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import ByT5Tokenizer

from ..errors import SentScoreError
from ..tagging.sbio import Analysis, Floats
from ..tagging.windows import join_windows, split_windows
from .batches import needing_memory, run_in_batches
from .causal import CausalScorer
from .encoder import Encoder
from .label_words import choose_tag_pieces
from .loading import load_language_model, save
from .lora import merged
from .search import search
from .sent_format import MAX_WORDS, PromptFormat, SentFormat
from .t5_session import T5Scorer
from .trie import TagTrie

LAYOUT_FILE = "sentscore.json"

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
    def __init__(self, model: Any, form: SentFormat, encoders: Sequence[Encoder] = ()) -> None:
        """With `encoders`, a tag's score is the mean of all the models' log-probabilities."""
        self.model = model
        self.format = form
        self.encoders = encoders
        self.trie = TagTrie(form.tag_pieces, form.sentinels)
        self._scorers: dict[str, T5Scorer | CausalScorer] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Teacher, (merged(self.model), self.format, self.encoders)

    def weights_changed(self) -> None:
        """Drop the copies of the weights that were laid out for scoring."""
        self._scorers = {}
        for encoder in self.encoders:
            encoder.weights_changed()

    def to(self, device: torch.device | str) -> Self:
        with needing_memory():
            self.model.to(device)
            for encoder in self.encoders:
                encoder.model.to(device)
        self.weights_changed()
        return self

    @classmethod
    def from_pretrained(
        cls,
        name: str,
        labels: Sequence[str],
        words: Mapping[str, str],
        encoders: Sequence[str] = (),
        whole_names: bool = False,
    ) -> Self:
        model, tokenizer = load_language_model(name)
        tag_pieces = choose_tag_pieces(tokenizer, labels, words, whole_names)
        form = _format_class(model)(tokenizer, tag_pieces, _needs_echo(model, tokenizer))
        return cls(model, form, [Encoder.from_pretrained(own, len(tag_pieces)) for own in encoders])

    @classmethod
    def from_disk(cls, path: Path) -> Self:
        layout = json.loads((path / LAYOUT_FILE).read_text(encoding="utf-8"))
        tag_pieces = tuple(map(tuple, layout["tag_pieces"]))
        encoders = [
            Encoder.from_pretrained(str(_encoder_folder(path, i)), len(tag_pieces), trained=True)
            for i in range(layout["encoder"])
        ]
        model, tokenizer = load_language_model(str(path))
        return cls(model, _format_class(model)(tokenizer, tag_pieces, layout["echo"]), encoders)

    def to_disk(self, path: Path) -> None:
        save(merged(self.model), self.format.tokenizer, path)
        for i, encoder in enumerate(self.encoders):
            encoder.to_disk(_encoder_folder(path, i))
        layout = {
            "tag_pieces": self.format.tag_pieces,
            "echo": self.format.echo,
            "encoder": len(self.encoders),
        }
        (path / LAYOUT_FILE).write_text(json.dumps(layout), encoding="utf-8")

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
        inputs, echoes = self.format.encode_inputs(distinct), self.format.encode_echoes(distinct)
        lengths = [len(words) for words in distinct]
        found: dict[tuple[str, ...], list[Analysis]] = {}

        @torch.inference_mode()
        def run(batch: slice) -> list[list[Analysis]]:
            session = self._scorer(decoding.precision).open(inputs[batch], echoes[batch])
            priors, n_models = self._priors(distinct[batch], decoding), 1 + len(self.encoders)
            margin = n_models * decoding.margin
            return [
                [
                    Analysis(analysis.tags, analysis.scores / np.float32(n_models))
                    for analysis in own
                ]
                for own in search(session, priors, self.trie, decoding.beam_width, margin)
            ]

        budget = decoding.batch_pieces // (decoding.beam_width * self.format.cost)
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

    def _priors(self, texts: Sequence[Sequence[str]], decoding: Decoding) -> list[Floats]:
        priors = [np.zeros((len(words), len(self.trie.paths)), np.float32) for words in texts]
        for encoder in self.encoders:
            scores = encoder.score(texts, reduced=decoding.precision == "reduced")
            priors = list(map(np.add, priors, scores))
        return priors

    def _scorer(self, precision: str) -> T5Scorer | CausalScorer:
        scorer = self._scorers.get(precision)
        if scorer is None:
            kind = T5Scorer if self.model.config.is_encoder_decoder else CausalScorer
            scorer = kind(self.model, self.trie.vocabulary, precision == "reduced")
            self._scorers[precision] = scorer
        return scorer


def _encoder_folder(path: Path, index: int) -> Path:
    return path / (f"encoder{index + 1}" if index else "encoder")


def _format_class(model: Any) -> type[SentFormat]:
    return SentFormat if model.config.is_encoder_decoder else PromptFormat


def _needs_echo(model: Any, tokenizer: Any) -> bool:
    """Flan-T5 has half forgotten its sentinels. Plain T5 does better with no echo.

    Nothing in a config says Flan, so this takes in the rest of T5 1.1, whose layers it has.
    """
    config = model.config
    is_flan = config.model_type == "t5" and config.is_gated_act
    return not config.is_encoder_decoder or (is_flan and not isinstance(tokenizer, ByT5Tokenizer))
