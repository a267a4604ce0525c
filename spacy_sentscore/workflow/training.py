"""From a config to a trained pipeline on disk, through spaCy's own loop."""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from catalogue import RegistryError
from confection import ConfigValidationError
from spacy.language import Language
from spacy.schemas import (
    ConfigSchemaInit,
    ConfigSchemaNlp,
    ConfigSchemaTraining,
    validate_init_settings,
)
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from ..errors import SentScoreError
from .pipelines import on_device

SCHEMAS: dict[str, Any] = {
    "nlp": ConfigSchemaNlp,
    "training": ConfigSchemaTraining,
    "initialize": ConfigSchemaInit,
}


def check_config(config: Config) -> None:
    """Build what a config describes, which downloads nothing, to find a wrong setting now."""
    for section, schema in SCHEMAS.items():  # filling a config in drops such keys in silence
        if unknown := set(config[section]) - set(schema.model_fields):
            raise SentScoreError(
                f"The recipe is wrong: there is no setting {section}.{min(unknown)}."
            )
    try:
        nlp = spacy.util.load_model_from_config(config, auto_fill=True)
        filled = nlp.config.interpolate()
        spacy.registry.resolve(filled["training"], schema=ConfigSchemaTraining)
        spacy.registry.resolve(filled["corpora"])
        initialization = spacy.registry.resolve(filled["initialize"], schema=ConfigSchemaInit)
        pipes: dict[str, Any] = dict(nlp.pipeline)
        for name, settings in initialization["components"].items():
            if name not in pipes:
                raise SentScoreError(f"initialize.components names {name!r}, not in the pipeline.")
            validate_init_settings(pipes[name].initialize, settings, name=name)
    except (ConfigValidationError, RegistryError) as error:
        raise SentScoreError(f"A setting of the recipe is wrong. {str(error).strip()}") from error


def initialize(config: Config, gpu_id: int = -1) -> Language:
    return on_device(init_nlp(config), gpu_id)


def train_to_disk(nlp: Language, path: Path) -> None:
    """Run the loop of `spacy train`, and save the last weights, or with `patience` the best."""
    if nlp.config["training"]["patience"]:
        with TemporaryDirectory(dir=path.parent) as folder:
            train(nlp, Path(folder), stdout=io.StringIO(), stderr=sys.stderr)
            # The loop does not judge its last updates, which in a short run are all but the first.
            max(Path(folder, "model-best"), Path(folder, "model-last"), key=_dev_f1).rename(path)
        return
    train(nlp, stdout=io.StringIO(), stderr=sys.stderr)
    finish_to_disk(nlp, path)


def _dev_f1(checkpoint: Path) -> float:
    return spacy.util.load_meta(checkpoint / "meta.json")["performance"].get("ents_f") or 0.0


def finish_to_disk(nlp: Language, path: Path) -> None:
    """Save as the training loop would, if it did not also save at every evaluation."""
    finish = spacy.registry.resolve(nlp.config.interpolate()["training"])["before_to_disk"]
    (finish(nlp) if finish else nlp).to_disk(path)
