"""What every page says of the contest: whether it is open, its news, and its final."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tournaments.contest.final import place_of_final
from tournaments.contest.window import Window
from tournaments.model.errors import Failure
from tournaments.results.ratings.rows import Standing
from tournaments.results.ratings.standings import ratings_of
from tournaments.results.ratings.stored import tally_store
from tournaments.store.contest import reading
from tournaments.store.contest.notes import Announcement
from tournaments.store.reader import open_store
from tournaments.store.unplayed import games_left


@dataclass(frozen=True)
class Final:
    place: Path
    games: int
    share: float
    """How much of it has been played."""
    rows: Sequence[Standing]
    """Once it is over."""

    @classmethod
    def at(cls, place: Path, before: Self | None) -> Self:
        with open_store(place) as store:
            games, over = store.count(), store.is_finished()
            if before and before.rows and over and (before.place, before.games) == (place, games):
                return before
            share = games / max(games + games_left(store), 1)
            if store.setup.timed:
                share = min((store.fact("seconds") or 0) / store.fact("duration"), 0.99)
            names = list(store.names().values())
            rows = ratings_of(tally_store(store)).standings(names) if over else []
        return cls(place, games, share, rows)

    @property
    def is_clear(self) -> bool:
        return (self.rows[0].better_than_next or 0) >= 0.95


@dataclass(frozen=True)
class Notices:
    window: Window
    news: Sequence[Announcement]
    joinable: bool
    final: Final | None

    @classmethod
    def read(cls, folder: Path, before: Self | None) -> Self:
        """`before` itself, if nothing has changed."""
        with reading(folder) as store:
            window, news, place = Window.of(store), store.announcements(), place_of_final(store)
            joinable, final = bool(store.fact("join_code")), None
        with suppress(Failure):
            final = Final.at(place, before.final if before else None) if place else None
        found = cls(window, news, joinable, final)
        return before if before == found and before else found
