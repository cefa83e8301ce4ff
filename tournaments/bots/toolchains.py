"""Finds the programs that bots are built and run with."""

import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from tournaments.model.errors import InputError, suggest
from tournaments.platform import programs

LANGUAGES = {
    "python": ("python3",),
    "go": ("go",),
    "rust": ("cargo",),
    "java": ("mvn", "java", "javac"),
    "typescript": ("node", "npm"),
    "cpp": ("make", "g++", "pkg-config", "protoc", "grpc_cpp_plugin"),
    "stdio": ("jq",),
}
"""Each starter, and the programs that it needs."""

_CPP = "Debian: apt install g++ make pkg-config libgrpc++-dev protobuf-compiler-grpc"
_SOURCES = {
    "go": "Go (https://go.dev/dl)",
    "cargo": "Rust (https://rustup.rs)",
    "mvn": "Maven (Debian: apt install maven)",
    "java": "Java 17 or later (Debian: apt install default-jdk-headless)",
    "javac": "a JDK, 17 or later (Debian: apt install default-jdk-headless)",
    "node": "Node.js 20 or later (https://nodejs.org)",
    "npm": "Node.js 20 or later (https://nodejs.org)",
    "jq": "jq (Debian: apt install jq)",
    **dict.fromkeys(LANGUAGES["cpp"], f"C++ with gRPC ({_CPP})"),
}


def language_named(name: str) -> str:
    if name.lower() not in LANGUAGES:
        raise InputError(f"there is no language {name!r}. {suggest(name.lower(), LANGUAGES)}")
    return name.lower()


def search_path() -> str:
    """`python3` is the Python that runs Croupier, so that it can import `croupier_bot`."""
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])


_withheld: set[str] = set()


def withhold(variable: str) -> None:
    """Keep a variable from every bot and build, because it holds a key."""
    _withheld.add(variable)


def environment(packages: Path | None = None) -> dict[str, str]:
    """Return what a bot inherits when there is no sandbox.

    That is everything but Croupier's own variables and the language models' keys.
    """
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith("CROUPIER_") or name in _withheld)
    }
    if packages:
        paths = filter(None, [str(packages), inherited.get("PYTHONPATH")])
        inherited["CROUPIER_PACKAGES"] = str(packages)
        inherited["PYTHONPATH"] = os.pathsep.join(paths)
    return programs.BOT_VARIABLES | inherited | {"PATH": search_path()}


def find_program(program: str, folder: Path | None = None) -> str | None:
    return programs.locate(program, folder or Path(), search_path())


def can_start(argv: Sequence[str], folder: Path | None) -> bool:
    return bool(find_program(startable(argv, folder)[0], folder))


def startable(argv: Sequence[str], folder: Path | None) -> Sequence[str]:
    return programs.startable(argv, folder or Path(), search_path())


def missing_program(program: str, folder: Path) -> str:
    """Return why `find_program` found nothing, and what to do."""
    if program in _SOURCES:
        return f"`{program}` is not installed. It needs {_SOURCES[program]}."
    if not programs.IS_WINDOWS and program.lower() in ("py", "py.exe", "python.exe"):
        return f"`{program}` is Python's name on Windows. Write python3."
    if not programs.IS_WINDOWS and program.lower().endswith((".exe", ".bat", ".cmd", ".ps1")):
        return f"{program[:100]} is a Windows program. Give a `build` that makes the bot here."
    if os.path.isfile(folder / program):
        if programs.IS_WINDOWS and not find_program(f"./{program}", folder):
            return f"Windows cannot start {folder / program} by itself. Name its interpreter."
        if os.access(folder / program, os.X_OK):
            return f"there is no command {program!r}. Did you mean './{program}'?"
        return f"{folder / program} is not executable. Run chmod +x on it, or name its interpreter."
    if "/" in program:
        return f"there is no program {folder / program}"
    if " " in program.strip():
        return f"there is no command {program[:100]!r}. In a list, give each word on its own."
    folders = [path for path in search_path().split(os.pathsep) if os.access(path, os.R_OK)]
    known = {name for path in folders if os.path.isdir(path) for name in os.listdir(path)}
    nearest = get_close_matches(program[:100], known, n=1, cutoff=0.8)
    advice = f"Did you mean {nearest[0]!r}?" if nearest else "Install it, or give its full path."
    return f"there is no command {program[:100]!r}. {advice}"


def missing_for(language: str) -> list[str]:
    return [program for program in LANGUAGES[language] if not find_program(program)]
