"""Filling in the templates beside this file, so that users' text stays text."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("spacy_sentscore.report", "."),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": lambda share: f"{100 * share:.1f}",
        "number": lambda value: f"{value:,.0f}",
        "markdown": lambda text: re.sub(r"[\\`*_<>\[\]|&~$]", r"\\\g<0>", " ".join(text.split())),
    }
    return environment.get_template(template).render(values)
