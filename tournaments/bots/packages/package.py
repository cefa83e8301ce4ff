"""One entry in a bot's list of packages."""

import codecs
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 8 * 1024 * 1024


class Package(NamedTuple):
    name: str
    version: str
    """For Python it is the whole requirement, or a wheel's path. It can be empty for Maven."""
    foreign: bool = False
    """Whether it comes from an address or a path, and not from its language's registry."""
    role: str = ""
    """This is `managed` or `import` for Maven, and `constraint` or `wheel` for Python."""
    checksum: str = ""
    """The checksum from `Cargo.lock`. Other languages have none."""
    classifier: str = ""
    """Which of a Maven package's files is wanted, such as `linux-x86_64`."""


def text_of(path: Path) -> str:
    """Return the text of a list of packages.

    PowerShell's `pip freeze > requirements.txt` writes UTF-16.
    """
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", "replace")
