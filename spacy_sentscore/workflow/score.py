"""The teacher's tags and scores for a stream of texts, saved in parts so that it can resume."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..corpus.merging import merge_docbins
from ..corpus.reading import ReadOptions, read_raw
from ..corpus.scores import Scores, read_docbin, set_scores, to_docbin
from ..errors import SentScoreError
from ..pipeline.entities import spans_of
from ..pipeline.ner import SentScoreNER
from ..pipeline.run_record import name_models
from .convert import read_gold, with_progress
from .files import (
    check_folder,
    check_output,
    digest,
    docs_digest,
    file_digests,
    write_atomically,
    writing,
)
from .pipelines import find_teachers, load_pipeline

PART_WORDS = 10_000
# Twice as fast as full precision. docs/performance.md has its effect on the student.
PRECISION = "reduced"


def score(
    teacher: Language | str | Path,
    file: str | Path,
    output: str | Path,
    *,
    labelled: bool = False,
    precision: str = PRECISION,
    read_options: ReadOptions | None = None,
) -> int:
    """Write the score file of `file`, and return the number of texts in it.

    They get the teacher's entities, unless they are `labelled` and keep their own.
    """
    file, output = Path(file), Path(output)
    teacher = teacher if isinstance(teacher, Language) else load_pipeline(teacher)
    pipes = find_teachers(teacher)
    if not pipes:
        raise SentScoreError(f"{teacher.path} is not a teacher: it has no sentscore_ner component.")
    check_output(output, ".spacy", file)
    gold = read_gold(file, teacher, read_options or ReadOptions()) if labelled else []
    # Counting also finds a bad line before any work is done.
    n_words = sum(map(len, gold or with_progress(read_raw(file, teacher))))
    if not n_words:
        raise SentScoreError(f"{file} holds no text.")
    folder = output.with_name(f".{output.name}.parts")
    check_folder(folder)
    weights = file_digests(teacher.path / pipes[0].name) if teacher.path else uuid4()
    settings = digest(weights, pipes[0].decoding, labelled, precision)
    parts, n_texts = [], 0
    with tqdm(total=n_words, desc="Scoring", unit="word", unit_scale=True, mininterval=1) as bar:
        for docs in _split_into_parts(gold or read_raw(file, teacher)):
            parts.append(folder / f"{digest(settings, docs_digest(docs))}.spacy")
            n_texts += len(docs)
            if _is_whole(parts[-1]):
                bar.total = n_words = n_words - sum(map(len, docs))
            else:
                _annotate(pipes[0], docs, labelled, precision, bar)
                write_atomically(parts[-1], to_docbin(docs).to_bytes())
    write_atomically(output, merge_docbins(parts))
    with writing(folder):
        shutil.rmtree(folder)
    return n_texts


def _is_whole(part: Path) -> bool:
    with suppress(SentScoreError):
        return len(read_docbin(part)) > 0
    return False


def _split_into_parts(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    part, n_words = [], 0
    for doc in docs:
        part.append(doc)
        n_words += len(doc)
        if n_words >= PART_WORDS:
            yield part
            part, n_words = [], 0
    if part:
        yield part


def _annotate(
    teacher: SentScoreNER, docs: list[Doc], labelled: bool, precision: str, bar: tqdm
) -> None:
    n_words, name = sum(map(len, docs)), name_models(teacher)
    end = bar.n + n_words
    analyses = teacher.analyse(
        docs, precision=precision, on_progress=lambda share: bar.update(int(share * n_words))
    )
    bar.update(end - bar.n)
    for doc, (best, *_) in zip(docs, analyses, strict=True):
        set_scores(doc, Scores(teacher.labels, best.scores, name, labelled))
        if not labelled:
            doc.set_ents(spans_of(doc, best.tags, teacher.labels))
