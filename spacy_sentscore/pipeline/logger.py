"""The logger that the shipped configs give to spaCy's training loop."""

import sys
from collections.abc import Callable
from typing import IO, Any

from spacy.language import Language
from spacy.util import registry
from tqdm import tqdm

from .run_record import RUN_KEY
from .schedule import schedule_config


@registry.loggers("spacy-sentscore.ProgressLogger.v1")
def make_logger() -> Callable:
    """One bar for the whole run, with the time remaining and the last dev F1.

    Each evaluation is also recorded in the pipeline's meta, for the report's curves.
    """

    def set_up(nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr) -> tuple:
        total = schedule_config(nlp).get("total_steps")
        bar = tqdm(total=total, desc="Training", unit="step", file=stderr, mininterval=1)

        history = nlp.meta.get(RUN_KEY, {}).get("history", [])

        def log_step(info: dict[str, Any] | None) -> None:
            if info is not None:
                step = info["step"] + 1
                # spaCy adds up the losses since the last evaluation.
                n_steps = step - history[-1]["step"] if bar.n else 1
                loss = sum(info["losses"].values()) / n_steps
                history.append({"step": step, "loss": float(loss), "f1": float(info["score"])})
                if step > 1:  # spaCy scores the untrained model too, which looks like failure
                    bar.set_postfix_str(f"dev F1 {100 * info['score']:.1f}", refresh=False)
            bar.update(1 if info is None else step - bar.n)  # a run may go on from a checkpoint

        return log_step, bar.close

    return set_up
