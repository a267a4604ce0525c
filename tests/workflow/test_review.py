import json

import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_sentscore import SentScoreError, review
from spacy_sentscore.corpus.reading import read_labelled


def spans(doc):
    return doc.text.strip(), [(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents]


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_raw_texts_come_best_first_with_suggestions_that_read_back(trained, data, tmp_path):
    assert review(trained, data / "raw.txt", tmp_path / "out.jsonl", limit=12) == 12
    rows = read_rows(tmp_path / "out.jsonl")
    priorities = [row["meta"]["score"] for row in rows]
    assert priorities == sorted(priorities, reverse=True)
    assert len({row["text"] for row in rows}) == 12
    docs = read_labelled(tmp_path / "out.jsonl", trained).docs
    assert [spans(doc) for doc in docs] == [spans(trained(row["text"])) for row in rows]


def test_label_studio_gets_the_suggestions_as_predictions(fitted, tmp_path):
    (tmp_path / "raw.txt").write_text("find soup in oslo\n")
    output = tmp_path / "out.json"
    review(fitted / "student", tmp_path / "raw.txt", output, output_format="label-studio")
    (task,) = json.loads(output.read_text())
    assert task["data"]["text"] == "find soup in oslo"
    assert [region["value"] for region in task["predictions"][0]["result"]] == [
        {"start": 5, "end": 9, "text": "soup", "labels": ["dish"]},
        {"start": 13, "end": 17, "text": "oslo", "labels": ["city"]},
    ]


def test_json_lines_with_no_spans_are_raw(fitted, tmp_path):
    (tmp_path / "raw.jsonl").write_text('{"text": "soup"}\n')
    review(fitted / "student", tmp_path / "raw.jsonl", tmp_path / "out.jsonl")
    assert read_rows(tmp_path / "out.jsonl")[0]["spans"] == [
        {"start": 0, "end": 4, "label": "dish"}
    ]


@pytest.mark.parametrize("wrong", ["city", "dihs", None])
def test_a_wrong_label_comes_first_and_every_label_is_kept(trained, sentences, tmp_path, wrong):
    docs = sentences(spacy.blank("en").vocab, 30, seed=3)
    planted = next(doc for doc in docs if [ent.label_ for ent in doc.ents] == ["dish"])
    (ent,) = planted.ents
    planted.ents = [Span(planted, ent.start, ent.end, wrong)] if wrong else []
    DocBin(docs=docs).to_disk(tmp_path / "gold.spacy")
    review(trained, tmp_path / "gold.spacy", tmp_path / "out.jsonl")
    found = [spans(doc) for doc in read_labelled(tmp_path / "out.jsonl", trained).docs]
    assert found[0] == spans(planted)
    assert sorted(found) == sorted(map(spans, docs))
    assert read_rows(tmp_path / "out.jsonl")[0]["meta"]["model"] == f"{ent.text} (dish)"


def review_rows(fitted, tmp_path, rows):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    review(fitted / "student", tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    return read_rows(tmp_path / "out.jsonl")


def row(text, start, end, label, **more):
    return {"text": text, "spans": [{"start": start, "end": end, "label": label}], **more}


def test_an_export_with_no_entities_is_raw(fitted, tmp_path):
    (found,) = review_rows(fitted, tmp_path, [{"text": "soup", "spans": []}])
    assert found["spans"] == [{"start": 0, "end": 4, "label": "dish"}]


def test_unread_marks_in_an_entity_are_no_mistake(fitted, tmp_path):
    rows = [row("in #oslo", 3, 8, "city"), row("in oslo!", 3, 8, "city"), row("soup", 0, 4, "city")]
    found = [task["meta"] for task in review_rows(fitted, tmp_path, rows)]
    assert found[0]["number"] == 3
    assert found[0]["score"] > 0 > found[1]["score"] == found[2]["score"]


def test_a_partly_labelled_text_is_left_out_aloud(fitted, tmp_path, capsys):
    rows = [row("soup", 0, 4, "dish"), row("soup in oslo", 0, 4, "dish", _view_id="ner")]
    assert [task["text"] for task in review_rows(fitted, tmp_path, rows)] == ["soup"]
    assert "Left out text 2" in capsys.readouterr().out


def test_an_earlier_output_is_replaced_only_by_force(fitted, data, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("corrected")
    with pytest.raises(SentScoreError, match="--force"):
        review(fitted / "student", data / "raw.txt", output)
    assert output.read_text() == "corrected"
    assert review(fitted / "student", data / "raw.txt", output, force=True) == len(
        read_rows(output)
    )
