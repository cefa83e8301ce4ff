"""The people behind the bots of a class, and the names that their bots are shown under."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

ID_COLUMNS = (
    *("sisloginid", "username", "login", "loginid", "email", "emailaddress", "studentid"),
    *("studentnumber", "mssv", "masv", "masinhvien", "idnumber", "sisuserid", "canvasuserid"),
    *("userid", "id", "identifier"),
)
"""The squashed headings of the roster's columns that tell one person from another."""
VERSION = re.compile(r" (v\d+|\(remote\))$")
"""What follows an entrant's name in the name of one of their bots."""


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
    bot: str = ""
    """The name that their bot plays under. It goes into hashes, so it does not say who they are."""
    display: str = ""
    """What they have chosen to be called in public."""
    source: str = ""
    """The hash of what they handed in, if it could be read."""


@dataclass(frozen=True)
class DisplayNames:
    """How a store's bots are shown to one audience. The store's own names never change."""

    bots: Mapping[str, str] = field(default_factory=dict)
    entrants: Mapping[str, str] = field(default_factory=dict)
    """The entrants' ids. Each stands for all of that entrant's versions."""
    struck: Mapping[str, str] = field(default_factory=dict)
    """The reason for each disqualified entrant, by id."""
    exposed: frozenset[str] = frozenset()
    """The real names that an earlier release used as ids, and so put into hashes."""
    gone: frozenset[str] = frozenset()
    """The ids of entrants with nobody behind them any more. Their games count, but cannot win."""

    def shown(self, bot: str) -> str:
        entrant = VERSION.sub("", bot)
        if entrant != bot and entrant in self.entrants:
            return self.entrants[entrant] + bot[len(entrant) :]
        return tidied(self.bots.get(bot, bot))

    def with_versions(self, versions: Mapping[str, Sequence[str]]) -> "DisplayNames":
        """Number the versions of each bot that has several, as in `ann [v1]`."""
        numbered = {
            version: version_name(self.shown(bot), number)
            for bot, own in versions.items()
            for number, version in enumerate(own, 1)
            if len(own) > 1
        }
        return replace(self, bots={**self.bots, **numbered})

    @property
    def disqualified(self) -> list[tuple[str, str]]:
        """Each one's name, and the reason."""
        return sorted((self.entrants.get(key, key), reason) for key, reason in self.struck.items())

    def is_struck(self, bot: str) -> bool:
        return (entrant := VERSION.sub("", bot)) != bot and entrant in self.struck

    def is_gone(self, bot: str) -> bool:
        return (entrant := VERSION.sub("", bot)) != bot and entrant in self.gone

    def is_exposed(self, bot: str) -> bool:
        return bot in self.exposed or VERSION.sub("", bot) in self.exposed


def remote_name(entrant: str) -> str:
    return f"{entrant} (remote)"


def version_name(bot: str, number: int) -> str:
    return f"{bot} [v{number}]"


def tidied(name: str) -> str:
    """Return a name as it is compared. An accent can be typed in two ways, and this picks one."""
    return unicodedata.normalize("NFC", name.strip())


def squashed(name: str, accents: bool = True) -> str:
    """Its letters and digits alone. Without `accents`, letters that have them are left out."""
    form = unicodedata.normalize("NFKD" if accents else "NFC", name.casefold())
    return re.sub(r"[\W_]+", "", form if accents else form.encode("ascii", "ignore").decode())


def spellings(name: str) -> set[str]:
    """Return the ways that a download may spell the name, with the family name first or last."""
    words = name.replace(",", " ").split()[:10]
    turns = (" ".join(words[n:] + words[:n]) for n in range(len(words)))
    return {squashed(each, accents) for each in turns for accents in (True, False)} - {""}


def ids_in(columns: Mapping[str, str]) -> dict[str, str]:
    """Return someone's IDs, logins and addresses by squashed heading, the most telling first."""
    known = {squashed(heading): value for heading, value in columns.items()}
    return {key: known[key] for key in ID_COLUMNS if known.get(key)}


def told_apart(names: Sequence[str], ids: Sequence[str]) -> list[str]:
    """Return the names, with each namesake's ID after it."""
    counts = Counter(name.casefold() for name in names)
    pairs = zip(names, ids, strict=True)
    return [
        f"{name} ({own})" if own and counts[name.casefold()] > 1 else name for name, own in pairs
    ]


def first_id(columns: Mapping[str, str]) -> str:
    return next(iter(ids_in(columns).values()), "")
