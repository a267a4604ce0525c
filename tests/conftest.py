import random
import string

import pytest
import spacy
import torch
from hypothesis import settings
from spacy.tokens import Doc, DocBin
from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

import spacy_sentscore
from spacy_sentscore.workflow import pipelines

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

MENTIONS = {
    "city": ["oslo", "lima", "new york", "cape town", "turin"],
    "dish": ["soup", "figs", "fish pie", "green thai curry", "rice"],
}
FILLERS = ["find", "some", "good", "in", "near", "please", "we", "want", "and", "the"]


def make_sentences(vocab, n, seed):
    """Fillers and mentions in random order: a rule that a tiny model learns in seconds."""
    rng = random.Random(seed)
    docs = []
    for _ in range(n):
        words, tags = [], []
        for _ in range(rng.randint(2, 5)):
            if rng.random() < 0.6:
                words.append(rng.choice(FILLERS))
                tags.append("O")
            else:
                label = rng.choice(sorted(MENTIONS))
                mention = rng.choice(MENTIONS[label]).split()
                words += mention
                tags += [f"B-{label}"] + [f"I-{label}"] * (len(mention) - 1)
        docs.append(Doc(vocab, words=words, ents=tags))
    return docs


def save_tiny_t5(path, tied):
    words = {*FILLERS, *MENTIONS, "O", "I", "name", "amenities", "from", "to", "code"}
    words |= {word for mentions in MENTIONS.values() for m in mentions for word in m.split()}
    pieces = ["<pad>", "</s>", "<unk>", "▁", *(f"▁{word}" for word in sorted(words))]
    pieces += [*string.ascii_letters, *string.digits, *".,?-'"]
    pieces += [f"<extra_id_{i}>" for i in reversed(range(100))]
    tokenizer = T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=100)
    torch.manual_seed(0)
    config = T5Config(
        vocab_size=len(tokenizer),
        d_model=32,
        d_kv=8,
        d_ff=64,
        num_layers=2,
        num_heads=4,
        dropout_rate=0.0,
        decoder_start_token_id=0,
        tie_word_embeddings=tied,
        feed_forward_proj="relu" if tied else "gated-gelu",
    )
    model = T5ForConditionalGeneration(config)
    if not tied:  # as in Flan-T5
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.shared.weight) / 4)
    model.save_pretrained(path)
    tokenizer.save_pretrained(path)
    return path


@pytest.fixture(scope="session")
def sentences():
    return make_sentences


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return save_tiny_t5(tmp_path_factory.mktemp("tied"), tied=True)


@pytest.fixture(scope="session")
def tiny_flan(tmp_path_factory):
    return save_tiny_t5(tmp_path_factory.mktemp("untied"), tied=False)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A folder with raw.txt and four labelled files."""
    folder, vocab = tmp_path_factory.mktemp("data"), spacy.blank("en").vocab
    for seed, (name, n) in enumerate([("train", 20), ("dev", 20), ("test", 30), ("more", 300)]):
        DocBin(docs=make_sentences(vocab, n, seed)).to_disk(folder / f"{name}.spacy")
    lines = [doc.text.strip() for doc in make_sentences(vocab, 100, seed=9)]
    (folder / "raw.txt").write_text("\n".join(lines), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def fit_arguments(data, tiny_t5):
    """For a fit that takes a second or two and learns nothing much."""
    return {
        "train": data / "train.spacy",
        "dev": data / "dev.spacy",
        "raw": data / "raw.txt",
        "teacher": tiny_t5,
        "teacher_epochs": 1,
        "student_epochs": 1,
    }


@pytest.fixture(scope="session")
def fitted(tmp_path_factory, data, fit_arguments):
    """The output folder of a fit whose two models have learned the rule."""
    output = tmp_path_factory.mktemp("fitted")
    load_config = pipelines.load_config

    def for_a_tiny_model(name, overrides):
        faster = {"training.optimizer.learn_rate.rate": 0.015, "training.batcher.size": 30}
        return load_config(name, {**overrides, **faster})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipelines, "load_config", for_a_tiny_model)
        longer = {"train": data / "more.spacy", "teacher_epochs": 120, "student_epochs": 3}
        spacy_sentscore.fit(output=output, test=data / "test.spacy", **{**fit_arguments, **longer})
    return output


@pytest.fixture(params=["teacher", "student"])
def trained(request, fitted):
    return spacy.load(fitted / request.param)
