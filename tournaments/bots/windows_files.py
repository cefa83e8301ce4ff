"""What Windows does to a bot's files."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

MANIFEST = "bot.toml"

_SHELLS = ("sh", "bash", "dash", "zsh")
_SCRIPTS = (".sh", ".bash")
_LOOKED_AT = 64 * 1024


def is_manifest(name: str) -> bool:
    """Notepad adds `.txt`, Explorer hides it, and Windows does not mind letter case."""
    return name.lower().removesuffix(".txt") == MANIFEST


def find_manifest(folder: Path) -> Path | None:
    if (folder / MANIFEST).is_file():
        return folder / MANIFEST
    with suppress(OSError):
        return min(
            (p for p in folder.iterdir() if is_manifest(p.name) and p.is_file()), default=None
        )
    return None


def with_slashes(words: Sequence[str], folder: Path) -> tuple[str, ...]:
    """Turn backslashes into slashes, in each word that then names one of the bot's files."""

    def one(word: str) -> str:
        path = word.replace("\\", "/")
        inside = path != word and len(path) < 200 and not path.startswith("/") and ".." not in path
        return path if inside and (folder / path).exists() else word

    return tuple(map(one, words))


def mended(name: str, data: bytes) -> bytes:
    """Return a script, without the line ends and the mark that a shell would misread."""
    plain = data.removeprefix(codecs.BOM_UTF8)
    is_script = name.lower().endswith(_SCRIPTS) or plain.startswith(b"#!")
    return plain.replace(b"\r\n", b"\n") if is_script and b"\0" not in plain else data


def crash_hint(folder: Path, commands: Sequence[Sequence[str]], own_folder: bool) -> str:
    """Return what would explain a failure.

    It is no refusal, since such a script can happen to work.
    """
    commands = [words for words in commands if words]
    # These are read by a shell, or by the kernel to find their interpreter.
    direct = [words[0] for words in commands if "/" in words[0]]
    direct += [words[1] for words in commands if Path(words[0]).name in _SHELLS and words[1:]]
    if own_folder:
        scripts = (path for depth in ("*.sh", "*/*.sh") for path in folder.glob(depth))
        direct += [str(path.relative_to(folder)) for path in islice(scripts, 100)]
    for name in dict.fromkeys([*direct, *(word for words in commands for word in words[1:2])]):
        start = b""
        if not name.startswith("/") and ".." not in name:
            with suppress(OSError, ValueError):
                if (folder / name).is_file():
                    with (folder / name).open("rb") as file:
                        start = file.read(_LOOKED_AT)
        if problem := _problem(name, start, name in direct):
            return f"Note that {name} {problem}"
    return ""


def _problem(name: str, start: bytes, direct: bool) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is saved as UTF-16: save it as UTF-8"
    if direct and start and (start.startswith(b"MZ") or name.lower().endswith((".bat", ".cmd"))):
        return "is a Windows program: give the bot a `build` that makes it here"
    if direct and b"\0" not in start:
        if b"\r\n" in start:
            return "has Windows line ends (CRLF), which break a script: save it with LF"
        if start.startswith(codecs.BOM_UTF8):
            return "starts with a byte order mark (BOM), which breaks a script: save it without"
    return ""
