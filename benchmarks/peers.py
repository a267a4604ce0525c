"""The systems that learn from the gold sentences alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

from runs import Run
from spacy_ner import train_ner

NO_SCORES = {"components.sentscore_tagger.loss.kl_weight": 0.0}


def ner(run: Run) -> Path:
    """Its dev F1 peaks early, so this stops long before the config's own patience runs out."""

    def write(path: Path) -> None:
        with TemporaryDirectory(dir=path.parent) as folder:
            train_ner(run.corpus("gold").parent, Path(folder), max_steps=600)
            Path(folder, "model-best").rename(path)

    return run.step("ner", write)


def bilstm(run: Run) -> Path:
    return _on_gold(run, "bilstm", "default", {"training.max_epochs": 70})


def bert(run: Run) -> Path:
    """A linear layer on a spacy-transformers listener: a token classifier, as in the paper."""
    settings = {
        "components.transformer.model.name": "google-bert/bert-base-cased",
        "training.max_epochs": 12,
        "training.eval_frequency": 1000,
        "training.batcher.size": 10,
        "training.batcher.text_rate": 0.0,
        "training.optimizer.learn_rate.rate": 0.0002,
    }
    return _on_gold(run, "bert", "minilm", settings)


def _on_gold(run: Run, name: str, recipe: str, settings: dict) -> Path:
    corpus = {"@readers": "spacy-sentscore.Corpus.v1", "path": str(run.corpus("gold"))}
    return run.train("student", name, recipe, {"corpora.train": corpus, **NO_SCORES, **settings})
