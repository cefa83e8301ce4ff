"""A first build takes up to two minutes, so the tests' workers share one for each language."""

import fcntl
import os
import shutil

from tests.support import croupier
from tournaments.bots.toolchains import LANGUAGES

WITH_CLIENTS = [language for language in LANGUAGES if language != "stdio"]


def without_optimising(folder):
    """Make a Rust bot build in half the time."""
    if (manifest := folder / "Cargo.toml").exists():
        manifest.write_text(manifest.read_text().replace("opt-level = 1", "opt-level = 0"))


def built_starter(language, tmp_path_factory):
    """Return a copy of the starter, which has been built and has passed `check`."""
    own = tmp_path_factory.getbasetemp()
    shared = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "starters"
    shared.mkdir(exist_ok=True)
    with (shared / f"{language}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / language).exists():
            croupier("new", language, shared / language)
            without_optimising(shared / language)
            said = croupier("check", shared / language, "--game", "thirteen", "--no-sandbox")
            assert "is sound" in said.stdout
    copy = tmp_path_factory.mktemp(language) / "bot"
    return shutil.copytree(shared / language, copy, symlinks=True)
