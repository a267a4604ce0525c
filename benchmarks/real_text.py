"""What a pipeline trained on bare, lower-case sentences loses on typed text and on documents."""

import argparse
import random
from pathlib import Path

import spacy
from measuring import print_table
from spacy.tokens import Doc

from spacy_sentscore.corpus.reading import read_labelled

QUESTION_WORDS = ("wh", "how", "is", "are", "can", "do", "any")
CONTRACTIONS = {"wheres": "where's", "whats": "what's", "im": "I'm", "id": "I'd", "i": "I"}
Spans = set[tuple[int, int, str]]


def typed(doc: Doc, rng: random.Random) -> tuple[str, Spans]:
    """With capitals on the first word, on most entities and now and then on a whole word, and
    with apostrophes, commas and a final mark."""
    words = [CONTRACTIONS.get(token.text, token.text) for token in doc]
    for i in [0, *(token.i for ent in doc.ents if rng.random() < 0.7 for token in ent)]:
        words[i] = words[i].upper() if rng.random() < 0.1 else words[i].capitalize()
    text, starts, ends = "", [], []
    for token, word in zip(doc, words, strict=True):
        if text:
            text += ", " if token.ent_iob_ != "I" and rng.random() < 0.08 else " "
        starts.append(len(text))
        text += word
        ends.append(len(text))
    text += "?" if doc.text.startswith(QUESTION_WORDS) else rng.choice("..!")
    return text, {(starts[ent.start], ends[ent.end - 1], ent.label_) for ent in doc.ents}


def joined(texts: list[tuple[str, Spans]], size: int) -> list[tuple[str, Spans]]:
    documents = []
    for first in range(0, len(texts), size):
        whole, spans = "", set()
        for text, own in texts[first : first + size]:
            spans |= {(start + len(whole), end + len(whole), label) for start, end, label in own}
            whole += text + " "
        documents.append((whole, spans))
    return documents


def spans_of(doc: Doc) -> Spans:
    return {(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents}


def f1(nlp: spacy.Language, texts: list[tuple[str, Spans]]) -> str:
    right = total = 0
    for doc, wanted in nlp.pipe(texts, as_tuples=True):
        right += len(spans_of(doc) & wanted)
        total += len(doc.ents) + len(wanted)
    return f"{200 * right / total:.1f}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="labelled, lower-case sentences")
parser.add_argument("pipelines", nargs="+")
args = parser.parse_args()

docs, rng = read_labelled(args.data, spacy.blank("en")).docs, random.Random(0)
bare = [(doc.text.strip(), spans_of(doc)) for doc in docs]
restored = [typed(doc, rng) for doc in docs]
forms = {
    "As in the file": bare,
    "With capitals and punctuation": restored,
    "The same, 100 sentences a document": joined(restored, 100),
    "100 sentences a document, no punctuation": joined(bare, 100),
}
pipelines = [spacy.load(name) for name in args.pipelines]
rows = [[title, *(f1(nlp, texts) for nlp in pipelines)] for title, texts in forms.items()]
print_table(["F1", *args.pipelines], rows)
