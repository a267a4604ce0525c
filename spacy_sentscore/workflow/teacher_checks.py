"""Warnings that a teacher is not going to be any good, given before it labels anything."""

from spacy.language import Language
from spacy.tokens import Doc
from wasabi import msg

from .evaluate import evaluate
from .pipelines import find_teachers

MIN_TRAIN_F1 = 0.6
MAX_UNSPELLED = 0.05
CHECKED_TEXTS = 200


def warn_if_not_spelled(nlp: Language, docs: list[Doc]) -> None:
    words = [token.text for doc in docs for token in doc if token.is_alpha]
    share = find_teachers(nlp)[0].shim.teacher.format.unspelled_share(words)
    if share > MAX_UNSPELLED:
        msg.warn(
            f"The teacher's vocabulary cannot spell {share:.0%} of the words in your text. "
            "Use a multilingual teacher, such as --teacher google/mt5-small "
            "--encoder FacebookAI/xlm-roberta-base."
        )


def warn_if_not_learned(nlp: Language, docs: list[Doc]) -> None:
    f1 = evaluate(nlp, docs[:CHECKED_TEXTS], "Checking")["f1"]
    if f1 < MIN_TRAIN_F1:
        msg.warn(
            f"The teacher has not learned its own training sentences: its F1 on them is "
            f"{100 * f1:.1f}. Its labels, and so the student, will be poor. Raise "
            "--teacher-epochs, check the labels, or try another --teacher."
        )
