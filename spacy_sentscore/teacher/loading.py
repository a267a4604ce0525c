"""Opening a T5 model by hub name or folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import logging

from ..errors import SentScoreError
from ..tagging.sbio import Floats
from .label_words import WORD_START

MODEL_TYPES = ("t5", "mt5")


def load_t5(name: str) -> tuple[Any, PreTrainedTokenizerBase]:
    """The model, in float32 on the CPU, and its tokenizer. No code is run from the model."""
    with quiet(keep_bars=not Path(name).is_dir()):  # a download shows its progress
        try:
            if (Path(name) / "config.cfg").exists():
                raise ValueError("It is a spaCy pipeline, where a Transformers model is needed.")
            if (name.startswith(".") or Path(name).is_absolute()) and not Path(name).is_dir():
                raise ValueError("There is no such folder.")
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.model_type not in MODEL_TYPES:
                raise ValueError(f"It is a {config.model_type!r} model, not T5 or Flan-T5.")
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            # With its vocabulary file missing, T5's tokenizer loads with nothing but sentinels.
            if len(set(tokenizer.get_vocab().values()) - set(tokenizer.all_special_ids)) < 2:
                raise ValueError("Its tokenizer has no vocabulary.")
            model, report = AutoModelForSeq2SeqLM.from_pretrained(
                name, dtype=torch.float32, output_loading_info=True
            )
            if report["missing_keys"]:
                raise ValueError(f"Its weights lack {min(report['missing_keys'])}.")
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise SentScoreError(
                f"Cannot load the teacher {name!r}. It must be the name of a model that can be "
                f"downloaded, or a folder that holds a whole one. {error}"
            ) from error
    return model, tokenizer


def load_piece_embeddings(name: str) -> tuple[list[str], Floats]:
    """A model's lower-case pieces, commonest first, with a space marking the start of a word."""
    model, tokenizer = load_t5(name)
    control = set(tokenizer.all_special_ids)
    pieces = {
        id_: piece.replace(WORD_START, " ")
        for piece, id_ in tokenizer.get_vocab().items()
        if id_ not in control and piece == piece.lower() and piece != WORD_START
    }
    ids = sorted(pieces)
    return [pieces[id_] for id_ in ids], model.get_input_embeddings().weight[ids].detach().numpy()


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
