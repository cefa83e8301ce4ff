"""Where Croupier keeps what it can make again: builds, dependencies and an author's runs."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("CROUPIER_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "croupier")
