"""Labelled files to one DocBin, or one file of JSON Lines."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from tqdm import tqdm
from wasabi import msg

from ..corpus.files.lines import printable
from ..corpus.origin import get_origin, set_origin
from ..corpus.passages import Documents, document_of
from ..corpus.reading import ReadOptions, read_labelled
from ..corpus.tasks import is_from_review, write_labelled
from ..corpus.words import normal_form
from ..errors import SentScoreError
from .files import check_output, write_atomically
from .pipelines import blank


def read_gold(path: Path, nlp: Language, options: ReadOptions) -> list[Doc]:
    """Read a labelled file, and print every change that reading it took."""
    labelled = read_labelled(path, nlp, options)
    for note in labelled.notes:
        msg.warn(note)
    return labelled.docs


def with_progress(docs: Iterable[Doc]) -> Iterable[Doc]:
    """A count of the texts read, shown only if reading them takes a while."""
    return tqdm(docs, "Reading", unit="text", unit_scale=True, delay=2, leave=False)


def convert(paths: Sequence[Path], output: Path, lang: str, options: ReadOptions) -> list[Doc]:
    """A later file corrects the earlier ones: whole texts, or passages of their documents."""
    nlp = blank(lang)
    docs: list[Doc] = []
    for path in paths:
        new = read_gold(path, nlp, options)
        check_output(output, ".jsonl" if output.suffix == ".jsonl" else ".spacy", path)
        docs = _merge(docs, new, path) if docs else new
    if output.suffix == ".jsonl":
        _check_nothing_is_lost(output, docs, nlp)
        write_atomically(output, write_labelled(docs))
    else:
        write_atomically(output, DocBin(docs=docs, store_user_data=True).to_bytes())
    return docs


def _check_nothing_is_lost(output: Path, docs: Sequence[Doc], nlp: Language) -> None:
    """If the user forgets the output, the last input stands in its place."""
    if not (output.exists() and output.stat().st_size):
        return
    kept = set(map(normal_form, docs))
    with suppress(SentScoreError):
        is_kept = all(normal_form(doc) in kept for doc in read_labelled(output, nlp).docs)
        if is_kept and not is_from_review(output.read_bytes()):
            return
    raise SentScoreError(
        f"{output} is the output, as it comes last, but it holds labels that would be lost. Name "
        "another output after it, or delete it."
    )


def _merge(old: list[Doc], given: list[Doc], path: Path) -> list[Doc]:
    new = _without_suggestions_for(old, given)
    if n_left_out := len(given) - len(new):
        note = f"{path}: left out {n_left_out:,} unchecked texts that are labelled already."
        msg.info(printable(note))
    documents = Documents(old)
    whole = [doc for doc in new if not documents.put_back(doc)]
    if n_passages := len(new) - len(whole):
        msg.info(printable(f"{path} corrects {n_passages:,} passages of the documents before it."))
    by_form, kept = {normal_form(doc): doc for doc in whole}, []
    redone = {document_of(doc) for doc in whole if _is_whole(doc)}
    for doc in old:
        if get_origin(doc).document in redone:
            continue
        if (correction := by_form.get(normal_form(doc))) is None:
            kept.append(doc)
        else:
            _inherit(correction, doc)
    if n_replaced := len(old) - len(kept):
        msg.info(printable(f"{path} replaces {n_replaced:,} of the texts before it."))
    return kept + whole


def _without_suggestions_for(old: list[Doc], new: list[Doc]) -> list[Doc]:
    """A model's suggestions correct nothing that a person has labelled."""
    checked = [doc for doc in old if not get_origin(doc).unchecked]
    known = {*map(normal_form, checked), *(document_of(d) for d in checked if _is_whole(d))}
    return [
        doc
        for doc in new
        if not get_origin(doc).unchecked or known.isdisjoint([normal_form(doc), document_of(doc)])
    ]


def _inherit(correction: Doc, replaced: Doc) -> None:
    """The labelling tool may have dropped what the row had besides its entities."""
    earlier, later = get_origin(replaced), get_origin(correction)
    fields = {**earlier.fields, **later.fields}
    set_origin(correction, replace(earlier, fields=fields, unchecked=later.unchecked))
    correction.cats = correction.cats or replaced.cats


def _is_whole(doc: Doc) -> bool:
    return not get_origin(doc).document
