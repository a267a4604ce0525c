"""The commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option
from wasabi import msg

from ..corpus.reading import ReadOptions
from ..corpus.tasks import TASK_FORMATS
from ..errors import SentScoreError, require_train_extra
from ..report.page import render_report
from ..workflow.convert import convert, read_gold
from ..workflow.files import check_output, write_atomically, write_json
from ..workflow.fit import fit
from ..workflow.pipelines import load_pipeline
from ..workflow.recipes import DEFAULT, choose_models, make_config
from ..workflow.review import RAW_LIMIT, review
from ..workflow.score import PRECISION, score
from ..workflow.trials import run_trial
from .arguments import (
    Encoder,
    Format,
    GpuId,
    Lang,
    Offsets,
    Recipe,
    TagColumn,
    TagNames,
    Teacher,
    TextKey,
    without_traceback,
)

app = typer.Typer(
    name="sentscore",
    help="Train a small entity tagger from a few labelled sentences and raw text.",
    no_args_is_help=True,
)


@app.command("fit")
@without_traceback
def fit_cli(
    train: Annotated[Path, Argument(help="Labelled sentences")],
    output: Annotated[Path, Option(help="The folder for the teacher, student and report")],
    raw: Annotated[Path | None, Option(help="Unlabelled text")] = None,
    dev: Annotated[Path | None, Option(help="Labelled; by default a fifth of TRAIN")] = None,
    test: Annotated[Path | None, Option(help="Labelled, for the final scores")] = None,
    recipe: Recipe = DEFAULT,
    teacher: Teacher = None,
    encoder: Encoder = None,
    lang: Lang = "en",
    seed: Annotated[int, Option(help="The random seed")] = 0,
    gpu_id: GpuId = -1,
    teacher_epochs: Annotated[int | None, Option(help="By default, the config's")] = None,
    student_epochs: Annotated[int | None, Option(help="By default, the config's")] = None,
    format: Format = None,
    tag_column: TagColumn = None,
    offsets: Offsets = None,
    tag_names: TagNames = None,
    text_key: TextKey = None,
) -> None:
    """Train a teacher, have it label the raw text, and distil a student."""
    fit(
        train,
        output,
        raw=raw,
        dev=dev,
        test=test,
        recipe=recipe,
        teacher=teacher,
        encoder=encoder,
        lang=lang,
        seed=seed,
        gpu_id=gpu_id,
        teacher_epochs=teacher_epochs,
        student_epochs=student_epochs,
        read_options=ReadOptions(format, tag_column, offsets, tag_names, text_key),
    )


@app.command("config")
@without_traceback
def config_cli(
    model: Annotated[str, Argument(help="teacher or student")],
    output: Annotated[Path, Argument(help="The .cfg file to write")],
    recipe: Recipe = DEFAULT,
    teacher: Teacher = None,
    encoder: Encoder = None,
) -> None:
    """Write a recipe's whole config, for `spacy train`."""
    config = make_config(model, recipe, choose_models(model, teacher, encoder))
    check_output(output, ".cfg", Path(recipe))
    write_atomically(output, config.to_bytes(interpolate=False) + b"\n")
    msg.good(f"Wrote {output}.")


@app.command("convert")
@without_traceback
def convert_cli(
    files: Annotated[list[Path], Argument(help="Labelled files, in any formats")],
    output: Annotated[Path, Argument(help="The .spacy file to write")],
    lang: Lang = "en",
    format: Format = None,
    tag_column: TagColumn = None,
    offsets: Offsets = None,
    tag_names: TagNames = None,
    text_key: TextKey = None,
) -> None:
    """Convert labelled files to one DocBin."""
    options = ReadOptions(format, tag_column, offsets, tag_names, text_key)
    docs = convert(files, output, lang, options)
    n_entities = sum(len(doc.ents) for doc in docs)
    msg.good(f"Wrote {len(docs):,} texts with {n_entities:,} entities to {output}.")


@app.command("score")
@without_traceback
def score_cli(
    teacher: Annotated[str, Argument(help="A trained teacher pipeline")],
    file: Annotated[Path, Argument(help="Raw text")],
    output: Annotated[Path, Option(help="The .spacy file to write")],
    labelled: Annotated[
        bool, Option("--labelled", help="FILE is labelled: keep its entities")
    ] = False,
    precision: Annotated[str, Option(help="full, or reduced for speed")] = PRECISION,
    gpu_id: GpuId = -1,
    format: Format = None,
    tag_column: TagColumn = None,
    offsets: Offsets = None,
    tag_names: TagNames = None,
    text_key: TextKey = None,
) -> None:
    """Write the teacher's tags and its score for every tag of every word."""
    options = ReadOptions(format, tag_column, offsets, tag_names, text_key)
    if not labelled and options != ReadOptions():
        raise SentScoreError("The options that describe a labelled file need --labelled.")
    nlp = load_pipeline(teacher, gpu_id)
    n_texts = score(nlp, file, output, labelled=labelled, precision=precision, read_options=options)
    msg.good(f"Wrote {n_texts:,} scored texts to {output}.")


@app.command("evaluate")
@without_traceback
def evaluate_cli(
    pipeline: Annotated[str, Argument(help="Any pipeline that sets doc.ents")],
    file: Annotated[Path, Argument(help="A labelled file")],
    output: Annotated[Path | None, Option(help="A JSON file for the scores")] = None,
    report: Annotated[Path | None, Option(help="An HTML file for a full report")] = None,
    gpu_id: GpuId = -1,
    format: Format = None,
    tag_column: TagColumn = None,
    offsets: Offsets = None,
    tag_names: TagNames = None,
    text_key: TextKey = None,
) -> None:
    """Score a pipeline on a labelled file."""
    options = ReadOptions(format, tag_column, offsets, tag_names, text_key)
    require_train_extra("Evaluation", "seqeval", *["matplotlib"] * bool(report))
    if output:
        check_output(output, ".json", file)
    if report:
        check_output(report, ".html", file)
    nlp = load_pipeline(pipeline, gpu_id)
    trial = run_trial(nlp, read_gold(file, nlp, options), file.name)
    scores = trial.scores
    rows = [
        [
            label,
            row["entities"],
            *(f"{100 * row[key]:.1f}" for key in ("precision", "recall", "f1")),
        ]
        for label, row in [*scores["per_label"].items(), ("All labels", scores)]
    ]
    msg.table(rows, header=["", "Entities", "Precision", "Recall", "F1"], divider=True, max_col=80)
    msg.text(f"Texts with no error: {100 * scores['perfect']:.1f}% of {scores['texts']:,}")
    known = {label for labels in nlp.pipe_labels.values() for label in labels}
    if unknown := sorted(set(scores["per_label"]) - known):
        msg.warn(f"Labels that the pipeline does not know: {', '.join(unknown)}.")
    if trial.n_trained or trial.n_dev:
        msg.warn(f"Of these texts, training had {trial.n_trained:,}, and dev {trial.n_dev:,}.")
    if output:
        write_json(output, scores)
    if report:
        write_atomically(report, render_report([trial]).encode())
        msg.good(f"Wrote {report}.")


@app.command("review")
@without_traceback
def review_cli(
    pipeline: Annotated[str, Argument(help="A trained student or teacher")],
    file: Annotated[Path, Argument(help="Raw text, or a labelled file")],
    output: Annotated[Path, Option(help="The .jsonl file to write, or .json for Label Studio")],
    limit: Annotated[
        int | None, Option(help=f"The most texts to write: by default {RAW_LIMIT}, or all labelled")
    ] = None,
    output_format: Annotated[str, Option(help=" or ".join(TASK_FORMATS))] = "jsonl",
    force: Annotated[bool, Option("--force", help="Replace an existing output")] = False,
    gpu_id: GpuId = -1,
    format: Format = None,
    tag_column: TagColumn = None,
    offsets: Offsets = None,
    tag_names: TagNames = None,
    text_key: TextKey = None,
) -> None:
    """List the raw texts most worth labelling, or the labels most likely to be wrong."""
    options = ReadOptions(format, tag_column, offsets, tag_names, text_key)
    nlp = load_pipeline(pipeline, gpu_id)
    n_texts = review(
        nlp,
        file,
        output,
        limit=limit,
        output_format=output_format,
        force=force,
        read_options=options,
    )
    msg.good(f"Wrote {n_texts:,} texts to {output}, most useful first.")
