import random
import runpy
import sys

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

TRAIN = [f"train{i}" for i in range(30)]
DEV = [f"dev{i}" for i in range(12)]


@pytest.fixture
def split(project, monkeypatch):
    for name, words in (("train", TRAIN), ("dev", DEV)):
        docs = [Doc(Vocab(), words=[word, "can't"], ents=["B-thing", "O"]) for word in words]
        DocBin(docs=docs).to_disk(project / f"{name}.spacy")

    def run(gold, seed):
        args = [project, project / "out", "--gold", gold, "--seed", seed]
        monkeypatch.setattr(sys, "argv", ["split.py", *map(str, args)])
        runpy.run_path(str(project / "scripts/split.py"), run_name="__main__")
        paths = project.glob("out/*.spacy")
        return {path.stem: list(DocBin().from_disk(path).get_docs(Vocab())) for path in paths}

    return run


@pytest.mark.parametrize("seed", [0, 3])
def test_one_generator_shuffles_train_and_then_dev(split, seed):
    train, dev = list(TRAIN), list(DEV)
    rng = random.Random(seed)
    rng.shuffle(train)
    rng.shuffle(dev)
    parts = {name: [doc[0].text for doc in docs] for name, docs in split(9, seed).items()}
    assert parts == {"gold": train[:9], "gold_dev": dev[:4], "raw": train[9:], "dev_rest": dev[4:]}


def test_raw_sentences_keep_their_words_and_lose_their_labels(split):
    parts = split(10, 0)
    for doc in parts.pop("raw"):
        assert doc[1].text == "can't"
        assert not doc.has_annotation("ENT_IOB")
    assert all(doc.ents[0].label_ == "thing" for docs in parts.values() for doc in docs)


@pytest.mark.parametrize("gold", [-5, 1, 30])
def test_a_gold_size_that_leaves_a_part_empty_is_refused(split, gold):
    with pytest.raises(SystemExit, match="less than the 30 training sentences"):
        split(gold, 0)
