"""Other ways to get a tagger from the same sentences."""

from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch
from runs import Run, read_docs
from spacy.tokens import DocBin
from spacy_ner import train_ner
from transformers.models.bert.modeling_bert import BertEncoder

from spacy_sentscore.teacher.kernels.linears import bfloat16, training_kernel

VECTORS = {"en": "en_core_web_md", "de": "de_core_news_md"}
NO_SCORES = {"components.sentscore_tagger.loss.kl_weight": 0.0}


def ner(run: Run) -> Path:
    """Its dev F1 peaks early, so this stops long before the config's own patience runs out."""

    def write(path: Path) -> None:
        with TemporaryDirectory(dir=path.parent) as folder:
            train_ner(run.corpus("gold").parent, Path(folder), 600, run.lang)
            Path(folder, "model-best").rename(path)

    return run.step("ner", write)


def ner_on_silver(run: Run) -> Path:
    """What a spaCy expert would do: `ner` with word vectors, on the same gold and silver."""
    gold, silver = run.corpus("gold"), run.scores(run.teacher(), "raw")
    settings = {
        "paths.vectors": VECTORS[run.lang],
        "components.tok2vec.model.embed.include_static_vectors": True,
        "training.eval_frequency": 500,
    }

    def write(path: Path) -> None:
        with TemporaryDirectory(dir=path.parent) as folder:
            both = Path(folder, "train.spacy")
            DocBin(docs=read_docs(gold) + read_docs(silver)).to_disk(both)
            train_ner(
                gold.parent, Path(folder), 2000, run.lang, **settings, **{"paths.train": str(both)}
            )
            Path(folder, "model-best").rename(path)

    return run.step("ner-on-silver", write)


def bert(run: Run) -> Path:
    """A linear layer on a spacy-transformers listener: a token classifier, as in the paper."""
    settings = {
        "components.transformer.model.name": "google-bert/bert-base-cased",
        "training.dropout": 0.1,
        "training.max_epochs": 15,
        "training.eval_frequency": 1000,
        "training.batcher.size": 10,
        "training.batcher.text_rate": 0.0,
        "training.batcher.case_rate": 0.0,
        "training.optimizer.L2": 0.01,
        "training.optimizer.learn_rate.rate": 0.0001,
    }
    # The same mixed precision as our teachers', which spacy-transformers offers only on a GPU.
    mixed = torch.autocast("cpu", enabled=training_kernel(torch.device("cpu")) is bfloat16)
    with patch.object(BertEncoder, "forward", mixed(BertEncoder.forward)):
        return run.peer("bert", "minilm", NO_SCORES | settings)
