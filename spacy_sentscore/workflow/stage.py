"""One pass of `fit` through teach, score and distil, which skips the steps that are finished."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spacy.language import Language
from thinc.api import Config

from ..config_paths import to_setting
from ..corpus.batching import in_batches
from ..corpus.splicing import split_all
from ..pipeline.model_choice import USUAL_LANGUAGE_MODEL
from .distil import train_student
from .files import digest, file_digests
from .forecast import SAMPLE_WORDS, Pace, Work, forecast, forecast_student
from .inputs import Inputs
from .labellers.labeller import Labeller
from .labellers.teacher import TeacherLabeller
from .memory import release_memory
from .output_folder import WORK, OutputFolder
from .pipelines import load_pipeline
from .recipes import Settings, pretrained_digests
from .score import score, write_scores
from .sources import Confirm, Sources, ask
from .teach import MIN_TRAIN_F1, train_teacher, training_f1
from .training import finish_to_disk

# The scores of more raw words than this are kept as a folder of parts.
ONE_FILE_WORDS = 500_000
# The last release in which the same config and sentences came to train another teacher.
METHOD = "0.1.0"


@dataclass(frozen=True)
class Outputs:
    """Their names within the output folder, and the splits for the teacher."""

    teacher: str
    student: str
    train: str
    dev: str
    prefix: str = ""

    @property
    def gold(self) -> str:
        return f"{WORK}/{self.prefix}scored_gold.spacy"

    def silver(self, in_parts: bool) -> str:
        return f"{WORK}/{self.prefix}silver{'' if in_parts else '.spacy'}"

    @property
    def all(self) -> list[str]:
        return [self.teacher, self.student, self.gold, self.silver(False), self.silver(True)]


@dataclass
class Stage:
    folder: OutputFolder
    sources: Sources
    settings: dict[str, Settings]  # for the teacher and the student
    outputs: Outputs
    confirm: Confirm | None
    passes: int  # stages like this one that are still to run
    _has_forecast: bool = False

    def run(self) -> str:
        """Returns a digest of everything that the student was trained from."""
        folder, inputs = self.folder, self.inputs
        key = self._teacher_step() if self._has_teacher else ""
        if self.has_gold:
            folder.step(self.outputs.gold, "Scoring the labelled text", key, self._score_gold)
        key = digest(key, inputs.pool_digest, *self.sources.fingerprints())
        if inputs.pool_size:
            folder.step(self._silver, "Scoring the raw text", key, self._score_raw)
        vars(self).pop("teacher", None)  # the student needs the memory
        release_memory()
        config, no_dev = self._config("student"), [] if "dev" in inputs.splits else ["no dev"]
        key = digest(key, (_identity(config), pretrained_digests(config)), *no_dev)
        self._model_step("student", key, "dev", self._distil)
        return key

    @property
    def inputs(self) -> Inputs:
        return self.sources.inputs

    @property
    def has_gold(self) -> bool:
        return "train" in self.inputs.splits

    @property
    def silver(self) -> Path | None:
        return self.folder.path / self._silver if self.inputs.pool_size else None

    @cached_property
    def teacher(self) -> Language:
        return load_pipeline(self.folder.path / self.outputs.teacher, self.sources.gpu_id)

    def _teacher_step(self) -> str:
        outputs = self.outputs
        config, train = self._config("teacher"), self.inputs.digest(outputs.train)
        files = pretrained_digests(config)
        key, earlier = (
            digest(METHOD, (_identity(own), files), train) for own in (config, _in_0_1(config))
        )
        # New defaults are no reason to replace a user's teacher, and to label all over again.
        if (current := self.folder.current(outputs.teacher)) and current["key"].startswith(earlier):
            key = earlier
        self._model_step("teacher", key, outputs.dev, self._teach)
        # By its weights, since training on a GPU twice does not give the same ones.
        return digest(key, file_digests(self.folder.path / outputs.teacher / "sentscore_ner/model"))

    def _teach(self, path: Path) -> None:
        files = {key: self.folder.corpus(getattr(self.outputs, key)) for key in ("train", "dev")}
        train_teacher(
            self.settings["teacher"], files, path, self.sources.gpu_id, None, self._forecast
        )

    def _forecast(self, pace: Pace, teacher: Labeller) -> None:
        inputs, gold = self.inputs, self.inputs.splits[self.outputs.train]
        texts = split_all(inputs.pool() if inputs.pool_size else gold, SAMPLE_WORDS)
        sample = next(in_batches(texts, words=SAMPLE_WORDS))
        sizes = Counter(texts=len(gold), words=sum(map(len, gold))), inputs.pool_size
        work = Work(*sizes, self._config("student"), self.passes, self.sources.gpu_id >= 0)
        forecast(pace, teacher, sample, work)
        self._has_forecast = True

    def _score_gold(self, path: Path) -> None:
        score(self.teacher, self.folder.corpus(self.outputs.train), path, labelled=True)

    def _score_raw(self, path: Path) -> None:
        teacher = TeacherLabeller(self.teacher) if self._has_teacher else None
        gold = self.inputs.splits.get(self.outputs.train)
        if self.confirm and gold and training_f1(self.teacher, gold) < MIN_TRAIN_F1:
            ask(self.confirm, "The teacher has not learned. Have it label the raw text anyway?")
        if teacher and self.has_gold:
            labeller = self.sources.with_gold(teacher)
        else:
            labeller = self.sources.without_gold(teacher)
        write_scores(labeller, self.inputs.pool(), self.inputs.pool_size["words"], path)

    def _distil(self, path: Path) -> None:
        gold = self.folder.path / self.outputs.gold if self.has_gold else None
        dev = self.folder.corpus("dev") if "dev" in self.inputs.splits else None
        on_pace = None if self._has_forecast else forecast_student
        train_student(self.settings["student"], gold, self.silver, dev, path, None, on_pace)

    def _model_step(self, model: str, key: str, dev: str, train: Callable[[Path], None]) -> None:
        """Other dev texts need no new weights, unless they choose the checkpoint."""
        name = getattr(self.outputs, model)

        def calibrate(path: Path) -> None:
            nlp = load_pipeline(self.folder.path / name, self.sources.gpu_id)
            nlp.config["paths"]["dev"] = to_setting(self.folder.corpus(dev))
            # The held-out silver has chosen already, and the folder may have been moved since.
            (nlp.config["training"]["before_to_disk"] or {}).pop("train", None)
            finish_to_disk(nlp, path)

        current, new = self.folder.current(name), f"{key} {self.inputs.digest(dev)}"
        old = current["key"] if current else ""
        if old != new and old.startswith(key) and not self._config(model)["training"]["patience"]:
            self.folder.step(name, f"Calibrating the {model}", new, calibrate)
        else:
            self.folder.step(name, f"Training the {model}", new, train)

    @property
    def _has_teacher(self) -> bool:
        return self.outputs.train in self.inputs.splits

    @property
    def _silver(self) -> str:
        return self.outputs.silver(in_parts=self.inputs.pool_size["words"] > ONE_FILE_WORDS)

    def _config(self, model: str) -> Config:
        return self.settings[model].config(model)


def _identity(config: Config) -> str:
    config = config.copy()
    # It acts only through the texts' tokens, which have a digest of their own.
    config["nlp"].pop("after_creation", None)
    return config.to_str()


def _in_0_1(config: Config) -> Config:
    """The teacher's config that version 0.1 made from the same options."""
    config = config.copy()
    component = config["components"].get("sentscore_ner", {})
    for name in ("overwrite", "spans_key"):
        component.pop(name, None)
    component.get("model", {}).pop("light", None)
    if config["paths"]["teacher"] == "auto":
        config["paths"]["teacher"] = USUAL_LANGUAGE_MODEL
    if config["training"]["eval_frequency"] == 100:
        config["training"]["eval_frequency"] = 40
    return config
