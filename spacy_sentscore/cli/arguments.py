"""Options that several commands share, and how a user's mistake ends a command."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, ParamSpec

import typer

from ..corpus.reading import FORMATS
from ..errors import SentScoreError
from ..workflow.recipes import DEFAULT, RECIPES

P = ParamSpec("P")

Lang = Annotated[str, typer.Option(help="spaCy's code for the language of the text")]
GpuId = Annotated[int, typer.Option(help="The GPU for the teacher, or -1 for the CPU")]
Recipe = Annotated[
    str,
    typer.Option(help=f"A file, or one of {', '.join([DEFAULT, *RECIPES])}. Commas join several."),
]
Teacher = Annotated[str | None, typer.Option(help="A language model's hub name or folder")]
Encoder = Annotated[str | None, typer.Option(help="BERT-like models to join it (a,b), or none")]
Format = Annotated[
    str | None,
    typer.Option(help=f"Labelled files' format, if it is not recognised: {', '.join(FORMATS)}"),
]
TagColumn = Annotated[str | None, typer.Option(help="The tags' column: a number from 1, or a name")]
Offsets = Annotated[str | None, typer.Option(help="What offsets count: code-points or utf-16")]
TagNames = Annotated[Path | None, typer.Option(help="A JSON list of names for integer tags")]
TextKey = Annotated[str | None, typer.Option(help="The key or column of the text or token")]


def without_traceback(command: Callable[P, None]) -> Callable[P, None]:
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except SentScoreError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None

    return run
