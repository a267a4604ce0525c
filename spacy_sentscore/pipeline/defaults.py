"""The shipped configs, which are the only home of default settings."""

from pathlib import Path
from typing import Any

from thinc.api import Config

_PACKAGE = Path(__file__).parent.parent
# Inside the package in a wheel, beside it in a checkout.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def default_components(config_name: str) -> dict[str, Any]:
    """The settings of each component in a shipped config, ready to be a factory's defaults."""
    components = Config().from_disk(CONFIGS / f"{config_name}.cfg")["components"]
    return {
        name: {key: value for key, value in settings.items() if key != "factory"}
        for name, settings in components.items()
    }
