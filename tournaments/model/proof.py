"""The hashes that a host announces: a commitment before play, and a fingerprint after it.

People keep these, so their form can never change. docs/internals/fairness.md spells it out.
"""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

from referee.deals import commitment as hash_of_secret
from tournaments.model.formats import Extension
from tournaments.model.setup import Setup
from tournaments.model.sizes import (
    BlockNumbers,
    blocks_before_extensions,
    groups_in_a_round,
    total_blocks,
)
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
    "draws": False,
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
    keys["extensions"] = tuple(map(_as_hashed, setup.format.extensions))
    form = {name: keys[name] for name in _ALWAYS_HASHED}
    form["limits"] = {name: limits[name] for name in _LIMITS_ALWAYS_HASHED}
    form["limits"] |= _changed(limits, _LIMITS_HASHED_UNLESS)
    return form | _changed(keys, _HASHED_UNLESS)


def _as_hashed(extension: Extension) -> tuple[object, ...]:
    """Its first five fields are always there. The later ones are there if any of them is set."""
    return extension if any(extension[5:]) else extension[:5]


def _changed(keys: dict[str, Any], unset: dict[str, object]) -> dict[str, Any]:
    return {name: keys[name] for name, value in unset.items() if keys[name] != value}


def _canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


def commitment(stretch: Stretch, setup: Setup, bots: Sequence[Entry]) -> str:
    """Return what the stretch's commitment must be. `bots` are in their public form."""
    if stretch.form == SECRET_ONLY:
        return hash_of_secret(stretch.secret)
    last = 0 if setup.format.timed else stretch.last_block  # The clock's choice cannot be foretold.
    as_it_was = setup_at(stretch, setup)
    joined_later = set(setup.bots) - set(as_it_was.bots)
    terms = {
        "blocks": [stretch.first_block, last],
        "bots": [asdict(bot) for bot in bots if bot.name not in joined_later],
        "setup": fixed_form(as_it_was),
    }
    return hashlib.sha256(stretch.secret + _canonical(terms)).hexdigest()


def setup_at(stretch: Stretch, setup: Setup) -> Setup:
    """Return the setup as it stood when the stretch's secret was drawn."""
    count = bisect_left(blocks_before_extensions(setup), stretch.first_block)
    then = setup.before_extension(count)
    if setup.format.stages:
        return then
    if setup.format.timed:
        return then.with_rounds(0)
    groups = groups_in_a_round(then.among(then.playing))
    more = (stretch.last_block - total_blocks(then)) // groups
    return then.with_rounds(then.format.rounds + more)


def history(
    setup: Setup, stretches: Sequence[Stretch], shown: Callable[[str], str] = str
) -> list[str]:
    """Return a sentence for each change to the field, the rounds or the stages, in order."""
    form, changes = setup.format, list[tuple[int, str]]()
    later = [*(each.stages_before for each in form.extensions[1:]), form.stages]
    for extension, stages in zip(form.extensions, later, strict=False):
        changes.append((extension.rounds_before, extension.in_words(stages, shown)))
    # With fixed deals, every pause keeps the later rounds out of the setup.
    if form.kind.ends and not (form.stages or form.timed or form.deals):
        numbers = BlockNumbers(setup)
        committed = [each for each in stretches if each.form != SECRET_ONLY]
        for first, second in pairwise(committed):
            before, after = (setup_at(each, setup).format.rounds for each in (first, second))
            when = numbers.round_of(second.first_block - 1)
            if after > before:
                raised = f"`rounds` was raised from {before:,} to {after:,}"
                changes.append((when, f"After round {when:,}, {raised}."))
    return [sentence for _, sentence in sorted(changes, key=lambda change: change[0])]


def fingerprint(setup: Setup, checksums: Iterable[str], amendments: Sequence[Amendment]) -> str:
    digest = hashlib.sha256(_canonical(fixed_form(setup)))
    for checksum in checksums:
        digest.update(checksum.encode())
    for amendment in amendments:
        digest.update(_canonical(asdict(amendment)))
    return digest.hexdigest()
