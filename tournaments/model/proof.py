"""The hashes that a host announces: a commitment before play, and a fingerprint after it.

People keep these, so what goes into them can never change. docs/fairness.md spells it out.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, asdict, dataclass, fields, replace
from typing import Any

from referee.deals import commitment as hash_of_secret
from tournaments.model.schedule.groups import groups_in_a_round
from tournaments.model.setup import Limits, Setup
from tournaments.model.stretches import SECRET_ONLY, Stretch

_FIRST_SETTINGS = {
    *("game", "seats", "games", "rules", "bots", "rounds", "move_time", "start_time"),
    *("schedule", "challengers", "duplicate", "deals", "sandbox", "limits"),
    *("memory", "processes", "scratch", "output"),
    *("build_time", "build_size", "build_memory", "build_network"),
}


@dataclass(frozen=True)
class Entry:
    """Which program played under a name."""

    name: str
    entry: str
    """How the tournament file entered it."""
    source: str
    """A hash of its files, when the tournament began."""

    def public(self) -> "Entry":
        """With a hash in place of the entry, which can hold the host's paths."""
        return replace(self, entry=hashlib.sha256(self.entry.encode()).hexdigest())


@dataclass(frozen=True)
class Amendment:
    """Something that was changed between two runs of one tournament."""

    after: int
    """How many games had been stored."""
    what: str
    """`start_time`, or in a store from an earlier release `files`."""
    bot: str
    value: str

    def __str__(self) -> str:
        when = f"after {self.after:,} game{'' if self.after == 1 else 's'}"
        if self.what == "files":
            return f"The files of {self.bot} changed {when}, so its results are of two versions."
        return f"`{self.what}` was changed to {self.value} {when}."


def fixed_form(settings: Setup | Limits) -> dict[str, Any]:
    """A setting newer than the first format counts only when it is not at its default.

    So a new setting changes no hash that has been announced, and its default must never change.
    """
    form = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if field.name in _FIRST_SETTINGS or value != default:
            form[field.name] = fixed_form(value) if isinstance(value, Limits) else value
    return form


def _canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


def commitment(stretch: Stretch, setup: Setup, bots: Sequence[Entry]) -> str:
    """What the stretch's commitment must be. `bots` are in their public form."""
    if stretch.form == SECRET_ONLY:
        return hash_of_secret(stretch.secret)
    last = 0 if setup.timed else stretch.last_block  # The clock's choice cannot be foretold.
    rounds = last // groups_in_a_round(setup)
    as_it_was = replace(setup, rounds=rounds, deals=setup.deals[: rounds * setup.games])
    terms = {
        "blocks": [stretch.first_block, last],
        "bots": [asdict(bot) for bot in bots],
        "setup": fixed_form(as_it_was),
    }
    return hashlib.sha256(stretch.secret + _canonical(terms)).hexdigest()


def fingerprint(setup: Setup, checksums: Iterable[str], amendments: Sequence[Amendment]) -> str:
    digest = hashlib.sha256(_canonical(fixed_form(setup)))
    for checksum in checksums:
        digest.update(checksum.encode())
    for amendment in amendments:
        digest.update(_canonical(asdict(amendment)))
    return digest.hexdigest()
