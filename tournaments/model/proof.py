"""The hashes that a host announces: a commitment before play, and a fingerprint after it.

People keep these, so their form can never change. docs/internals/fairness.md spells it out.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from referee.deals import commitment as hash_of_secret
from tournaments.model.setup import Setup
from tournaments.model.sizes import groups_in_a_round, total_blocks
from tournaments.model.stretches import SECRET_ONLY, Stretch

_ALWAYS_HASHED = (
    *("game", "seats", "games", "rules", "bots", "rounds", "move_time", "start_time"),
    *("schedule", "challengers", "duplicate", "deals", "sandbox"),
)
_LIMITS_ALWAYS_HASHED = (
    *("memory", "processes", "scratch", "output"),
    *("build_time", "build_size", "build_memory", "build_network"),
)
_HASHED_UNLESS: dict[str, object] = {
    "time_bank": 0,
    "luck": False,
    "common_deals": False,
    "timed": False,
    "pool": 0,
    "sides": (),
    "unit": "",
    "rate": None,
    "rank_by": "places",
    "ends_early": False,
    "game_hash": "",
    "stages": (),
    "extensions": (),
    "retries": 0,
    "on_illegal": "forfeit",
    "seeding": "",
}
"""Each setting that came after the first format, and the value that means what that format did.

Such a setting is hashed only when it has another value, so it changes no hash that was announced.
A new setting must be added here, and no line that is here may change.
"""
_LIMITS_HASHED_UNLESS: dict[str, object] = {"packages": False}


@dataclass(frozen=True)
class Entry:
    """Which program played under a name."""

    name: str
    entry: str
    """How the tournament file entered it."""
    source: str
    """A hash of its files, when the tournament began."""

    def public(self) -> "Entry":
        """Return a copy with a hash in place of the entry, which can hold the host's paths."""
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


def fixed_form(setup: Setup) -> dict[str, Any]:
    """Return the setup as it is hashed and published, whatever its classes look like."""

    keys, limits = setup.keys(), vars(setup.limits)
    form = {name: keys[name] for name in _ALWAYS_HASHED}
    form["limits"] = {name: limits[name] for name in _LIMITS_ALWAYS_HASHED}
    form["limits"] |= _changed(limits, _LIMITS_HASHED_UNLESS)
    return form | _changed(keys, _HASHED_UNLESS)


def _changed(keys: dict[str, Any], unset: dict[str, object]) -> dict[str, Any]:
    return {name: keys[name] for name, value in unset.items() if keys[name] != value}


def _canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


def commitment(stretch: Stretch, setup: Setup, bots: Sequence[Entry]) -> str:
    """Return what the stretch's commitment must be. `bots` are in their public form."""
    if stretch.form == SECRET_ONLY:
        return hash_of_secret(stretch.secret)
    last = 0 if setup.format.timed else stretch.last_block  # The clock's choice cannot be foretold.
    as_it_was = _as_it_was(setup, last)
    joined_later = set(setup.bots) - set(as_it_was.bots)
    terms = {
        "blocks": [stretch.first_block, last],
        "bots": [asdict(bot) for bot in bots if bot.name not in joined_later],
        "setup": fixed_form(as_it_was),
    }
    return hashlib.sha256(stretch.secret + _canonical(terms)).hexdigest()


def _as_it_was(setup: Setup, blocks: int) -> Setup:
    """Return the setup as it stood when it first had so many blocks."""
    while (count := len(setup.format.extensions)) and total_blocks(
        setup.before_extension(count - 1)
    ) >= blocks:
        setup = setup.before_extension(count - 1)
    if setup.format.extensions or setup.format.stages:
        return setup
    rounds = blocks // groups_in_a_round(setup)
    return setup.with_format(rounds=rounds, deals=setup.format.deals[: rounds * setup.games])


def fingerprint(setup: Setup, checksums: Iterable[str], amendments: Sequence[Amendment]) -> str:
    digest = hashlib.sha256(_canonical(fixed_form(setup)))
    for checksum in checksums:
        digest.update(checksum.encode())
    for amendment in amendments:
        digest.update(_canonical(asdict(amendment)))
    return digest.hexdigest()
