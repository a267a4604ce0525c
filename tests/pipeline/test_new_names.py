"""Held-out silver text: how it is chosen, what is chosen on it, and what users are told."""

import random
from collections import Counter

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_sentscore import distil
from spacy_sentscore.corpus.held_out import hold_out, names_in
from spacy_sentscore.corpus.scores import Scores, get_scores, set_scores, to_docbin
from spacy_sentscore.pipeline.batcher import make_batcher
from spacy_sentscore.pipeline.readers import make_example
from spacy_sentscore.report.advice import new_names_advice
from spacy_sentscore.tagging.outside_penalty import choose_penalty

VOCAB = spacy.blank("en").vocab


def text(name):
    return Doc(VOCAB, words=["see", name or "it"], ents=["O", "B-name" if name else "O"])


def count_names(docs):
    return Counter(name for doc in docs for name in names_in(doc))


def test_held_out_names_are_in_no_training_text_and_empty_texts_keep_their_share():
    silver = [text(name) for i in range(200) for name in (f"new{i}", "common", "golden", None)]
    silver += [text("Golden2")]
    kept, held = hold_out(silver, count_names([*silver, text("golden2")]), share=0.1)
    names = [{ent.text.lower() for doc in docs for ent in doc.ents} for docs in (kept, held)]
    assert not names[1] & {*names[0], "golden2"}
    assert (len(kept), len(held), len(names[1])) == (721, 80, 60)


def test_too_few_names_are_not_held_out():
    silver = [text(f"new{i}") for i in range(100)]
    assert hold_out(silver, count_names(silver), share=0.1) == (silver, [])


def test_the_penalty_is_the_least_that_finds_the_names():
    logits = np.array([[0, -9, -0.6], [0, -9, -1.4], [0, -9, 1]], "f")
    assert choose_penalty(logits, np.array([2, 0, 2]), [0, 3]) == (0.75, 1.0)
    assert choose_penalty(logits, np.array([0, 0, 2]), [0, 3]) == (0.0, 1.0)


def test_a_student_that_cannot_know_new_names_is_reported(tmp_path):
    """Here the teacher's labels are arbitrary, so nothing about a new name tells its label."""
    rng, silver = random.Random(0), []
    for i in range(1200):
        doc = Doc(VOCAB, words=["see", f"n{i}"], ents=["O", f"B-{rng.choice('abc')}"])
        set_scores(doc, Scores(tuple("abc"), np.zeros((2, 5), "f")))
        silver.append(doc)
    for name, docs in [("gold", silver[:5]), ("silver", silver[5:])]:
        to_docbin(docs).to_disk(tmp_path / f"{name}.spacy")
    gold, options = tmp_path / "gold.spacy", {"teacher": "none", "encoder": "none", "epochs": 1}
    student = distil(gold, tmp_path / "out", dev=gold, silver=tmp_path / "silver.spacy", **options)
    run = student.meta["sentscore"]
    assert (run["new_names"]["texts"], run["silver"]["texts"]) == (59, 1195 - 59 + 5)
    assert run["new_names"]["f1"] == pytest.approx(1 / 3, abs=0.2)
    assert "--recipe large" in new_names_advice(run)
    assert new_names_advice({**run, "new_names": {"texts": 59, "f1": 0.9}}) is None


@pytest.mark.parametrize("cased", [True, False])
def test_only_text_with_capitals_is_trained_on_in_other_cases(cased):
    words = ["We", "met", "McKay", "there"] if cased else ["we", "met", "mckay", "there"]
    doc = Doc(VOCAB, words=words, ents=["O", "O", "B-name", "O"])
    set_scores(doc, Scores(("name",), np.arange(12, dtype="f").reshape(4, 3)))
    random.seed(0)
    (batch,) = make_batcher(200, 0.0, 0.0, case_rate=0.5)([make_example(doc)] * 200)
    others = {"we met mckay there", "WE MET MCKAY THERE", "We Met McKay there"}
    others |= {"We Met Mckay There", "We Met McKay There", "We met mckay there"}
    others |= {"We met Mckay There", "We met McKay There"}
    assert {eg.text.strip() for eg in batch} == {doc.text.strip(), *(others if cased else ())}
    for example in batch:
        assert [(ent.start, ent.end, ent.label_) for ent in example.y.ents] == [(2, 3, "name")]
        assert (get_scores(example.y).values == get_scores(doc).values).all()
