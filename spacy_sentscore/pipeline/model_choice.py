"""Which pretrained models a setting names, and which suit a text when it says "auto"."""

from collections.abc import Sequence

from spacy.tokens import Doc

from ..config_paths import from_setting

# RoBERTa knows names by their capitals; this BERT has none.
CASED_ENCODER, UNCASED_ENCODER = "FacebookAI/roberta-base", "google-bert/bert-base-uncased"
MULTILINGUAL_ENCODER = "google-bert/bert-base-multilingual-cased"
USUAL_LANGUAGE_MODEL = "google-t5/t5-small"
# Those that T5's vocabulary was made from.
T5_LANGUAGES = ("en", "de", "fr", "ro")
# Unless this share of the training texts has a capital, a model reads all text in lower case.
MIN_CASED = 0.1
# Running text has sentences of at least this many words, and at most this share in entities.
RUNNING_WORDS, RUNNING_SHARE = 12, 0.25
Setting = str | list[str] | None


def is_cased(texts: Sequence[str]) -> bool:
    return sum(text != text.lower() for text in texts) > MIN_CASED * len(texts)


def named_models(setting: Setting) -> list[str]:
    """A setting may hold one name or a list of them. Null and "none" stand for no model."""
    names = [setting] if isinstance(setting, str) else setting or []
    return [from_setting(name) for name in names if name not in ("", "none")]


def choose_language_model(
    setting: Setting, has_encoder: bool, docs: Sequence[Doc], lang: str
) -> str | None:
    """T5 adds to an encoder on commands, which are full of slots, but not on running text."""
    name = next(iter(named_models(setting)), None)
    if name != "auto":
        return name
    n_words = sum(map(len, docs))
    in_entities = sum(len(ent) for doc in docs for ent in doc.ents)
    is_running = n_words >= RUNNING_WORDS * len(docs) and in_entities <= RUNNING_SHARE * n_words
    helps = lang in T5_LANGUAGES and not is_running
    return USUAL_LANGUAGE_MODEL if helps or not has_encoder else None


def choose_encoders(setting: Setting, cased: bool, lang: str = "en") -> list[str]:
    usual = MULTILINGUAL_ENCODER if lang != "en" else CASED_ENCODER if cased else UNCASED_ENCODER
    return [usual if name == "auto" else name for name in named_models(setting)]


def choose_feature_models(encoder: Setting, language_model: Setting, lang: str) -> list[str]:
    """For the student. In English it takes both, which know different words, whatever the case."""
    both = [*choose_encoders(encoder, True, lang), *choose_encoders(encoder, False, lang)]
    return list(dict.fromkeys(both)) or named_models(language_model)
