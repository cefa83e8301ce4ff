"""A table in a TOML file, with errors that name the file, the line and the nearest choice."""

import math
import re
import shlex
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, Self

from tournaments.config.reading import read_text
from tournaments.config.times import seconds_in
from tournaments.model.errors import InputError, Problems, suggest

MAX_BYTES = 1024 * 1024
_MAX_LINE = 20_000
_MAX_DOTS = 200  # tomllib takes quadratic time and memory on a key with very many parts.

_UNITS = {"b": 0, "kb": 1, "kib": 1, "k": 1, "mb": 2, "mib": 2, "m": 2, "gb": 3, "gib": 3, "g": 3}


class Section:
    """Keys are matched in any letter case, and with `-` for `_`."""

    def __init__(self, path: Path, source: str, trail: tuple[str, ...], raw: Mapping[str, Any]):
        self.path, self._source, self._trail, self.raw = path, source, trail, raw
        self._values = {fold(key): value for key, value in raw.items()}

    @classmethod
    def read(cls, path: Path) -> Self:
        source = read_text(path, MAX_BYTES)
        for number, line in enumerate(source.split("\n"), 1):
            key = line.partition("=")[0].partition("#")[0]
            if len(line) > _MAX_LINE or key.count(".") > _MAX_DOTS:
                raise InputError(f"{path}, line {number}: too long (at most {_MAX_LINE:,} letters)")
        try:
            return cls(path, source, (), tomllib.loads(source))
        except (ValueError, RecursionError) as error:
            raise InputError(_syntax_error(path, source, error)) from None

    def error(self, key: str, problem: str) -> InputError:
        """Return an error about a key, or about the whole table if `key` is empty."""
        trail = (*self._trail, key) if key else self._trail
        line = _line_of(self._source, trail)
        place = "".join([f", line {line}" if line else "", ": " if trail else "", ".".join(trail)])
        return InputError(f"{self.path}{place[:200]}: {problem}")

    def allow(self, keys: Collection[str], elsewhere: Collection[str] = ()) -> None:
        """Refuse any other key. Those in `elsewhere` belong at the top of the file."""
        seen = set()
        with Problems() as problems:
            for key in self.raw:
                if len(problems.found) >= Problems.MOST:
                    break
                if fold(key) not in keys:
                    misplaced = "It belongs at the top of the file, above every [section]."
                    advice = misplaced if fold(key) in elsewhere else suggest(fold(key), keys)
                    problems.add(self.error(key, f"unknown key. {advice}"))
                elif fold(key) in seen:
                    problems.add(self.error(key, "this is given twice"))
                seen.add(fold(key))

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def value(self, key: str) -> object:
        return self._values.get(key)

    def section(self, key: str) -> "Section":
        value = self.raw[key] if key in self.raw else self._values.get(key, {})
        if not isinstance(value, dict):
            name = ".".join((*self._trail, key))
            raise self.error(key, f"this must be a section, written [{name}]")
        return Section(self.path, self._source, (*self._trail, key), value)

    def sections(self, key: str) -> list["Section"]:
        """Return each of the tables that are written `[[key]]`."""
        tables = self._values.get(key)
        if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
            raise self.error(key, f"write [[{key}]], with two brackets, above each one")
        return [Section(self.path, "", (f"{key} {n}",), t) for n, t in enumerate(tables, 1)]

    def text(self, key: str) -> str | None:
        value = self._values.get(key)
        if value is not None and (not isinstance(value, str) or "\0" in value):
            raise self.error(key, f"this must be text in quotes, not {_shown(value)}")
        return value

    def texts(self, key: str) -> list[str]:
        value = self._values.get(key, [])
        words = [value] if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise self.error(key, 'this must be a list of texts in quotes, such as ["a", "b"]')
        return words

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        given = self.text(key)
        if given is None:
            if default is None:
                raise self.error("", f"`{key}` is missing. {suggest('', choices)}")
            return default
        for choice in choices:
            if fold(choice) == fold(given):
                return choice
        raise self.error(key, f"{_shown(given)} is unknown. {suggest(given.lower(), choices)}")

    def flag(self, key: str, default: bool) -> bool:
        value = self._values.get(key, default)
        if isinstance(value, str) and fold(value) in ("true", "false"):
            return fold(value) == "true"
        if not isinstance(value, bool):
            raise self.error(key, f"this must be true or false, not {_shown(value)}")
        return value

    def number(
        self, key: str, default: float, low: float, high: float, whole: bool = False
    ) -> float:
        given = value = self._values.get(key, default)
        if isinstance(given, str) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", given.strip()):
            value = float(given)
        usable = isinstance(value, int | float) and not isinstance(value, bool)
        if not usable or not low <= value <= high or (whole and value != math.floor(value)):
            kind = "a whole number" if whole else "a number"
            raise self.error(
                key, f"this must be {kind} from {low:,} to {high:,}, not {_shown(given)}"
            )
        return float(value)

    def whole(self, key: str, default: int, low: int, high: int) -> int:
        return int(self.number(key, default, low, high, whole=True))

    def size(self, key: str, default: int) -> int:
        """Return a number of bytes, from text such as `"512 MB"`."""
        if key not in self:
            return default
        found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) *([a-z]+)", fold(str(self._values[key])))
        count = (
            int(float(found[1]) * 1024 ** _UNITS[found[2]]) if found and found[2] in _UNITS else 0
        )
        if not 4096 <= count <= 1024**4:
            raise self.error(key, 'this must be a size from 4 kB to 1024 GB, such as "512 MB"')
        return count

    def seconds(self, key: str) -> float:
        """Return a number of seconds, from text such as `"30m"` or `"1h 30m"`."""
        if not (found := seconds_in(str(self._values[key]))):
            wanted = 'a time with its unit, up to a year, such as "90s", "30m", "2h" or "1d"'
            raise self.error(key, f"this must be {wanted}, not {_shown(self._values[key])}")
        return found

    def command(self, key: str) -> tuple[str, ...]:
        """Return a list of words, or one string that is split as a shell would."""
        value = self._values.get(key)
        try:
            words = shlex.split(value) if isinstance(value, str) else self.texts(key)
        except ValueError as error:
            raise self.error(key, f"cannot split this into words: {error}") from None
        if not words or not words[0] or any("\0" in word for word in words):
            raise self.error(key, 'this must be a command, such as ["python3", "bot.py"]')
        return tuple(words)

    def file(self, key: str) -> Path:
        """Return a path, relative to this file."""
        given = (self.text(key) or "").strip()
        if not given or len(given) > 1000 or max(map(len, given.encode().split(b"/"))) > 255:
            raise self.error(key, "this must be a path")
        path = self.path.parent / given
        return path if path.exists() else self.path.parent / given.replace("\\", "/")


def read_keys(problems: Problems, readers: Mapping[str, Callable[[str], Any]]) -> dict[str, Any]:
    """Return what each reader makes of its key. A key with a problem is left out."""
    values = {}
    for key, reader in readers.items():
        with problems.noted():
            values[key] = reader(key)
    return values


def fold(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _shown(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 200:
        return "so large a number"
    return "a list or section" if isinstance(value, list | dict) else repr(value)[:60]


def _line_of(source: str, trail: tuple[str, ...]) -> int:
    """Where a key is written, found by looking for each part of its name in turn."""
    position = 0
    for part in trail:
        name = re.escape(part[:200]).replace("_", "[_-]")
        found = re.compile(rf"""(?im)(?:^[ \t]*|[\[.{{,] ?)["']?({name})["']? *[=.\]]""")
        if not (place := found.search(source, position)):
            return 0
        position = place.end(1)
    return source.count("\n", 0, position) + 1 if trail else 0


def _syntax_error(path: Path, source: str, error: Exception) -> str:
    found = re.search(r"(.*) \(at line (\d+), column \d+\)", str(error))
    if not found:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        return f"{path}: this is not valid TOML: {cause}"
    line = source.split("\n")[int(found[2]) - 1].strip()
    advice = ""
    if re.search("[“”‘’]", line):
        advice = ' Use straight quotes ("), not curly ones.'
    elif line.startswith("```"):
        advice = " This line is the edge of a code block: delete it."
    elif re.search(r"(?i)= *(true|false)\b", line) and not re.search(r"= *(true|false)\b", line):
        advice = " Write true and false in lower case."
    elif "\u00a0" in line:
        advice = " The line holds a no-break space: type an ordinary one."
    elif (line.startswith("[") and not line.isascii()) or re.fullmatch(
        r"\[[^\"]*[ /][^\"]*\]", line
    ):
        advice = ' A name with spaces, accents or signs needs quotes: [bots."my bot"].'
    elif "=" not in line and not line.startswith("["):
        advice = " Write `key = value`, or start a title or comment with #."
    elif "\\" in line:
        advice = " Write paths with /, or in 'single quotes'."
    elif re.search(r"= *\d+,\d+", line):
        advice = " Write numbers with a point and no separators, such as 0.5 or 1000."
    elif re.search(r"= *[A-Za-z]", line):
        advice = " Text needs quotes."
    return f"{path}, line {found[2]}: {found[1][:200]}.{advice}\n    {line[:100]}"
