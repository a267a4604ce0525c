"""Labelling in rounds: review, correct, convert, fit, and again."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st

from spacy_sentscore import ReadOptions, SentScoreError, review
from spacy_sentscore.corpus.origin import Origin, make_room, set_origin
from spacy_sentscore.corpus.reading import read_labelled
from spacy_sentscore.workflow.convert import convert
from spacy_sentscore.workflow.splits import hold_out

NLP = spacy.blank("en")


def rows_of(path):
    return list(srsly.read_jsonl(path))


def texts_of(docs):
    return {doc.text.strip() for doc in docs}


def test_with_no_model_the_texts_that_cover_most_come_first(tmp_path):
    lines = ["a b", "a b c", "a b c", "a b c d", "x y", "x y z", "odd words only here"]
    (tmp_path / "raw.txt").write_text("\n".join(lines))
    review("blank:en", tmp_path / "raw.txt", tmp_path / "out.jsonl", limit=2)
    assert [row["text"] for row in rows_of(tmp_path / "out.jsonl")] == ["a b c d", "x y z"]


@pytest.mark.parametrize("has_model", [False, True])
def test_a_second_review_offers_nothing_that_is_labelled(fitted, data, tmp_path, has_model):
    pipeline = fitted / "student" if has_model else "blank:en"
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    review(pipeline, data / "raw.txt", first, limit=25)
    review(pipeline, data / "raw.txt", second, exclude=first)
    labelled = {row["text"] for row in rows_of(first)}
    if has_model:
        for split in ("more", "dev"):
            labelled |= texts_of(read_labelled(data / f"{split}.spacy", NLP).docs)
    expected = set((data / "raw.txt").read_text().splitlines()) - labelled
    assert sorted(row["text"] for row in rows_of(second)) == sorted(expected)


def test_a_row_keeps_its_fields_and_an_unchecked_one_is_named(fitted, tmp_path, capsys):
    rows = [{"id": n, "meta": {"score": "A"}, "text": f"find {n} soup"} for n in range(2)]
    srsly.write_jsonl(tmp_path / "raw.jsonl", rows)
    review(fitted / "student", tmp_path / "raw.jsonl", tmp_path / "next.jsonl")
    tasks = rows_of(tmp_path / "next.jsonl")
    tasks[0]["checked"] = True
    srsly.write_jsonl(tmp_path / "next.jsonl", tasks)
    convert([tmp_path / "next.jsonl"], tmp_path / "gold.jsonl", "en", ReadOptions())
    assert "line 2: nobody seems to have checked" in " ".join(capsys.readouterr().out.split())
    found = sorted(rows_of(tmp_path / "gold.jsonl"), key=lambda row: row["id"])
    assert [{key: row[key] for key in rows[0]} for row in found] == rows


def test_a_corrected_passage_goes_back_into_its_document(fitted, tmp_path):
    text = " ".join(f"we want {n} soup in oslo." for n in range(60))
    old = {"id": 1, "text": text, "spans": [{"start": 10, "end": 14, "label": "dish"}]}
    srsly.write_jsonl(tmp_path / "old.jsonl", [old])
    review(fitted / "student", tmp_path / "old.jsonl", tmp_path / "check.jsonl")
    task = next(row for row in rows_of(tmp_path / "check.jsonl") if not row["spans"])
    start = task["text"].index("oslo")
    task["spans"] = [{"start": start, "end": start + 4, "label": "city"}]
    srsly.write_jsonl(tmp_path / "check.jsonl", [task])
    files = [tmp_path / "old.jsonl", tmp_path / "check.jsonl"]
    convert(files, tmp_path / "new.jsonl", "en", ReadOptions())
    start += text.index(task["text"])
    spans = [*old["spans"], {"start": start, "end": start + 4, "label": "city"}]
    assert rows_of(tmp_path / "new.jsonl") == [{**old, "spans": spans}]


@pytest.mark.parametrize("seed", range(5))
def test_dev_stays_the_same_as_rounds_are_added(sentences, seed):
    docs = sentences(NLP.vocab, 200, seed)
    first = hold_out(docs[:60], Path("a"))
    later = hold_out(docs[::-1], Path("a"), first["dev"])
    assert texts_of(later["dev"]) == texts_of(first["dev"]) != set()
    assert not texts_of(later["dev"]) & texts_of(later["train"])


def test_the_passages_of_a_document_stay_on_one_side(sentences):
    docs = sentences(NLP.vocab, 100, seed=0)
    for number, doc in enumerate(docs):
        set_origin(doc, Origin(document=f"{number // 5:012x}"[::-1]))
    dev = hold_out(docs, Path("a"))["dev"]
    documents = {docs.index(doc) // 5 for doc in dev}
    assert len(dev) == 5 * len(documents) > 0


def test_label_studio_gets_a_config_and_a_score_for_each_prediction(fitted, data, tmp_path):
    output = tmp_path / "tasks.json"
    review(fitted / "student", data / "raw.txt", output, output_format="label-studio")
    labels = ElementTree.parse(tmp_path / "tasks.xml").iter("Label")
    assert [label.get("value") for label in labels] == ["city", "dish"]
    assert all(0 <= task["predictions"][0]["score"] <= 1 for task in json.loads(output.read_text()))


def test_tickets_that_share_a_banner_are_different_texts(tmp_path):
    banner = (
        "This message was sent from outside the organisation, so take care with its links. " * 2
    )
    (tmp_path / "raw.txt").write_text("".join(f"{banner}Ticket {n}.\n" for n in range(4)))
    srsly.write_jsonl(tmp_path / "done.jsonl", [{"text": f"{banner}Ticket 0.", "spans": []}])
    output = tmp_path / "out.jsonl"
    review("blank:en", tmp_path / "raw.txt", output, exclude=tmp_path / "done.jsonl")
    assert sorted(row["text"][-2] for row in rows_of(output)) == ["1", "2", "3"]


def test_an_unchecked_row_stays_marked_and_corrects_nothing(fitted, tmp_path, capsys):
    (tmp_path / "raw.txt").write_text("find 1 soup\nfind 2 soup")
    review(fitted / "student", tmp_path / "raw.txt", tmp_path / "next.jsonl")
    srsly.write_jsonl(tmp_path / "old.jsonl", [{"text": "find 1 soup", "spans": []}])
    for output in (tmp_path / "new.jsonl", tmp_path / "new.spacy"):
        convert([tmp_path / "old.jsonl", tmp_path / "next.jsonl"], output, "en", ReadOptions())
        found = read_labelled(output, NLP)
        assert [len(doc.ents) for doc in found.docs] == [0, 1]
        assert "2: nobody seems to have checked" in found.notes[0]
        assert "left out 1 unchecked texts" in " ".join(capsys.readouterr().out.split())


@given(st.lists(st.sampled_from(["id", "file", "input_file", "input_input_file"]), unique=True))
def test_a_field_that_is_renamed_takes_the_place_of_no_other(names):
    renamed = make_room({name: name for name in names}, ["file"])
    assert list(renamed.values()) == names and "file" not in renamed
    assert all(renamed[name] == name for name in names if name != "file")


@pytest.mark.parametrize("text", ["find 1 soup", "find 2 soup"])
def test_a_forgotten_output_does_not_cost_the_round(fitted, tmp_path, text):
    (tmp_path / "raw.txt").write_text(text)
    review(fitted / "student", tmp_path / "raw.txt", tmp_path / "round.jsonl")
    srsly.write_jsonl(tmp_path / "old.jsonl", [{"text": "find 1 soup", "spans": []}])
    before = rows_of(tmp_path / "round.jsonl")
    with pytest.raises(SentScoreError, match="labels that would be lost"):
        convert([tmp_path / "old.jsonl"], tmp_path / "round.jsonl", "en", ReadOptions())
    assert rows_of(tmp_path / "round.jsonl") == before


def test_fields_that_a_labelling_tool_also_uses_survive(fitted, tmp_path):
    row = {"_id": "a", "answer": "sorry", "tags": ["vip"], "annotator": "x", "text": "find 1 soup"}
    srsly.write_jsonl(tmp_path / "raw.jsonl", [row])
    review(fitted / "student", tmp_path / "raw.jsonl", tmp_path / "next.jsonl")
    convert([tmp_path / "next.jsonl"], tmp_path / "gold.jsonl", "en", ReadOptions())
    (found,) = rows_of(tmp_path / "gold.jsonl")
    assert {key: found.get(f"input_{key}", found.get(key)) for key in row} == row
    assert found["checked"] is False


def test_a_later_document_replaces_its_passages(fitted, tmp_path):
    whole = {"text": " ".join(f"we want {n} soup." for n in range(40)), "spans": []}
    (tmp_path / "raw.txt").write_text(whole["text"])
    review(fitted / "student", tmp_path / "raw.txt", tmp_path / "parts.jsonl")
    srsly.write_jsonl(tmp_path / "whole.jsonl", [whole])
    files = [tmp_path / "parts.jsonl", tmp_path / "whole.jsonl"]
    convert(files, tmp_path / "new.jsonl", "en", ReadOptions())
    assert rows_of(tmp_path / "new.jsonl") == [whole]
