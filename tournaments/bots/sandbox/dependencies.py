"""Each language's standard dependencies: fetched once, then shared read-only with builds."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from referee.cache import cache_folder
from tournaments.bots import toolchains
from tournaments.bots.starters import write_starter
from tournaments.model.errors import Failure
from tournaments.model.output import last_lines
from tournaments.model.text import indent

INSIDE = "/dependencies"

_FETCH = {
    "go": ["go", "mod", "download", "-modcacherw"],
    "rust": ["cargo", "fetch", "--locked"],
    "java": ["mvn", "--batch-mode", "--quiet", "-Dmaven.test.skip", "package"],
    "typescript": ["npm", "ci", "--ignore-scripts"],
}
FETCHED = tuple(_FETCH)
"""The languages whose starters need more than the system has."""


def folder() -> Path:
    return cache_folder() / "dependencies"


def is_prepared(language: str) -> bool:
    return (folder() / f"{language}.ready").exists()


def unprepared_for(build: Sequence[str]) -> str:
    """Return the language whose dependencies this build needs, if they have not been fetched."""
    used = (each for each in FETCHED if build and build[0] in toolchains.LANGUAGES[each])
    return next((language for language in used if not is_prepared(language)), "")


def _locations(root: str) -> dict[str, str]:
    return {
        "GOMODCACHE": f"{root}/go",
        "GOTOOLCHAIN": "local",  # Go would fetch a newer one for itself, which no sandbox can use.
        "CARGO_HOME": f"{root}/cargo",
        "MAVEN_OPTS": f"-Dmaven.repo.local={root}/maven -XX:TieredStopAtLevel=1",  # A quick start.
        "npm_config_cache": f"{root}/npm",
    }


def fetching_environment() -> dict[str, str]:
    """Return the environment that points each tool at `INSIDE`, so that it fills the caches."""
    variables = _locations(INSIDE)
    return variables | {"MAVEN_OPTS": f"{variables['MAVEN_OPTS']} -Duser.home=/tmp"}


def offline_environment() -> dict[str, str]:
    """Return the environment that points each tool at `INSIDE`, and keeps it off the network."""
    variables = _locations(INSIDE)
    return variables | {
        "GOPROXY": "off",
        "CARGO_NET_OFFLINE": "true",
        "MAVEN_OPTS": f"{variables['MAVEN_OPTS']} -Duser.home={INSIDE}",
        "npm_config_offline": "true",
        "npm_config_cache": "/tmp/npm",
        "npm_config_update_notifier": "false",
    }


def offline_command(argv: Sequence[str]) -> list[str]:
    """Return a build command that works from the shared caches.

    npm rewrites its cache's index even to read it, so each build gets its own copy of that. Before
    version 10, which Debian lacks, it changes the packages' modes too, so those are then copied.
    """
    shared, own = f"{INSIDE}/npm/_cacache", "/tmp/npm/_cacache"
    is_old = "[ -f package.json ] && npm --version | grep -q '^[0-9][.]'"
    packages = f"if {is_old}; then take='cp -r'; else take='ln -s'; fi; $take {shared}/content-*"
    copy = f"mkdir -p {own} && cp -r {shared}/index-* {own} && {packages} {own}"
    return ["sh", "-c", f'if [ -d {shared} ]; then {copy}; fi; exec "$@"', "sh", *argv]


def prepare(language: str) -> None:
    """Fetch what the language's starter needs. This runs our own starter, with the network."""
    root = cache_folder("dependencies", ".m2").parent
    (root / ".m2" / "settings.xml").write_text("<settings><offline>true</offline></settings>\n")
    with tempfile.TemporaryDirectory(prefix="croupier-") as scratch:
        starter = Path(scratch, "starter")
        write_starter(language, starter)
        done = subprocess.run(
            _FETCH[language],
            cwd=starter,
            env=toolchains.environment() | _locations(str(root)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    if done.returncode:
        words = indent(last_lines(done.stdout, 20))
        if b"GOTOOLCHAIN=local" in done.stdout:
            words += "\nSandboxed builds use the Go that is installed, so install a newer one."
        raise Failure(f"could not fetch the dependencies for {language}:\n{words}")
    tidy()
    (root / f"{language}.ready").touch()


def tidy() -> None:
    # Maven notes which mirror each file came from, and offline it distrusts any other.
    for note in (folder() / "maven").rglob("_remote.repositories"):
        note.unlink()
    shutil.rmtree(folder() / "npm" / "_logs", ignore_errors=True)
