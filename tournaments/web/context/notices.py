"""What every page says of the contest: whether it is open, its news, its finals and who is who."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tournaments.contest.finals.results import Result, places_of_finals
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.model.errors import Failure
from tournaments.model.people import DisplayNames
from tournaments.store.contest import reading
from tournaments.store.contest.news import Announcement


@dataclass(frozen=True)
class Notices:
    window: Deadlines
    news: Sequence[Announcement]
    joinable: bool
    naming: DisplayNames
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
            window, news, places = (
                Deadlines.of(store),
                store.news.all(),
                places_of_finals(store),
            )
            joinable, naming = bool(store.facts.join_code), store.people.display_names(public=True)
            season, wanted = store.facts.season, bool(store.facts.season_wanted)
        known, finals = {each.place: each for each in (before.finals if before else ())}, []
        for place in places:
            with suppress(Failure):
                finals.append(Result.of_final(place, naming, known.get(place)))
        found = cls(window, news, joinable, naming, season, wanted, finals)
        return before if before == found and before else found
