"""Opening and training spaCy pipelines, with errors that a user can act on."""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from catalogue import RegistryError
from confection import ConfigValidationError
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from ..errors import SentScoreError, require_train_extra
from ..pipeline.ner import SentScoreNER


def blank(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise SentScoreError(f"Cannot tokenise --lang {lang!r}: {error}") from error


def check_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        require_train_extra("A GPU", "torch")
        from ..teacher.devices import find_gpu

        find_gpu(gpu_id)


def load_pipeline(name: str | Path, gpu_id: int = -1) -> Language:
    check_gpu(gpu_id)
    try:
        nlp = spacy.load(name)
    except SentScoreError:
        raise
    except Exception as error:  # each component's reader fails in its own way
        raise SentScoreError(
            f"Cannot load the pipeline {name}: it is missing or damaged. {error}"
        ) from error
    return _on_device(nlp, gpu_id)


def find_teachers(nlp: Language) -> list[SentScoreNER]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SentScoreNER)]


def initialize(config: Config, gpu_id: int = -1) -> Language:
    try:
        return _on_device(init_nlp(config), gpu_id)
    except (ConfigValidationError, RegistryError) as error:
        raise SentScoreError(f"A setting of the recipe is wrong. {str(error).strip()}") from error


def train_to_disk(nlp: Language, path: Path) -> None:
    """Run the loop of `spacy train`, and save the last weights, or with `patience` the best."""
    if nlp.config["training"]["patience"]:
        with TemporaryDirectory(dir=path.parent) as folder:
            train(nlp, Path(folder), stdout=io.StringIO(), stderr=sys.stderr)
            (Path(folder) / "model-best").rename(path)
        return
    train(nlp, stdout=io.StringIO(), stderr=sys.stderr)
    # The loop leaves the scores of its last evaluation, which came before the last update.
    del nlp.meta["performance"]
    nlp.to_disk(path)


def _on_device(nlp: Language, gpu_id: int) -> Language:
    # Only the teacher gains from a GPU, and moving it alone needs no CuPy.
    if gpu_id >= 0:
        for teacher in find_teachers(nlp):
            teacher.shim.to_device("gpu", gpu_id)
    return nlp
