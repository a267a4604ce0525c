"""Training sentences in the cases that people also type them in."""

import random

from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc

# Headlines leave shorter words in lower case.
HEADLINE_LETTERS = 4


def recase(doc: Doc) -> Doc:
    """`doc` in another case, with the same entities and teacher's scores."""
    words = random.choice(STYLES)(doc)
    copy = Doc(doc.vocab, words=words, spaces=[bool(token.whitespace_) for token in doc])
    copy.from_array([ENT_IOB, ENT_TYPE], doc.to_array([ENT_IOB, ENT_TYPE]))
    copy.user_data.update(doc.user_data)
    return copy


def _lower(doc: Doc) -> list[str]:
    return [token.lower_ for token in doc]


def _lower_but_first(doc: Doc) -> list[str]:
    return [token.lower_ if token.i else token.text for token in doc]


def _upper(doc: Doc) -> list[str]:
    return [token.text.upper() for token in doc]


def _title(doc: Doc) -> list[str]:
    # Some title-case "NATO" as "Nato", and some leave it. Some leave short words too.
    change = random.choice([str.capitalize, _capital])
    shortest = random.choice([1, HEADLINE_LETTERS])
    return [change(token.text) if len(token) >= shortest else token.text for token in doc]


def _capital_before_entities(doc: Doc) -> list[str]:
    """As in "Yesterday Maria left", where the capital is not the start of the name."""
    before = {ent.start - 1 for ent in doc.ents}
    return [_capital(t.text) if t.i in before and not t.ent_type else t.text for t in doc]


def _capital(word: str) -> str:
    return word[:1].upper() + word[1:]


STYLES = [_lower, _lower_but_first, _upper, _title, _capital_before_entities]
