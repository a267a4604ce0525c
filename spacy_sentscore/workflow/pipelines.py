"""Opening and running spaCy pipelines, with errors that a user can act on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.files.lines import printable
from ..corpus.invisible import ignore_invisible
from ..corpus.splicing import bare_copy
from ..errors import SentScoreError, require_extra
from ..pipeline.callbacks import run_up_to
from ..pipeline.entity_pipe import EntityPipe
from ..pipeline.ner import SentScoreNER
from ..pipeline.run_record import find_pipes
from ..tagging.sbio import Analysis


def blank(lang: str) -> Language:
    try:
        return ignore_invisible(spacy.blank(lang))
    except ImportError as error:
        raise SentScoreError(f"Cannot tokenise --lang {lang!r}: {error}") from error


def check_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        require_extra("train", "A GPU", "torch")
        from ..teacher.kernels.devices import find_gpu

        find_gpu(gpu_id)


def load_pipeline(name: str | Path, gpu_id: int = -1) -> Language:
    check_gpu(gpu_id)
    if Path(name, "student/config.cfg").exists() and not Path(name, "config.cfg").exists():
        raise SentScoreError(f"{name} is the output of fit. Give its student or teacher folder.")
    try:
        nlp = _assemble(Path(name)) if Path(name).suffix == ".cfg" else spacy.load(name)
    except SentScoreError:
        raise
    except Exception as error:  # each component's reader fails in its own way
        raise SentScoreError(
            f"Cannot load the pipeline {name}: it is missing or damaged. {error}"
        ) from error
    return on_device(nlp, gpu_id)


def _assemble(path: Path) -> Language:
    """As `spacy assemble` does."""
    config = spacy.util.load_config(path, interpolate=False)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    with nlp.select_pipes(disable=list(spacy.util.get_sourced_components(config))):
        nlp.initialize()
    return nlp


def open_pipeline(pipeline: Language | str | Path) -> Language:
    return pipeline if isinstance(pipeline, Language) else load_pipeline(pipeline)


@contextmanager
def running(place: str) -> Iterator[None]:
    """Around a pipeline that may be another's, such as one that calls a service."""
    try:
        yield
    except SentScoreError:
        raise
    except Exception as error:  # each service and component fails in its own way
        raise SentScoreError(f"The pipeline failed {printable(place)} {cause_of(error)}") from error


def cause_of(error: Exception) -> str:
    """Short enough for a message, though a service may answer with a whole page."""
    return printable(f"{type(error).__name__}: {str(error)[:300]}")


def find_teachers(nlp: Language) -> list[SentScoreNER]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SentScoreNER)]


def find_tagger(nlp: Language) -> EntityPipe:
    if not (pipes := find_pipes(nlp)):
        raise SentScoreError("The pipeline has no sentscore_tagger or sentscore_ner component.")
    return pipes[-1]


def with_ents(nlp: Language, doc: Doc) -> Doc:
    """A Doc that `nlp` has seen, with entities even if the last tagger writes to a span group."""
    pipes = find_pipes(nlp)
    return pipes[-1].with_ents(doc) if pipes else doc


def analyse(nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Analysis]]:
    """Each Doc with the best analysis of its tokens by the pipeline's last tagger."""
    pipe = find_tagger(nlp)
    for batch in spacy.util.minibatch(docs, nlp.batch_size):
        copies = list(run_up_to(nlp, pipe, (bare_copy(doc, nlp.vocab) for doc in batch)))
        yield from zip(batch, (best for best, *_ in pipe.analyse(copies)), strict=True)


def on_device(nlp: Language, gpu_id: int) -> Language:
    # Only the teacher gains from a GPU, and moving it alone needs no CuPy.
    if gpu_id >= 0:
        for teacher in find_teachers(nlp):
            teacher.to_gpu(gpu_id)
    return nlp
