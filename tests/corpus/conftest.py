import json

import pytest
import spacy

from spacy_sentscore.corpus.reading import ReadOptions, read_labelled


@pytest.fixture(scope="session")
def english():
    return spacy.blank("en")


@pytest.fixture
def write(tmp_path):
    """Write bytes, text, or a list of rows as JSON Lines."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write, english):
    return lambda name, content, **options: read_labelled(
        write(name, content), english, ReadOptions(**options)
    )


@pytest.fixture
def marked():
    """Each Doc as text with its entities marked, as in "any [dim sum|dish]"."""

    def mark(doc):
        text = doc.text
        for span in reversed(doc.ents):
            text = f"{text[: span.start_char]}[{span.text}|{span.label_}]{text[span.end_char :]}"
        return text

    return lambda labelled: [mark(doc) for doc in labelled.docs]
