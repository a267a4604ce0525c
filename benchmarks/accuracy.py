"""The default recipe on the public data sets, beside its peers, and what its parts add."""

import re
from pathlib import Path
from statistics import mean, stdev

import peers
from measuring import print_table
from runs import MOVIE, RESTAURANT, SNIPS, Args, Run, main

from spacy_sentscore import score

# Test F1 at 100/50 in Farina et al. 2023.
PAPER = {
    "atis": {"BiLSTM": 79.93, "BERT": 79.43, "teacher": 85.01, "student": 86.75},
    SNIPS: {"BiLSTM": 51.63, "BERT": 52.16, "teacher": 54.33, "student": 57.18},
    "mit_movie_trivia": {"BiLSTM": 48.26, "BERT": 50.26, "teacher": 55.74, "student": 57.85},
    MOVIE: {"BiLSTM": 60.82, "BERT": 61.80, "teacher": 67.09, "student": 70.51},
    RESTAURANT: {"BiLSTM": 47.26, "BERT": 53.17, "teacher": 56.87, "student": 61.13},
    "mtop_en": {"BiLSTM": 43.12, "BERT": 46.08, "teacher": 51.94, "student": 54.77},
    "mtod_en": {"BiLSTM": 68.68, "BERT": 76.95, "teacher": 79.43, "student": 82.26},
}
OURS = {"Student": Run.student, "Teacher": Run.teacher}
PEERS = {"BERT-base": peers.bert, "BiLSTM on gold": peers.bilstm, "spaCy `ner`": peers.ner}
STUDENT_IDEAS = {
    "epochs 8 to 14": {"training.max_epochs": 7},
    "pretrained features": {"components.tok2vec.model.pretrained": None},
    "the scores (λ = 0)": peers.NO_SCORES,
    "mention swapping": {"training.batcher.text_rate": 0.0},
    "word dropout": {"components.tok2vec.model.word_dropout": 0.0},
}


def sets(args: Args) -> None:
    runs = [Run(args, dataset) for dataset in [*PAPER, "wnut17"]]

    def row(title: str, values: list[float]) -> list[str]:
        seven, rest = values[: len(PAPER)], values[len(PAPER) :]
        return [title, *(f"{x:.1f}" for x in [*seven, mean(seven), *rest]), *[""] * (not rest)]

    results = {
        title: [run.result(train(run)) for run in runs] for title, train in (OURS | PEERS).items()
    }
    results["Student, threshold 0"] = [
        run.result(run.student(), "all", threshold=0.0) for run in runs
    ]
    for key in ("f1", "perfect"):
        rows = [row(title, [100 * one[key] for one in own]) for title, own in results.items()]
        for system in reversed(PAPER[MOVIE]) if key == "f1" else ():
            rows.append(row(f"The paper's {system}", [own[system] for own in PAPER.values()]))
        print_table([key.capitalize(), *PAPER, "Mean", "wnut17"], rows)


def seeds(args: Args) -> None:
    runs, rows = [Run(args, RESTAURANT, seed=seed) for seed in range(3)], []
    for title, train in OURS.items():
        f1s = [run.f1(train(run)) for run in runs]
        rows.append([title, *(f"{f1:.1f}" for f1 in f1s), f"{mean(f1s):.1f} ± {stdev(f1s):.1f}"])
    print_table(["F1", "Seed 0", "Seed 1", "Seed 2", "Mean ± standard deviation"], rows)


def more_gold(args: Args) -> None:
    runs = [Run(args, dataset, gold=300) for dataset in (RESTAURANT, SNIPS)]
    rows = [[name, *(f"{run.f1(train(run)):.1f}" for run in runs)] for name, train in OURS.items()]
    print_table(["F1 at 300/150", RESTAURANT, SNIPS], rows)


def idea_f1s(run: Run) -> dict[str, float]:
    unswapped = run.teacher("quick", "unswapped", **{"training.batcher.text_rate": 0.0})
    pipelines = {
        "Student": run.student(),
        "without the encoder": run.student(teacher=run.teacher("quick")),
        **{
            f"without {idea}": run.student(name=re.sub(r"\W+", "-", idea).strip("-"), **settings)
            for idea, settings in STUDENT_IDEAS.items()
        },
        "Teacher": run.teacher(),
        "T5-small alone": run.teacher("quick"),
        "T5-small alone, without mention swapping": unswapped,
    }
    f1s = {title: run.f1(pipeline) for title, pipeline in pipelines.items()}
    unfiltered = run.f1(run.student(), "all", threshold=0.0)
    return {"Student": f1s["Student"], "without a threshold": unfiltered, **f1s}


def ideas(args: Args) -> None:
    columns = {dataset: idea_f1s(Run(args, dataset)) for dataset in (RESTAURANT, MOVIE, SNIPS)}
    rows = []
    for title in columns[MOVIE]:
        f1s = [column[title] for column in columns.values()]
        rows.append([title, *(f"{f1:.1f}" for f1 in [*f1s, mean(f1s)])])
    print_table(["F1", *columns, "Mean"], rows)


def precision_f1s(run: Run) -> list[list[float]]:
    """Students of the quick teacher on three training seeds, by the precision of its labelling."""
    teacher, raw = run.teacher("quick"), run.corpus("raw")
    full = run.step("full-raw.spacy", lambda path: score(teacher, raw, path, precision="full"))

    def f1(name: str, silver: Path, seed: int) -> float:
        settings = {"paths.silver": str(silver), "system.seed": seed}
        return run.f1(run.student("quick", name=f"{name}-{seed}", **settings))

    files = {"full": full, "reduced": run.scores(teacher, "raw")}
    return [[f1(name, silver, seed) for seed in range(3)] for name, silver in files.items()]


def precision(args: Args) -> None:
    rows = [
        [
            dataset,
            *(f"{mean(f1s):.1f} ± {stdev(f1s):.1f}" for f1s in precision_f1s(Run(args, dataset))),
        ]
        for dataset in (RESTAURANT, MOVIE)
    ]
    print_table(["Student F1", "full", "reduced"], rows)


if __name__ == "__main__":
    main(__doc__, sets, seeds, more_gold, ideas, precision)
