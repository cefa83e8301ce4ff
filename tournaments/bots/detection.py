"""Finds how to build and start a bot that came without a `bot.toml`, if there is one clear way."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tournaments.bots.starters import clients_folder, write_starter
from tournaments.bots.windows_files import MANIFEST
from tournaments.model.errors import InputError

_LOOKED_AT = 512 * 1024
_PAPERWORK = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|pptx?|md|html?|png|jpe?g)$|^(readme|thumbs\.db)")
_NOT_ITS_OWN = {"croupier", "croupier_bot", "node_modules", "venv", "build", "target", "tests"}
_PROJECTS = ("go.mod", "Cargo.toml", "pom.xml", "tsconfig.json", "Makefile")
_BUILT = "build/bot"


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
_KINDS = {
    ".py": _Kind(r"\bstdin\b|\binput\(|\bfileinput\b", "python3 {}"),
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


def _ways(folder: Path) -> Iterator[_Way]:
    for path in sorted(folder.rglob("*")):
        file, kind = path.relative_to(folder), _KINDS.get(path.suffix.lower())
        if kind and _NOT_ITS_OWN.isdisjoint(file.parts) and path.is_file():
            with path.open("rb") as opened:
                source = opened.read(_LOOKED_AT).decode(errors="replace").replace("\0", "")
            if file.name.startswith("test_"):
                continue
            if "croupier_bot" in source and kind is _KINDS[".py"]:
                if re.search(r"(?m)^(?![ \t]*(#|def ))[^\n]{0,200}\brun\(", source):
                    yield _Way(file, kind, "grpc")
            elif kind.starter and re.search(kind.starter[0], source):
                yield _Way(file, kind, "starter")
            elif re.search(kind.reads_stdin, source):
                yield _Way(file, kind, "stdio")


def write_manifest(folder: Path) -> None:
    """Write a `bot.toml` for a folder that has none.

    The folder must be our own copy, with no links in it.
    """
    ways = list(_ways(folder))
    ways = [way for way in ways if way.protocol != "stdio"] or ways
    usual = [way for way in ways if way.file.stem.lower() in ("bot", "main")]
    if len(ways := usual or ways) != 1:
        names = ", ".join(str(way.file) for way in ways[:5])
        found = f"could be any of {names}" if ways else "is none that runs a client or reads stdin"
        raise InputError(
            f"it has no {MANIFEST}, and its program {found}. Add one, with a line such as "
            'command = ["python3", "bot.py"].'
        )
    file, kind, protocol = ways[0]
    if kind.starter and protocol == "starter":
        return _complete_starter(folder, file, *kind.starter[1:])
    lines = [f'protocol = "{protocol}"']
    for key, pattern in (("command", kind.command), ("build", kind.build)):
        if words := [f"./{file}" if word == "{}" else word for word in pattern.split()]:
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
