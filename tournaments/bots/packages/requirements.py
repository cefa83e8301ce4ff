"""Reads the lists of a bot's Python packages, with the files and wheels that they name."""

import re
import tomllib
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from email import message_from_bytes
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import parse_wheel_filename

from tournaments.bots.packages.package import MAX_BYTES, Package, text_of

_MOST_FILES = 20
_INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[ =]?\s*(.+)")
_CROUPIER = re.compile(r"(?i)(^|#egg=)croupier([-_]bot)?(?![\w.-])|(^|/)croupier-\d[^/]*\.whl$")
_VERSION = re.compile(r"[\w.*+!-]+", re.ASCII)
_ARCHIVE = re.compile(r"(?i)\.(whl|zip|egg|t[gbxl]z|tar(\.\w+)?)$")
"""An installer takes anything that ends so for a file."""


def from_pyproject(path: Path) -> Iterator[Package]:
    lines = tomllib.loads(text_of(path)).get("project", {}).get("dependencies", ())
    return _packages(lines, path.parent)


def from_requirements(path: Path) -> Iterator[Package]:
    folder, files = path.parent, [(path, "")]
    for file, role in files:  # It grows as files name others.
        for line in _lines(text_of(file)):
            found = _INCLUDE.fullmatch(line)
            if not found:
                yield from (p._replace(role=p.role or role) for p in _packages([line], folder))
                continue
            if not (included := _own_file(file.parent / found[2].strip("\"'"), folder)):
                raise ValueError(f"{line!r:.80} names no file in the bot's own folder")
            entry = included, role or ("constraint" if found[1] in ("-c", "--constraint") else "")
            if entry not in files:
                files.append(entry)
            if len(files) > _MOST_FILES:
                raise ValueError(f"it takes in more than {_MOST_FILES} other files")


def _lines(text: str) -> Iterator[str]:
    lines = re.sub(r"\\\r?\n", " ", text).splitlines()
    bare = (re.sub(r"(^|\s)(#.*|--hash[= ]\S+)", "", line[:100_000]).strip() for line in lines)
    return filter(None, bare)


def _own_file(path: Path, folder: Path) -> Path | None:
    """Return the file that a path leads to, if that is inside the bot's folder."""
    target = Path(str(path).replace("\\", "/")).resolve()
    return target if target.is_relative_to(folder.resolve()) and target.is_file() else None


def _packages(lines: Iterable[str], folder: Path) -> Iterator[Package]:
    for line in lines:
        if _CROUPIER.search(line):  # Every bot has it already.
            continue
        name = re.sub(r"^(?:[\w.-]+\s*@\s*)?(?:file:(?://(?=\.))?)?", "", line)
        if (
            name.endswith(".whl")
            and len(name) < 250
            and (wheel := _own_file(folder / name, folder))
        ):
            yield from _wheel(wheel, folder)
        else:
            yield from _requirement(line)


def _requirement(line: str) -> Iterator[Package]:
    try:
        wanted = Requirement(line[:1000])
    except InvalidRequirement:
        if not re.match(r"[-./]|\w+[+:]|\S+/", line):
            raise ValueError(f"{line!r:.80} is no requirement, such as numpy>=2") from None
        yield Package(line[:200], line, foreign=True)
        return
    if not wanted.marker or wanted.marker.evaluate({"extra": ""}):
        wanted.marker = None
        words = [wanted.name, *(each.version for each in wanted.specifier)]
        plain = all(_VERSION.fullmatch(word) and not _ARCHIVE.search(word) for word in words)
        yield Package(wanted.name, str(wanted), foreign=bool(wanted.url) or not plain)


def _wheel(path: Path, folder: Path) -> Iterator[Package]:
    """Yield a wheel in the bot's folder, and what it needs.

    The installer must not follow that list itself.
    """
    name = parse_wheel_filename(path.name)[0]
    yield Package(name, str(path.relative_to(folder.resolve())), role="wheel")
    try:
        with zipfile.ZipFile(path) as wheel:
            found = [n for n in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n)]
            with wheel.open(found[0]) as file:
                metadata = message_from_bytes(file.read(MAX_BYTES))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, IndexError):
        raise ValueError(f"{path.name} is not a wheel that can be read") from None
    for line in metadata.get_all("Requires-Dist", ()):
        yield from _requirement(str(line))
