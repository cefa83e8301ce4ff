"""Finds how to build and start a bot that came without a `bot.toml`, if there is one clear way."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tournaments.bots.notebooks import is_notebook, program_in
from tournaments.bots.starters import clients_folder, write_starter
from tournaments.bots.windows_files import MANIFEST
from tournaments.model.errors import InputError

_LOOKED_AT = 512 * 1024
_PAPERWORK = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|pptx?|md|html?|png|jpe?g)$|^(readme|thumbs\.db)")
_NOT_ITS_OWN = {"croupier", "croupier_bot", "node_modules", "venv", "build", "target", "tests"}
_RUNS_THE_CLIENT = re.compile(
    r"(?m)^(?![ \t]*(#|def ))[^\n]{0,200}\b(?<!api\.)(?<!asyncio\.)(?<!subprocess\.)run\("
)
_DEFINES_CHOOSE = re.compile(r"(?m)^[ \t]*(async )?def choose\(")
_PROJECTS = ("go.mod", "Cargo.toml", "pom.xml", "tsconfig.json", "Makefile")
_BUILT = "build/bot"
_NO_PROGRAM = "is none that defines `choose`, runs a client or reads stdin"


class _Kind(NamedTuple):
    reads_stdin: str
    """A sign that a file is a whole stdio bot."""
    command: str
    build: str = ""
    """In both, `{}` is the file."""
    starter: tuple[str, str, str] | None = None
    """A sign that it is a starter's main file; the starter; and the file's place in it."""


_CPP = _Kind(
    r"\bmain\s*\(", "./bot", "g++ -O2 -std=c++17 -o bot {}", ("croupier::Run", "cpp", "bot.cc")
)
_NODE = _Kind(r"stdin|readFileSync\(0", "node {}")
_PYTHON = _Kind(r"\bstdin\b|\binput\(|\bfileinput\b", "python3 {}")
_ONLY_CHOOSE = _Kind("", "python3 -m croupier_bot {}")
"""A Python file that defines `choose`, and leaves it to Croupier to run that."""
_KINDS = {
    ".py": _PYTHON,
    ".js": _NODE,
    ".mjs": _NODE,
    ".ts": _Kind("(?!)", "", starter=(r"\./croupier\.js", "typescript", "src/bot.ts")),
    ".sh": _Kind(r"\bread\b|\bjq\b", "bash {}"),
    ".rb": _Kind(r"(?i)stdin|\bgets\b|ARGF", "ruby {}"),
    ".pl": _Kind(r"STDIN|<>", "perl {}"),
    ".c": _Kind(r"\bmain\s*\(", "./bot", "gcc -O2 -o bot {} -lm"),
    ".cc": _CPP,
    ".cpp": _CPP,
    ".go": _Kind(
        r"os\.Stdin", _BUILT, f"go build -o {_BUILT} {{}}", (r"croupier\.Run", "go", "main.go")
    ),
    ".rs": _Kind(
        r"\bstdin\b",
        "./bot",
        "rustc -O --edition 2021 --crate-name bot {}",
        (r"\bcroupier::", "rust", "src/main.rs"),
    ),
    ".java": _Kind(
        r"System\.in\b", "java {}", starter=(r"Croupier\.run", "java", "src/main/java/Main.java")
    ),
}


def is_paperwork(name: str) -> bool:
    """Say whether the file is a document, such as a report that is handed in beside the bot."""
    return bool(_PAPERWORK.search(name))


def is_source(name: str) -> bool:
    return Path(name).suffix.lower() in _KINDS


class _Way(NamedTuple):
    file: Path
    kind: _Kind
    protocol: str
    """`starter` if it needs a starter around it."""


def _way(file: Path, kind: _Kind, source: str) -> _Way | None:
    if kind is _PYTHON and "croupier_bot" in source:
        if _RUNS_THE_CLIENT.search(source):
            return _Way(file, kind, "grpc")
    elif kind.starter and re.search(kind.starter[0], source):
        return _Way(file, kind, "starter")
    elif re.search(kind.reads_stdin, source):
        return _Way(file, kind, "stdio")
    if kind is _PYTHON and _DEFINES_CHOOSE.search(source):
        return _Way(file, _ONLY_CHOOSE, "grpc")
    return None


def start_of(path: Path) -> str:
    with path.open("rb") as opened:
        return opened.read(_LOOKED_AT).decode(errors="replace").replace("\0", "").lstrip("\ufeff")


def _own_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        is_own = _NOT_ITS_OWN.isdisjoint(path.relative_to(folder).parts)
        if is_own and path.is_file() and not path.name.startswith("test_"):
            yield path


def _ways(folder: Path) -> list[_Way]:
    """Return the likeliest ways to start the bot: by a client, or else stdin, or else `choose`."""
    found = (
        _way(path.relative_to(folder), kind, start_of(path))
        for path in _own_files(folder)
        if (kind := _KINDS.get(path.suffix.lower()))
    )
    ways = list(filter(None, found))
    whole = [way for way in ways if way.kind is not _ONLY_CHOOSE]
    return [way for way in whole if way.protocol != "stdio"] or whole or ways


def _words(pattern: str, file: Path) -> list[str]:
    return [f"./{file}" if word == "{}" else word for word in pattern.split()]


def python_command(path: Path) -> tuple[tuple[str, ...], str]:
    """Return the command that starts one Python file from its own folder, and its protocol."""
    way = _way(file := Path(path.name), _PYTHON, start_of(path)) or _Way(file, _PYTHON, "grpc")
    return tuple(_words(way.kind.command, file)), way.protocol


def write_manifest(folder: Path) -> None:
    """Write a `bot.toml` for a folder that has none.

    The folder must be our own copy, with no links in it.
    """
    if not (ways := _ways(folder)):
        for notebook in [path for path in _own_files(folder) if is_notebook(path.name)]:
            if not (program := notebook.with_suffix(".py")).exists():
                program.write_bytes(program_in(notebook).encode(errors="replace"))
        ways = _ways(folder)
    usual = [way for way in ways if way.file.stem.lower() in ("bot", "main")]
    if len(ways := usual or ways) != 1:
        names = ", ".join(str(way.file) for way in ways[:5])
        found = f"could be any of {names}" if ways else _NO_PROGRAM
        raise InputError(
            f"it has no {MANIFEST}, and its program {found}. Add one, with a line such as "
            'command = ["python3", "bot.py"].'
        )
    file, kind, protocol = ways[0]
    if kind.starter and protocol == "starter":
        return _complete_starter(folder, file, *kind.starter[1:])
    lines = [f'protocol = "{protocol}"']
    for key, pattern in (("command", kind.command), ("build", kind.build)):
        if words := _words(pattern, file):
            lines.append(f"{key} = {json.dumps(words, ensure_ascii=False)}")
    (folder / MANIFEST).write_text("\n".join(lines), encoding="utf-8")
    return None


def _complete_starter(folder: Path, file: Path, language: str, main: str) -> None:
    """Add whatever the folder lacks of the starter that its main file came from."""
    if not any((folder / name).exists() for name in _PROJECTS):
        with tempfile.TemporaryDirectory(prefix="croupier-") as scratch:
            write_starter(language, starter := Path(scratch, "bot"))
            (starter / main).unlink()
            for each in list(folder.rglob(f"*{file.suffix}")):
                if _NOT_ITS_OWN.isdisjoint(each.relative_to(folder).parts):
                    place = main if each == folder / file else Path(main).with_name(each.name)
                    shutil.move(each, starter / place)
            try:
                shutil.copytree(starter, folder, dirs_exist_ok=True)
            except shutil.Error:
                raise InputError(
                    f"it has no {MANIFEST}, and is not laid out as a starter"
                ) from None
    if not (folder / MANIFEST).exists():
        shutil.copyfile(clients_folder() / language / MANIFEST, folder / MANIFEST)
