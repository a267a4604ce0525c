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


@registry.callbacks("spacy-sentscore.CountSteps.v1")
def make_step_counter(corpus: Callable, batch_size: int, epochs: int) -> Callable:
    """Write the number of updates in `epochs` passes into the config of the learning rate.

    It has to stand there as a plain number: `resume_training` reads that block by itself.
    """

    def count_steps(nlp: Language) -> Language:
        n_examples = sum(1 for _ in corpus(nlp))
        if epochs > 0 and "total_steps" in (schedule := _schedule_config(nlp)):
            schedule["total_steps"] = epochs * -(-n_examples // batch_size)
        # Initializing the saved pipeline again must not need this corpus.
        nlp.config["initialize"]["after_init"] = None
        return nlp

    return count_steps


@registry.loggers("spacy-sentscore.ProgressLogger.v1")
def make_logger() -> Callable:
    """One bar for the whole run, with the time remaining and the last dev F1."""

    def set_up(nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr) -> tuple:
        total = _schedule_config(nlp).get("total_steps")
        bar = tqdm(total=total, desc="Training", unit="step", file=stderr, mininterval=1)

        def log_step(info: dict[str, Any] | None) -> None:
            if info is not None:
                bar.set_postfix_str(f"dev F1 {100 * info['score']:.1f}", refresh=False)
            bar.update()

        return log_step, bar.close

    return set_up


def _schedule_config(nlp: Language) -> dict[str, Any]:
    learn_rate = nlp.config["training"]["optimizer"]["learn_rate"]
    return learn_rate if isinstance(learn_rate, dict) else {}
