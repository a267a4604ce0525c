"""The default recipe on the public data sets, beside its peers, and what its parts add."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import mean, stdev

import peers
from measuring import print_table
from runs import MOVIE, NAME_SETS, RESTAURANT, Args, Run, main

SLOT_SETS = ("atis", "snips", "mit_movie_trivia", MOVIE, RESTAURANT, "mtop_en", "mtod_en")
LITTLE_RAW = 300
IDEAS = {
    "the scores (λ = 0)": peers.NO_SCORES,
    "sharper scores (τ = 10, λ = 1)": {
        "components.sentscore_tagger.loss.temperature": 10.0,
        "components.sentscore_tagger.loss.kl_weight": 1.0,
    },
    "more weight on rare entities": {"components.sentscore_tagger.loss.entity_share": 0.0},
    "other cases in training": {"training.batcher.case_rate": 0.0},
}
System = Callable[[Run], Path]
OURS: dict[str, System] = {"Teacher": Run.teacher, "Student": Run.student}


def large(run: Run) -> Path:
    return run.student("large", run.teacher())


def with_vectors(run: Run) -> Path:
    return run.student(name="vectors", **{"paths.word_vectors": peers.VECTORS[run.lang]})


def with_little_raw(run: Run) -> Path:
    silver = run.first_scores(run.teacher(), LITTLE_RAW)
    return run.student(name=f"raw-{LITTLE_RAW}", **{"paths.silver": str(silver)})


def without(idea: str) -> System:
    return lambda run: run.student(name=re.sub(r"\W+", "-", idea).strip("-"), **IDEAS[idea])


def compare(args: Args, datasets: Sequence[str], systems: Mapping[str, System]) -> None:
    runs = [Run(args, dataset) for dataset in args.only or datasets]
    f1s = {run.dataset: [run.f1(train(run)) for train in systems.values()] for run in runs}
    f1s["Mean"] = [mean(column) for column in zip(*f1s.values(), strict=True)]
    rows = [[title, *(f"{f1:.1f}" for f1 in own)] for title, own in f1s.items()]
    print_table(["F1", *systems], rows)


def slots(args: Args) -> None:
    compare(args, SLOT_SETS, OURS)


def names(args: Args) -> None:
    compare(args, NAME_SETS, OURS | {"With vectors": with_vectors, "Large student": large})


def gold_peers(args: Args) -> None:
    compare(args, [*SLOT_SETS, *NAME_SETS], {"`ner` on gold": peers.ner})
    compare(args, [*SLOT_SETS, "wnut17"], {"BERT on gold": peers.bert})


def silver_peer(args: Args) -> None:
    compare(args, [RESTAURANT, *NAME_SETS], {"`ner` on gold and silver": peers.ner_on_silver})


def little_raw(args: Args) -> None:
    compare(args, NAME_SETS, OURS | {f"{LITTLE_RAW} raw sentences": with_little_raw})


def ideas(args: Args) -> None:
    others = {f"Without {idea}": without(idea) for idea in IDEAS}
    compare(args, [RESTAURANT, "wikineural_en", "wnut17"], {"Student": Run.student, **others})


def modern_bert(args: Args) -> None:
    encoder = {"name": "modern", "paths.encoder": "answerdotai/ModernBERT-base"}
    others: dict[str, System] = {
        "ModernBERT as the teacher": lambda run: run.teacher(**encoder),
        "ModernBERT's features": lambda run: run.student(**encoder),
    }
    compare(args, ["wikineural_en"], OURS | others)


def learn_dev(args: Args) -> None:
    compare(args, [RESTAURANT], {"Student": Run.student, "With dev": Run.student_with_dev})


def seeds(args: Args) -> None:
    rows = []
    for dataset in args.only or [RESTAURANT, MOVIE, "wikineural_en"]:
        f1s = [run.f1(run.student()) for run in (Run(args, dataset, seed=s) for s in range(3))]
        rows.append([dataset, *(f"{f1:.1f}" for f1 in f1s), f"{mean(f1s):.1f} ± {stdev(f1s):.1f}"])
    print_table(["Student F1", "Seed 0", "Seed 1", "Seed 2", "Mean ± standard deviation"], rows)


if __name__ == "__main__":
    tables = slots, names, gold_peers, silver_peer, little_raw, ideas, modern_bert, learn_dev, seeds
    main(__doc__, *tables)
