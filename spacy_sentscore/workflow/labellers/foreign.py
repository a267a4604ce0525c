"""Any spaCy pipeline that sets `doc.ents` as a labeller. It may be slow, costly or unreliable."""

import reprlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.util import minibatch
from wasabi import msg

from ...corpus.files.lines import printable
from ...errors import SentScoreError
from ..files import digest, file_digests
from ..pipelines import cause_of, with_ents
from .answers import Answers
from .labeller import Found, Labeller, OnProgress, set_found

# The first texts whose answers are checked before the rest are asked for, and those that are shown.
CHECKED, SHOWN = 20, 8
MAX_FAILURES_IN_A_ROW = 3
# The answers look broken if this share of the texts has no entity,
MAX_EMPTY = 0.8
# or if this share, and this many, of those that hold a well-known name have none.
MAX_FORGOTTEN, MIN_FORGOTTEN = 0.25, 3
# Settings of spacy-llm that change how an answer is fetched, and not the answer.
TRANSPORT = {"max_tries", "interval", "max_request_time", "cache", "save_io", "validate_types"}


class ForeignLabeller(Labeller):
    def __init__(self, source: Language, name: str, nlp: Language, answers: Path) -> None:
        if not source.pipe_names:
            raise SentScoreError(f"The labeller {name} has no component, so it finds nothing.")
        self._source, self.name, self.nlp = source, name, nlp
        self._fingerprint = _fingerprint(source)
        self._answers = Answers(answers, self._fingerprint)
        # Anything else may call a paid service, so each answer is kept as soon as it comes.
        self.is_free = all(_is_free(pipe) for _, pipe in source.pipeline)
        self._failed: set[str] = set()
        self._n_in_a_row, self._was_tried, self._has_warned = 0, False, False

    def fingerprint(self) -> str:
        return self._fingerprint

    def doubts(self, docs: Sequence[Doc]) -> list[str]:
        """The first time, it also shows what the first texts got."""
        if self._was_tried:
            return []
        self._was_tried = True
        found = self._ask([doc[:].text for doc in docs[:CHECKED]], lambda _: None)
        msg.info(printable(f"What {self.name} finds in the first texts:"))
        for text, own in list(found.items())[:SHOWN]:
            entities = ", ".join(f"{text[start:end]} ({label})" for start, end, label in own)
            print(f"  {text[:90]!r}\n      {printable(entities[:200]) or 'nothing'}")
        return self._suspicions(found)

    def label(self, docs: Sequence[Doc], on_progress: OnProgress) -> None:
        texts = [doc[:].text for doc in docs]
        found = self._ask(texts, on_progress)
        for doc, text in zip(docs, texts, strict=True):
            if text in found:
                set_found(doc, found[text])
        for doubt in self._suspicions(found):
            msg.warn(doubt)

    def _ask(self, texts: Sequence[str], on_progress: OnProgress) -> dict[str, list[Found]]:
        stored = self._answers.find(texts)
        found = {text: own for text, own in stored.items() if own is not None}
        new = [t for t in dict.fromkeys(texts) if t not in found and t not in self._failed]
        for batch in minibatch(new, self._source.batch_size if self.is_free else 1):
            self._answers.add(answers := self._run(batch))
            found |= answers
            on_progress(len(batch) / len(new))
        return {text: found[text] for text in texts if text in found}

    def _run(self, texts: list[str]) -> dict[str, list[Found]]:
        source = self._source
        try:
            docs = list(source.pipe(texts)) if len(texts) > 1 else [source(texts[0])]
        except Exception as error:  # each service and component fails in its own way
            if len(texts) > 1:
                return {text: own for one in texts for text, own in self._run([one]).items()}
            self._note_failure(texts[0], error)
            return {}
        self._n_in_a_row = 0
        return {
            text: [
                (ent.start_char, ent.end_char, ent.label_) for ent in with_ents(source, doc).ents
            ]
            for text, doc in zip(texts, docs, strict=True)
        }

    def _note_failure(self, text: str, error: Exception) -> None:
        self._failed.add(text)
        # In a later run, texts that always fail come one after another, and are no outage.
        self._n_in_a_row += not self._answers.find([text])
        self._answers.add({text: None})
        cause = cause_of(error)
        if self._n_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise SentScoreError(
                f"The labeller {self.name} failed on {self._n_in_a_row} texts in a row. {cause}\n"
                "Its answers so far are kept. Run the same command again to go on."
            ) from error
        msg.warn(f"Left out {reprlib.repr(text)}, on which the labeller failed. {cause}")

    def _suspicions(self, found: dict[str, list[Found]]) -> list[str]:
        if self._has_warned or not found:
            return []
        empty = [text for text, own in found.items() if not own]
        names = Counter(text[start:end] for text, own in found.items() for start, end, _ in own)
        known = [f" {name} " for name, count in names.most_common(100) if count > 1]
        holders = [text for text in found if any(name in f" {text} " for name in known)]
        n_forgotten = sum(not found[text] for text in holders)
        if len(empty) >= MAX_EMPTY * len(found) and len(empty) >= MIN_FORGOTTEN:
            problem = f"no entity in {len(empty):,} of {len(found):,} texts"
        elif n_forgotten >= max(MAX_FORGOTTEN * len(holders), MIN_FORGOTTEN):
            problem = f"no entity in {n_forgotten:,} texts that hold names which it finds elsewhere"
        else:
            return []
        self._has_warned = True
        return [
            f"The labeller found {problem}. If it is an LLM, its answers may not be parsed: "
            "spacy-llm then gives no entities. Set its save_io to true, and read "
            "doc.user_data['llm_io'] for one such text. A new prompt or model is asked again. To "
            f"have this one asked again, delete {self._answers.path}."
        ]


def _is_free(pipe: object) -> bool:
    return isinstance(pipe, TrainablePipe) or type(pipe).__module__.startswith("spacy.")


def _fingerprint(nlp: Language) -> str:
    components, parts = nlp.config.interpolate()["components"], []
    for name, pipe in nlp.pipeline:
        stored: object = file_digests(nlp.path / name) if nlp.path else None
        if hasattr(pipe, "to_bytes"):
            stored = digest(pipe.to_bytes(exclude=["vocab"]))
        parts.append((_without_transport(components.get(name, {})), stored))
    return digest(nlp.lang, parts)


def _without_transport(setting: Any) -> Any:
    if not isinstance(setting, dict):
        return setting
    return {key: _without_transport(setting[key]) for key in sorted(setting.keys() - TRANSPORT)}
