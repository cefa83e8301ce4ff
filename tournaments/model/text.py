"""Puts users' text on a terminal or in a spreadsheet without letting it act."""

import csv
import io
import re
import time
import unicodedata
from collections.abc import Collection, Iterable, Sequence

TIME_FORMAT = "%d %b %Y %H:%M UTC"

# Control characters but for tab and newline, marks that reorder text, and what XML cannot hold.
_ACTIVE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# Beside Unicode's format characters, these are drawn as nothing or as a blank.
_UNSEEN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\ufff0-\ufff8\U000e0000-\U000e0fff]"
)

# Where another separator is usual, a spreadsheet also starts a cell after a semicolon or a tab.
_FORMULA = re.compile(r"(?:\A|(?<=[;\t\n]))(?=[\s\"]{0,200}[=+\-@＝＋－＠])")


def harmless(text: str) -> str:
    """Spell out anything that a terminal would obey."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def is_plain(text: str) -> bool:
    return not (_ACTIVE.search(text) or "\n" in text or "\t" in text)


def as_seen(text: str) -> str:
    """Return a form that is the same for two texts that differ only in what cannot be seen."""
    kept = "".join(c for c in _UNSEEN.sub("", text) if unicodedata.category(c) != "Cf")
    return " ".join(unicodedata.normalize("NFC", kept).split())


def width(text: str) -> int:
    """Return how many columns the text takes on a terminal."""
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def columns(rows: Iterable[Sequence[object]], left: Collection[int] = (0,)) -> str:
    """Lay rows out in columns.

    Those in `left` are aligned to the left, and the rest to the right.
    """
    cells = [[harmless(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]

    def pad(column: int, cell: str) -> str:
        space = " " * (widths[column] - width(cell))
        return cell + space if column in left else space + cell

    return "\n".join("  ".join(pad(*cell) for cell in enumerate(row)).rstrip() for row in cells)


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return the rows as a CSV file.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.
    """

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        return _FORMULA.sub("'", harmless(value))

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(cell, row) for row in rows)
    # Excel takes a file for UTF-8 only if it begins with this mark.
    return sheet if (sheet := out.getvalue()).isascii() else f"\ufeff{sheet}"


def indent(text: str, prefix: str = "    ") -> str:
    return "\n".join(prefix + line for line in text.splitlines())


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    return f"{minutes}:{rest:02}"


def when(moment: float) -> str:
    return time.strftime(TIME_FORMAT, time.gmtime(moment))


def roughly(seconds: float) -> str:
    for name, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length or seconds == length:
            return plural(round(seconds / length), name)
    return plural(round(seconds), "second")


def size(count: float) -> str:
    """Return a number of bytes, as people say it."""
    for unit in ("bytes", "kB", "MB"):
        if count < 1024:
            return f"{count:.0f} {unit}"
        count /= 1024
    return f"{count:.3g} GB"


def listed(names: Sequence[str]) -> str:
    """Join names as a sentence would. Of more than five, only the first four are given."""
    if len(names) > 5:
        return f"{', '.join(names[:4])} and {len(names) - 4:,} others"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
