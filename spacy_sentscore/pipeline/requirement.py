"""Telling `spacy package` what a pipeline needs. By itself it would leave out the extra."""

from spacy.language import Language

from .. import __version__

DISTRIBUTION = "spacy-sentscore"


def add_requirement(nlp: Language, extra: str | None) -> None:
    name = f"{DISTRIBUTION}[{extra}]" if extra else DISTRIBUTION
    requirements = nlp.meta.setdefault("requirements", [])
    if not any(requirement.startswith(name) for requirement in requirements):
        requirements.append(f"{name}>={__version__}")
