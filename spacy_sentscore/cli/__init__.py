"""`python -m spacy sentscore`: arguments in, messages out."""

from spacy.cli import app as spacy_app

from .commands import app

spacy_app.add_typer(app)
