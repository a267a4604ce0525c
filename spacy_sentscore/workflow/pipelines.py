"""Opening and training spaCy pipelines, with errors that a user can act on."""

import io
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from catalogue import RegistryError
from confection import ConfigValidationError
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from ..corpus.splicing import bare_copy
from ..errors import SentScoreError, require_train_extra
from ..pipeline.callbacks import run_up_to
from ..pipeline.entity_pipe import EntityPipe
from ..pipeline.ner import SentScoreNER
from ..pipeline.run_record import find_pipes
from ..tagging.sbio import Analysis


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


def find_tagger(nlp: Language) -> EntityPipe:
    if not (pipes := find_pipes(nlp)):
        raise SentScoreError("The pipeline has no sentscore_tagger or sentscore_ner component.")
    return pipes[-1]


def analyse(nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Analysis]]:
    """Each Doc with the best analysis of its tokens by the pipeline's last tagger."""
    pipe = find_tagger(nlp)
    for batch in spacy.util.minibatch(docs, nlp.batch_size):
        copies = list(run_up_to(nlp, pipe, (bare_copy(doc, nlp.vocab) for doc in batch)))
        yield from zip(batch, (best for best, *_ in pipe.analyse(copies)), strict=True)


def check_config(config: Config) -> None:
    """Build what a config describes, which downloads nothing, to find a wrong setting now."""
    try:
        filled = spacy.util.load_model_from_config(config, auto_fill=True).config.interpolate()
        spacy.registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    except (ConfigValidationError, RegistryError) as error:
        raise SentScoreError(f"A setting of the recipe is wrong. {str(error).strip()}") from error


def initialize(config: Config, gpu_id: int = -1) -> Language:
    return _on_device(init_nlp(config), gpu_id)


def train_to_disk(nlp: Language, path: Path) -> None:
    """Run the loop of `spacy train`, and save the last weights, or with `patience` the best."""
    if nlp.config["training"]["patience"]:
        with TemporaryDirectory(dir=path.parent) as folder:
            train(nlp, Path(folder), stdout=io.StringIO(), stderr=sys.stderr)
            (Path(folder) / "model-best").rename(path)
        return
    train(nlp, stdout=io.StringIO(), stderr=sys.stderr)
    finish_to_disk(nlp, path)


def finish_to_disk(nlp: Language, path: Path) -> None:
    """Save as the training loop would, if it did not also save at every evaluation."""
    finish = spacy.registry.resolve(nlp.config.interpolate()["training"])["before_to_disk"]
    (finish(nlp) if finish else nlp).to_disk(path)


def _on_device(nlp: Language, gpu_id: int) -> Language:
    # Only the teacher gains from a GPU, and moving it alone needs no CuPy.
    if gpu_id >= 0:
        for teacher in find_teachers(nlp):
            teacher.shim.to_device("gpu", gpu_id)
    return nlp
