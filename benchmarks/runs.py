"""The steps of a few-shot run, each kept on disk, so that tables share them and resume.

A step is known by its name alone. After changing a config or the code, use a new --output.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import spacy
from spacy.tokens import Doc, DocBin

from spacy_sentscore import score
from spacy_sentscore.corpus.reading import read_labelled
from spacy_sentscore.workflow import pipelines
from spacy_sentscore.workflow.evaluate import evaluate
from spacy_sentscore.workflow.recipes import make_config

sys.path.insert(0, str(Path(__file__).parent.parent / "scripts"))

from split import split


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="holds <dataset>/{train,dev,test}.conll")
    parser.add_argument("--output", type=Path, default=Path("output/runs"))
    parser.add_argument("--split", default="test", help="or dev_rest, to choose settings")
    return parser


def read_docs(path: Path) -> list[Doc]:
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


@dataclass(frozen=True)
class Run:
    args: argparse.Namespace
    dataset: str
    gold: int = 100
    seed: int = 0
    variant: str = ""  # marks a run whose gold sentences are not the protocol's

    @property
    def folder(self) -> Path:
        return self.args.output / f"{self.dataset}-{self.gold}-{self.seed}{self.variant}"

    def step(self, name: str, write: Callable[[Path], object]) -> Path:
        path, partial = self.folder / name, self.folder / f"partial-{name}"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(partial, ignore_errors=True)
            start = perf_counter()
            write(partial)
            (self.folder / f"{name}.seconds").write_text(f"{perf_counter() - start:.1f}")
            partial.rename(path)
        return path

    def seconds(self, *paths: Path) -> float:
        return sum(float(Path(f"{path}.seconds").read_text()) for path in paths)

    def labelled(self, part: str) -> list[Doc]:
        path = self.args.data / self.dataset / f"{part}.conll"
        return read_labelled(path, spacy.blank("en")).docs

    def corpus(self, name: str) -> Path:
        """gold, gold_dev, raw, dev_rest or test."""

        def write(folder: Path) -> None:
            folder.mkdir()
            parts = split(self.labelled("train"), self.labelled("dev"), self.gold, self.seed)
            for part, docs in {**parts, "test": self.labelled("test")}.items():
                DocBin(docs=docs).to_disk(folder / f"{part}.spacy")

        return self.step("corpus", write) / f"{name}.spacy"

    def train(self, model: str, name: str, recipe: str, overrides: dict[str, Any]) -> Path:
        shared = {"system.seed": self.seed, "paths.dev": str(self.corpus("gold_dev"))}
        config = make_config(model, recipe, shared | overrides)
        return self.step(
            f"{model}-{name}",
            lambda path: pipelines.train_to_disk(pipelines.initialize(config), path),
        )

    def teacher(self, recipe: str = "default") -> Path:
        return self.train("teacher", recipe, recipe, {"paths.train": str(self.corpus("gold"))})

    def scores(self, teacher: Path, part: str) -> Path:
        source = self.corpus(part)
        return self.step(
            f"{teacher.name}-{part}.spacy",
            lambda path: score(teacher, source, path, labelled=part == "gold"),
        )

    def student(
        self, recipe: str = "default", teacher: Path | None = None, name: str = "", **overrides: Any
    ) -> Path:
        """The student of `teacher`, or of the recipe's own. `name` stands for the `overrides`."""
        teacher = teacher or self.teacher(recipe)
        paths = {"paths.train": str(self.scores(teacher, "gold"))}
        if "paths.silver" not in overrides:
            paths["paths.silver"] = str(self.scores(teacher, "raw"))
        name = "-".join(filter(None, [recipe, name, "of", teacher.name]))
        return self.train("student", name, recipe, paths | overrides)

    def result(self, pipeline: Path) -> dict[str, Any]:
        def write(path: Path) -> None:
            docs = read_docs(self.corpus(self.args.split))
            path.write_text(json.dumps(evaluate(spacy.load(pipeline), docs)))

        return json.loads(self.step(f"{pipeline.name}-{self.args.split}.json", write).read_text())

    def f1(self, pipeline: Path) -> float:
        return 100 * self.result(pipeline)["f1"]
