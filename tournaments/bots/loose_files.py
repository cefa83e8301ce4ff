"""Finds the files of a loose bot: one that is given as a command, in a folder that it may share."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from tournaments.bots.detection import is_source
from tournaments.model.bots import BotSpec

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|node|java|(ba|da|z)?sh|ruby|perl|lua|php|env")
_SYSTEM = ("/usr/", "/bin/")
_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_IMPORT = re.compile(r"(?m)^.*\b(?:import|require|include|source)\w*\b.*$")
_PACKAGE_FILES = ("__init__", "__main__", "index")
_LOOKED_AT = 1024 * 1024


def named_files(bot: BotSpec) -> dict[str, Path]:
    """Return the files that its command names, by the words that name them.

    An interpreter is not one.
    """
    assert bot.folder
    words = bot.command[1:] if _is_interpreter(bot.command[0]) else bot.command
    parts = [part for word in words for part in (word, *word.split())]
    # As in `python3 -m bots.greedy` and `java Greedy`.
    modules = [part.replace(".", "/") + end for part in parts for end in (".py", ".class")]
    for names in (parts, modules):
        paths = {name: Path(os.path.normpath(bot.folder / name)) for name in names}
        if files := {name: path for name, path in paths.items() if os.path.isfile(path)}:
            return files
    return {}


def main_file(bot: BotSpec) -> Path | None:
    """Return the script or the program that its command starts."""
    return next(iter(named_files(bot).values()), None)


def own_interpreter(bot: BotSpec) -> Path | None:
    """Return an interpreter that its command gives by its path, such as a virtual environment's
    Python.
    """
    assert bot.folder
    program = bot.command[0]
    if "/" not in program or program.startswith(_SYSTEM) or not _is_interpreter(program):
        return None
    return Path(os.path.normpath(bot.folder / program))


def _is_interpreter(program: str) -> bool:
    on_the_path = "/" not in program or program.startswith(_SYSTEM)
    return on_the_path or bool(_INTERPRETER.fullmatch(Path(program).name))


def files_used(bot: BotSpec, left_out: Container[Path]) -> list[Path]:
    """Return the files that its command names, and then those that they import or mention."""
    assert bot.folder
    used = [path for path in dict.fromkeys(named_files(bot).values()) if path not in left_out]
    names, modules = set[str](), set[str]()
    folders, read = {bot.folder, *(path.parent for path in used)}, 0
    while read < len(used):
        for path in filter(lambda path: is_source(path.name), used[read:]):
            with path.open("rb") as file:
                text = file.read(_LOOKED_AT).decode(errors="replace")
            names.update(_NAME.findall(text))
            modules.update(re.findall(r"[\w-]+", " ".join(_IMPORT.findall(text))))
        read, known = len(used), set(used)
        found = {path for top in folders for path in _mentioned(top, names, modules, left_out)}
        used += sorted(found - known)
    return used


def _mentioned(
    folder: Path, names: set[str], modules: set[str], left_out: Container[Path]
) -> Iterator[Path]:
    entries = []
    with suppress(PermissionError):
        entries = list(os.scandir(folder))
    for entry in entries:
        path, words = Path(entry), _NAME.findall(entry.name)
        if path in left_out or entry.name[0] == "." or path.suffix == ".log":
            continue
        is_named = bool(words) and names.issuperset(words)
        if entry.is_dir(follow_symlinks=False):
            if is_named or entry.name in modules:
                yield from _mentioned(path, names, modules | set(_PACKAGE_FILES), left_out)
        elif entry.is_file() and (is_named or (is_source(path.name) and path.stem in modules)):
            yield path
