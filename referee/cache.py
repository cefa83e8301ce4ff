"""Where Croupier keeps what it can make again: builds, dependencies and an author's runs."""

import os
from pathlib import Path


def cache_folder(*names: str) -> Path:
    """Given names, it makes and returns that folder inside the cache."""
    if names:
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder := cache_folder().joinpath(*names)).mkdir(parents=True, exist_ok=True)
        return folder
    if chosen := os.environ.get("CROUPIER_CACHE"):
        return Path(chosen).absolute()
    usual = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    return Path(usual or Path.home() / ".cache", "croupier")
