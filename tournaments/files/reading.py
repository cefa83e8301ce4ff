"""Reads a text file however it was saved."""

import codecs
from pathlib import Path

from tournaments.model import text
from tournaments.model.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: it is over the limit of {text.size(limit)}")
    return data


def read_text(path: Path, limit: int) -> str:
    """The file's text, with `\\n` line endings."""
    return text_of(read_bytes(path, limit), path)


def text_of(data: bytes, path: object) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise InputError(f"{path}: it is an office document. Save it as plain text or CSV.")
    try:
        decoded = _decode(data)
    except UnicodeDecodeError:
        decoded = "\0"
    if "\0" in decoded:
        raise InputError(f"{path}: it is not a text file. Save it as UTF-8.")
    return decoded.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    # UTF-16 with no mark: every other byte of Latin text is zero.
    even, odd = data[0:200:2].count(0), data[1:200:2].count(0)
    if max(even, odd) * 4 > len(data[:200]):
        return data.decode("utf-16-le" if odd > even else "utf-16-be")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")  # What Windows calls ANSI.
