"""What every page says of the contest: whether it is open, its news, its finals and who is who."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tournaments.contest.results import Result, places_of_finals
from tournaments.contest.window import Window
from tournaments.model.errors import Failure
from tournaments.model.people import Cast
from tournaments.store.contest import reading
from tournaments.store.contest.notes import Announcement


@dataclass(frozen=True)
class Notices:
    window: Window
    news: Sequence[Announcement]
    joinable: bool
    cast: Cast
    """The names that the public may see."""
    season: int
    season_wanted: bool
    finals: Sequence[Result]
    """This season's, with the latest last."""

    @property
    def final(self) -> Result | None:
        return self.finals[-1] if self.finals else None

    @classmethod
    def read(cls, folder: Path, before: Self | None) -> Self:
        """`before` itself, if nothing has changed."""
        with reading(folder) as store:
            window, news, places = Window.of(store), store.announcements(), places_of_finals(store)
            joinable, cast = bool(store.fact("join_code")), store.cast_for(public=True)
            season, wanted = store.season, bool(store.fact("season_wanted"))
        known, finals = {each.place: each for each in (before.finals if before else ())}, []
        for place in places:
            with suppress(Failure):
                finals.append(Result.of_final(place, cast, known.get(place)))
        found = cls(window, news, joinable, cast, season, wanted, finals)
        return before if before == found and before else found
