"""The model card, in Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from .templates import render


def render_card(
    labels: Sequence[str], run: Mapping[str, Any], scores: Mapping[str, Mapping[str, float]]
) -> str:
    """`run` is what training recorded in the pipeline's meta, and `scores` has a row per key."""
    return render("card.md.jinja", labels=labels, run=run, scores=scores)
