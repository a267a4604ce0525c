"""The batcher, schedule and logger that the shipped configs give to spaCy's training loop."""

import random
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, repeat
from typing import IO, Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch, registry
from thinc.api import warmup_linear
from tqdm import tqdm

from ..corpus.splicing import Mentions
from .readers import make_example
from .run_record import RUN_KEY


@registry.batchers("spacy-sentscore.SwapMentions.v1")
def make_batcher(size: int, text_rate: float, mention_rate: float) -> Callable:
    """Batches in which, in a share of the texts, a share of the entities is swapped for others.

    This is a batcher because spaCy runs augmenters once, and batchers anew in every epoch.
    """

    def augment(example: Example, mentions: Mentions) -> Example:
        if random.random() >= text_rate:
            return example
        return make_example(mentions.swap(example.reference, mention_rate))

    def batch(examples: Iterable[Example]) -> Iterator[list[Example]]:
        examples = list(examples)
        mentions = Mentions(example.reference for example in examples)
        yield from minibatch((augment(example, mentions) for example in examples), size)

    return batch


@registry.schedules("spacy-sentscore.WarmupLinear.v1")
def make_schedule(rate: float, warmup: float, total_steps: int | None) -> Iterable[float]:
    """Up to `rate` over the share `warmup` of the steps, and then down to 0."""
    if total_steps is None:
        return repeat(rate)
    warmup_steps = round(warmup * total_steps)
    # Not from 0: a loop of nlp.update that never steps the schedule would learn nothing.
    return islice(warmup_linear(rate, warmup_steps + 1, total_steps + 1), 1, None)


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
                loss = sum(info["losses"].values()) / (
                    step - (history[-1]["step"] if history else 0)
                )
                history.append({"step": step, "loss": float(loss), "f1": float(info["score"])})
                bar.set_postfix_str(f"dev F1 {100 * info['score']:.1f}", refresh=False)
            bar.update()

        return log_step, bar.close

    return set_up


def schedule_config(nlp: Language) -> dict[str, Any]:
    learn_rate = nlp.config["training"]["optimizer"]["learn_rate"]
    return learn_rate if isinstance(learn_rate, dict) else {}
