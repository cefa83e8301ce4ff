"""Works out who joins, leaves, comes back or changes, between a store and a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from tournaments.model.bots import Bot
from tournaments.model.formats import Extension, Stage
from tournaments.model.people import version_name
from tournaments.model.proof import Entry
from tournaments.model.setup import Setup
from tournaments.store.unplayed import RoundsBegun


def is_stored_as(bot: Bot, stored: Entry) -> bool:
    return bot.entry == stored.entry and stored.source in ("", bot.program_hash)


@dataclass(frozen=True)
class FieldChanges:
    """Every bot has the name that the file gives it, which is that of its first version."""

    begun: Setup
    latest: Mapping[str, Entry]
    """The latest stored version of each bot."""
    joined: Sequence[str]
    withdrawn: Sequence[str]
    returned: Sequence[str]
    changed: Mapping[str, str]
    """Those that are not the programs that they were, each with the name of its next version."""

    @classmethod
    def between(cls, begun: Setup, entries: Sequence[Entry], now: Mapping[str, Bot]) -> Self:
        stored, versions = {each.name: each for each in entries}, begun.versions()
        latest, playing = (
            {bot: stored[own[-1]] for bot, own in versions.items()},
            set(begun.playing),
        )
        changed = {
            bot: version_name(bot, len(versions[bot]) + 1)
            for bot, program in now.items()
            if bot in latest and not is_stored_as(program, latest[bot])
        }
        is_in = {bot: each.name in playing for bot, each in latest.items()}
        return cls(
            begun,
            latest,
            joined=[bot for bot in now if bot not in latest],
            withdrawn=[bot for bot in latest if is_in[bot] and bot not in now],
            returned=[bot for bot in latest if not is_in[bot] and bot in now],
            changed=changed,
        )

    def __bool__(self) -> bool:
        return bool(self.joined or self.withdrawn or self.returned or self.changed)

    @property
    def versions(self) -> dict[str, str]:
        """The version that is to play for each bot that the store knows."""
        return {bot: each.name for bot, each in self.latest.items()} | dict(self.changed)

    @property
    def leaving(self) -> list[str]:
        """The versions that stop playing."""
        stopped = (bot for bot in self.changed if bot not in self.returned)
        return [self.latest[bot].name for bot in (*self.withdrawn, *stopped)]

    def renames(self, now: Mapping[str, Bot]) -> Iterator[tuple[str, str]]:
        """Yield each name that goes, with a new one that has the very same program."""
        for old in self.withdrawn:
            yield from ((old, n) for n in self.joined if is_stored_as(now[n], self.latest[old]))

    def extension(self, rounds: RoundsBegun, games: int, has_more_rounds: bool) -> Extension:
        """A new version takes over where the old one stopped, unless that leaves it no games."""
        form = self.begun.format
        left_at = {bot: e.rounds_before for e in form.extensions for bot in e.withdrawn}
        had = {self.versions[bot]: left_at[self.latest[bot].name] for bot in self.returned}
        taking_over = [new for bot, new in self.changed.items() if bot not in self.returned]
        had |= dict.fromkeys(taking_over, rounds.count)
        for new in () if has_more_rounds else self.changed.values():
            del had[new]
        joined = (*self.joined, *self.changed.values())
        if form.deals:  # Those of the earlier rounds may have been shown.
            had = dict.fromkeys((*had, *joined), rounds.count)
        return Extension(
            rounds.count,
            games,
            joined,
            tuple(self.leaving),
            any(bot in rounds.unfinished for bot in self.leaving),
            tuple(self.versions[bot] for bot in self.returned if bot not in self.changed),
            tuple((self.latest[bot].name, new) for bot, new in self.changed.items()),
            () if form.stages else tuple(had.items()),
            form.stages,
            rounds.blocks if form.stages else 0,
        )

    def stages(self, wanted: Setup) -> tuple[Stage, ...]:
        """Return the file's stages. A challenger that has withdrawn stays on the first's list."""
        stages, before = wanted.format.stages, self.begun.format.stages
        if not (stages and before and stages[0].schedule == before[0].schedule):
            return stages
        challengers = _merged(before[0].challengers, stages[0].challengers, wanted.bots)
        return (stages[0]._replace(challengers=challengers), *stages[1:])

    def applied(self, wanted: Setup) -> Setup:
        """Return the stored setup with every version that it is to have, and the file's stages."""
        begun, names = self.begun, self.versions
        now = [names.get(bot, bot) for bot in wanted.format.challengers]
        present = [names.get(bot, bot) for bot in wanted.bots]
        bots = (*begun.bots, *self.joined, *self.changed.values())
        return replace(begun, bots=bots).with_format(
            challengers=_merged(begun.format.challengers, now, present), stages=self.stages(wanted)
        )


def _merged(before: Sequence[str], now: Sequence[str], present: Sequence[str]) -> tuple[str, ...]:
    kept = (bot for bot in before if bot in now or bot not in present)
    return tuple(dict.fromkeys((*kept, *now)))
