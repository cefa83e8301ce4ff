"""The people behind the bots of a class."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Student:
    name: str
    columns: Mapping[str, str] = field(default_factory=dict)
    """What a gradebook knows them by, under the roster's own headings."""
    team: str = ""
    file: str = ""
    """What they handed in, if anything."""
    late: bool = False
    problem: str = ""
    """Why it was set aside."""


def squashed(name: str, accents: bool = True) -> str:
    """Its letters and digits alone. Without `accents`, letters that have them are left out."""
    form = unicodedata.normalize("NFKD" if accents else "NFC", name.casefold())
    return re.sub(r"[\W_]+", "", form if accents else form.encode("ascii", "ignore").decode())


def spellings(name: str) -> set[str]:
    """As downloads may be named: with the family name first or last."""
    words = name.replace(",", " ").split()[:10]
    turns = (" ".join(words[n:] + words[:n]) for n in range(len(words)))
    return {squashed(each, accents) for each in turns for accents in (True, False)} - {""}
