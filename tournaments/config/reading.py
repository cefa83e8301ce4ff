"""Reads a text file however it was saved."""

import re
from pathlib import Path

import chardet

from tournaments.model import text
from tournaments.model.errors import InputError

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1258"),
)
"""Unicode, and what Windows saves in Europe, the Americas and Vietnam. A short file could pass for
almost anything, so each further one would make it likelier to be misread."""
_TONE_ON_A_CONSONANT = re.compile("[b-df-hj-np-tv-xz][\u0300-\u0323]", re.IGNORECASE)
"""Vietnamese has none, so the text is not in the Windows-1258 that it resembles."""


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        advice = "Give a file, not a folder." if path.is_dir() else "Check its name and folder."
        raise InputError(f"{path}: cannot read it: {error.strerror}. {advice}") from None
    if len(data) > limit:
        raise InputError(f"{path}: it is over the limit of {text.size(limit)}")
    return data


def read_text(path: Path, limit: int) -> str:
    """Return the file's text, with `\\n` line endings."""
    return text_of(read_bytes(path, limit), path)


def text_of(data: bytes, path: object) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise InputError(f"{path}: it is an office document. Save it as plain text or CSV.")
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        decoded = data.decode(found or "utf-8")
    except UnicodeDecodeError:
        decoded = "\0"
    if "\0" in decoded:
        raise InputError(f"{path}: it is not a text file. Save it as UTF-8.")
    if found == "cp1258" and _TONE_ON_A_CONSONANT.search(decoded):
        raise InputError(f"{path}: its accents could be read in several ways. Save it as UTF-8.")
    return decoded.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
