"""Where Croupier keeps what it can make again: builds, dependencies and an author's runs."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("CROUPIER_CACHE"):
        return Path(chosen).absolute()
    usual = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    return Path(usual or Path.home() / ".cache", "croupier")
