"""Opening Transformers models by hub name or folder, and saving them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForTokenClassification,
    AutoTokenizer,
    PreTrainedTokenizerBase,
)
from transformers.utils import logging

from ..errors import SentScoreError
from ..tagging.sbio import Floats
from .spelling import readable_pieces

T5_TYPES = ("t5", "mt5")
# Those whose attention is plain causal attention, as the tests check.
CAUSAL_TYPES = ("llama", "mistral", "qwen2", "qwen3", "gpt2")
ENCODER_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")
Loaded = tuple[Any, PreTrainedTokenizerBase]


def load_language_model(name: str) -> Loaded:
    with _loading("teacher", name):
        kind = _model_type(name, T5_TYPES + CAUSAL_TYPES)
        return _load(name, AutoModelForSeq2SeqLM if kind in T5_TYPES else AutoModelForCausalLM)


def load_encoder(name: str, n_tags: int, trained: bool) -> Loaded:
    """A token classifier. Unless it is `trained`, its output layer starts afresh."""
    with _loading("encoder", name, " To do without one, give --encoder none."):
        _model_type(name, ENCODER_TYPES)
        model, tokenizer = _load(
            name, AutoModelForTokenClassification, None if trained else "classifier"
        )
    if not trained:
        model.config.num_labels = model.num_labels = n_tags
        model.classifier = torch.nn.Linear(model.config.hidden_size, n_tags)
    return model, tokenizer


def save(model: Any, tokenizer: PreTrainedTokenizerBase, path: Path) -> None:
    try:
        with quiet():
            model.save_pretrained(path)
        tokenizer.save_pretrained(path)
    except Exception as error:  # the Rust writers report a full disk as a bare Exception
        raise OSError(str(error)) from error


@contextmanager
def _loading(role: str, name: str, advice: str = "") -> Iterator[None]:
    with quiet(keep_bars=not Path(name).is_dir()):  # a download shows its progress
        try:
            yield
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise SentScoreError(
                f"Cannot load the {role} {name!r}. It must be the name of a model that can be "
                f"downloaded, or a folder that holds a whole one.{advice} {error}"
            ) from error


def _model_type(name: str, supported: tuple[str, ...]) -> str:
    if (Path(name) / "config.cfg").exists():
        raise ValueError("It is a spaCy pipeline, where a Transformers model is needed.")
    if (name.startswith(".") or Path(name).is_absolute()) and not Path(name).is_dir():
        raise ValueError("There is no such folder.")
    kind = AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
    if kind not in supported:
        raise ValueError(f"It is a {kind!r} model, not one of {', '.join(supported)}.")
    return kind


def _load(name: str, auto_class: Any, new_layer: str | None = None) -> Loaded:
    """The model, in float32 on the CPU, and its tokenizer. No code is run from the model."""
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    # With its vocabulary file missing, a tokenizer loads with nothing but control pieces.
    if len(set(tokenizer.get_vocab().values()) - set(tokenizer.all_special_ids)) < 2:
        raise ValueError("Its tokenizer has no vocabulary.")
    # Eager attention, which a checkpoint may ask for, would misread the masks of `one_row`.
    options = {} if auto_class is AutoModelForSeq2SeqLM else {"attn_implementation": "sdpa"}
    model, report = auto_class.from_pretrained(
        name, dtype=torch.float32, output_loading_info=True, **options
    )
    if missing := [key for key in report["missing_keys"] if key.split(".")[0] != new_layer]:
        raise ValueError(f"Its weights lack {min(missing)}.")
    return model, tokenizer


def load_piece_embeddings(name: str) -> tuple[list[str], Floats]:
    """A model's lower-case pieces, commonest first, with a space marking the start of a word."""
    model, tokenizer = load_language_model(name)
    readable = readable_pieces(tokenizer).items()
    pieces = {id_: piece for id_, piece in readable if piece == piece.lower() and piece != " "}
    return list(pieces.values()), model.get_input_embeddings().weight[list(pieces)].detach().numpy()


@contextmanager
def quiet(keep_bars: bool = False) -> Iterator[None]:
    """Hide the bars and remarks that Transformers prints whenever it reads or writes weights."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not keep_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
