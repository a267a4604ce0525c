"""The error that users can act on."""

from importlib.util import find_spec


class SentScoreError(ValueError):
    """A mistake in the user's input or set-up. Commands print it without a traceback."""


def require_train_extra(purpose: str, *modules: str) -> None:
    """Refuse, naming the extra to install, unless all of `modules` can be imported."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise SentScoreError(
            f"{purpose} needs {' and '.join(missing)}. Install spacy-sentscore with its 'train' "
            'extra: pip install ".[train]" in a checkout.'
        )
