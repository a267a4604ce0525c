"""What a pipeline keeps of its F1 when the test sentences are typed in other ways."""

import argparse
import random
from collections.abc import Callable
from pathlib import Path

import spacy
from measuring import print_table
from spacy.tokens import Doc, Token

from spacy_sentscore.corpus.reading import read_labelled

rng = random.Random(0)


def split_by(mark: str, share: float) -> Callable[[Token], str]:
    """Puts `mark` in the middle of a share of the longer words."""

    def write(token: Token) -> str:
        if len(token) < 6 or not token.is_alpha or rng.random() >= share:
            return token.text
        return token.text[: len(token) // 2] + mark + token.text[len(token) // 2 :]

    return write


def after_a_capital(token: Token) -> str:
    is_before_entity = token.i + 1 < len(token.doc) and token.nbor().ent_iob_ == "B"
    return token.text.capitalize() if is_before_entity and not token.ent_type else token.text


def one_word_upper(token: Token) -> str:
    others = (own for own in token.doc[1:] if own.is_alpha and not own.ent_type)
    return token.text.upper() if token.i == next(others, token.doc[0]).i else token.lower_


def one_name_lower(token: Token) -> str:
    return token.lower_ if any(token in ent for ent in token.doc.ents[-1:]) else token.text


FORMS: dict[str, Callable[[Token], str]] = {
    "As in the file": lambda token: token.text,
    "lower case": lambda token: token.lower_,
    "CAPITALS": lambda token: token.text.upper(),
    "Title Case": lambda token: token.text.capitalize(),
    "Title Case, but for the Short Words": lambda t: t.text.capitalize() if len(t) > 3 else t.text,
    "Lower case, but for the first word": lambda token: token.lower_ if token.i else token.text,
    "Lower case, but for one word in capitals": one_word_upper,
    "One name in lower case": one_name_lower,
    "A capital on the word before each entity": after_a_capital,
    "A soft hyphen in every long word": split_by("\u00ad", 1.0),
    "A fifth of the long words broken at a line's end": split_by("- \n ", 0.2),
}


def f1(nlp: spacy.Language, docs: list[Doc], write: Callable[[Token], str]) -> float:
    """On the file's own tokens, except where `write` splits one with spaces."""
    right = total = 0
    for gold in docs:
        parts = [write(token).split(" ") for token in gold]
        starts = [0]
        for own in parts:
            starts.append(starts[-1] + len(own))
        wanted = {(starts[ent.start], starts[ent.end], ent.label_) for ent in gold.ents}
        doc = nlp(Doc(nlp.vocab, words=[word for own in parts for word in own]))
        right += len({(ent.start, ent.end, ent.label_) for ent in doc.ents} & wanted)
        total += len(doc.ents) + len(wanted)
    return 200 * right / total


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pipeline")
parser.add_argument("data", type=Path, help="labelled sentences")
args = parser.parse_args()

pipeline = spacy.load(args.pipeline)
sentences = read_labelled(args.data, pipeline).docs
f1s = {title: f1(pipeline, sentences, write) for title, write in FORMS.items()}
clean = f1s["As in the file"]
print_table(["", "F1", "Kept"], [[t, f"{x:.1f}", f"{x / clean:.0%}"] for t, x in f1s.items()])
