"""Finds and starts a command in the way that its author on any system would expect."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"
_WINDOWS_PROGRAMS = (".exe", ".cmd", ".bat")
BOT_VARIABLES = {"PYTHONUTF8": "1"} if IS_WINDOWS else {}
"""Without it, a Python bot on Windows would crash when it printed a suit's sign."""


def locate(program: str, folder: Path, search_path: str) -> str | None:
    """Return the file that a command's first word names. On Windows it may leave out its suffix."""
    if not IS_WINDOWS:
        named = str(folder.absolute() / program) if "/" in program else program
        return shutil.which(named, path=search_path)
    if program == "python3":
        return sys.executable  # The `python3` of Windows only opens its shop.
    is_path, suffix = bool(os.path.dirname(program)), os.path.splitext(program)[1].lower()
    names = [program + each for each in _WINDOWS_PROGRAMS]
    if suffix in _WINDOWS_PROGRAMS or (is_path and not suffix):  # As `go build -o bot` makes.
        names.append(program)
    places = [folder] if is_path else map(Path, filter(None, search_path.split(os.pathsep)))
    files = (place.absolute() / name for place in places for name in names)
    return next((str(file) for file in files if os.path.isfile(file)), None)


def startable(argv: Sequence[str], folder: Path, search_path: str) -> Sequence[str]:
    """Return a command as this system can start it. Windows does not look for it by itself."""
    if not (IS_WINDOWS and argv):
        return argv
    if found := locate(argv[0], folder, search_path):
        return found, *argv[1:]
    if tuple(argv[:2]) == ("sh", "-c") and len(argv) == 3:
        return os.environ.get("COMSPEC", "cmd.exe"), "/c", *shlex.split(argv[2])
    return argv


def shell_lines(variables: Mapping[str, str], folder: Path | None, argv: Sequence[str]) -> str:
    """Return what a person types to start a command: in PowerShell on Windows, or else in sh."""
    if not IS_WINDOWS:
        settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
        moving = [f"cd {shlex.quote(str(folder))}"] if folder else []
        return "\n".join([f"export {settings}", *moving, shlex.join(argv)])

    def quoted(word: object) -> str:
        return "'" + str(word).replace("'", "''") + "'"

    lines = [f"$env:{name} = {quoted(value)}" for name, value in variables.items()]
    lines += [f"cd {quoted(folder)}"] if folder else []
    return "\n".join([*lines, f"& {' '.join(map(quoted, argv))}"])
