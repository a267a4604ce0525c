"""The largest inputs that are read. Anything larger is refused, never cut."""

# Annotation tools write a whole project's JSON on one line.
MAX_LINE_CHARACTERS = 200_000_000
# spaCy's own default for `nlp.max_length`.
MAX_DOCUMENT_CHARACTERS = 1_000_000
MAX_LABELS = 1_000
