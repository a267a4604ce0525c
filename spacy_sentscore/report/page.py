"""`report.html`: one self-contained page."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_report(metrics: dict[str, Any]) -> str:
    """The page for the contents of `metrics.json`."""
    templates = Environment(
        loader=PackageLoader("spacy_sentscore.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}"
    return templates.get_template("report.html.jinja").render(metrics=metrics)
