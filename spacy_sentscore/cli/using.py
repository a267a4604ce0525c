"""The commands that prepare labelled files, and that run, judge or consult a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from wasabi import msg

from ..corpus.reading import ReadOptions
from ..corpus.tasks import TASK_FORMATS
from ..workflow.convert import convert
from ..workflow.evaluate import evaluate
from ..workflow.pipelines import load_pipeline
from ..workflow.review import RAW_LIMIT, review
from ..workflow.tag import tag
from .app import command
from .arguments import GpuId, Lang


@command("convert")
def convert_cli(
    files: Annotated[list[Path], Argument(help="Labelled files, in any formats")],
    output: Annotated[Path, Argument(help="The .spacy or .jsonl file to write")],
    read_options: ReadOptions,
    lang: Lang = "en",
) -> None:
    """Join labelled files into one. Later files correct earlier ones."""
    docs = convert(files, output, lang, read_options)
    n_entities = sum(len(doc.ents) for doc in docs)
    msg.good(f"Wrote {len(docs):,} texts with {n_entities:,} entities to {output}.")


@command("tag")
def tag_cli(
    pipeline: Annotated[str, Argument(help="Any pipeline that sets doc.ents")],
    path: Annotated[Path, Argument(help="Raw text: a file, table or folder")],
    output: Annotated[Path, Option(help="The .jsonl, .csv or .spacy file to write")],
    read_options: ReadOptions,
    n_process: Annotated[int, Option(help="The number of processes")] = 1,
    gpu_id: GpuId = -1,
) -> None:
    """Find the entities in a corpus."""
    nlp = load_pipeline(pipeline, gpu_id)
    n_texts = tag(nlp, path, output, n_process=n_process, read_options=read_options)
    msg.good(f"Tagged {n_texts:,} texts in {output}.")


@command("evaluate")
def evaluate_cli(
    pipeline: Annotated[str, Argument(help="Any pipeline that sets doc.ents")],
    file: Annotated[Path, Argument(help="A labelled file")],
    read_options: ReadOptions,
    output: Annotated[Path | None, Option(help="A JSON file for the scores")] = None,
    report: Annotated[Path | None, Option(help="An HTML file for a full report")] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline on a labelled file."""
    nlp = load_pipeline(pipeline, gpu_id)
    scores = evaluate(nlp, file, output=output, report=report, read_options=read_options)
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
    if "intents" in scores:
        msg.text(f"Texts with the right intent: {100 * scores['intents']:.1f}%")
    known = {label for labels in nlp.pipe_labels.values() for label in labels}
    if unknown := sorted(set(scores["per_label"]) - known):
        msg.warn(f"Labels that the pipeline does not know: {', '.join(unknown)}.")
    n_trained, n_dev = scores.trial.n_trained, scores.trial.n_dev
    if n_trained or n_dev:
        msg.warn(f"Of these texts, {n_trained:,} were trained on and {n_dev:,} were its dev set.")
    if report:
        msg.good(f"Wrote {report}.")


@command("review")
def review_cli(
    pipeline: Annotated[str, Argument(help="A trained pipeline, or blank:en before there is one")],
    file: Annotated[Path, Argument(help="Raw text, or a labelled file")],
    output: Annotated[Path, Option(help="The .jsonl file to write, or .json for Label Studio")],
    read_options: ReadOptions,
    limit: Annotated[
        int | None, Option(help=f"The most texts to write: by default {RAW_LIMIT}, or all labelled")
    ] = None,
    exclude: Annotated[
        list[Path] | None,
        Option(help="A labelled file whose texts are not offered; may be repeated"),
    ] = None,
    output_format: Annotated[str, Option(help=" or ".join(TASK_FORMATS))] = "jsonl",
    force: Annotated[bool, Option("--force", help="Replace an existing output")] = False,
    gpu_id: GpuId = -1,
) -> None:
    """List the raw texts most worth labelling, or the labels most likely to be wrong."""
    nlp = load_pipeline(pipeline, gpu_id)
    n_texts = review(
        nlp,
        file,
        output,
        limit=limit,
        exclude=exclude,
        output_format=output_format,
        force=force,
        read_options=read_options,
    )
    msg.good(f"Wrote {n_texts:,} texts to {output}, most useful first.")
