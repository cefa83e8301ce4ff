"""What a contest's finals and earlier seasons have shown, in the same words everywhere."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tournaments.model.errors import Failure
from tournaments.model.people import DisplayNames
from tournaments.model.setup import Setup
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.wording import Measure
from tournaments.records.brackets import DrawnRound, bracket
from tournaments.records.ranking import ranking_of
from tournaments.records.rounds import Round, rounds_of
from tournaments.records.winners import verdict, winner_of
from tournaments.store.contest import SEASONS, ContestStore, is_contest, reading
from tournaments.store.database import FILE_NAME
from tournaments.store.naming import (
    ShownContest,
    ShownStore,
    display_names_of_season,
    open_shown,
    reading_shown,
)
from tournaments.store.reader import Store, open_store
from tournaments.store.unplayed import games_left


def place_of_final(store: ContestStore) -> Path | None:
    """Return the folder of the latest final that has begun."""
    place = store.path.parent / (store.facts.final or "final")
    return place if (place / FILE_NAME).is_file() else None


def places_of_finals(store: ContestStore) -> list[Path]:
    """Every final of its season that has begun, with the latest last."""
    inside = sorted(store.path.parent.glob(f"*/{FILE_NAME}"), key=_in_natural_order)
    places = [*(path.parent for path in inside), *map(Path, store.facts.finals)]
    latest = place_of_final(store)
    earlier = [place for place in places if place != latest and _is_a_final(place)]
    return [*earlier, latest] if latest else earlier


def _in_natural_order(path: Path) -> list[str]:
    return [part.zfill(9) for part in re.split(r"(\d+)", path.parent.name)]


def _is_a_final(place: Path) -> bool:
    """A host may keep a backup or another tournament beside them."""
    with suppress(Failure), open_store(place) as store:
        return not is_contest(store) and bool(entrants_bots(store))
    return False


def entrants_bots(store: Store) -> set[str]:
    """Return the names of the bots that people handed in, as the store shows them.

    The rest are the host's own.
    """
    kinds = (entry.entry.partition(" ")[0] for entry in store.entries())
    named = zip(store.names().values(), kinds, strict=True)
    return {name for name, kind in named if kind in ("submission", "remote", "field")}


def _may_win(store: ShownStore) -> set[str]:
    gone = filter(store.naming.is_gone, store.stored_names().values())
    return entrants_bots(store) - set(map(store.naming.shown, gone))


def ladder_ranking(store: ShownContest) -> Ranking:
    """Return the ladder's ranking among each entrant's own version and the host's bots."""
    own = {store.naming.shown(each.name) for each in store.submissions.chosen()}
    ranking = ranking_of(store)
    return ranking.among(set(ranking.names) - (entrants_bots(store) - own))


@dataclass(frozen=True)
class Result:
    """A final as it stands, or a season's ladder."""

    place: Path
    naming: DisplayNames
    setup: Setup
    has_real_names: bool
    """Whether an earlier release put students' names into its hashes."""
    games: int
    share: float
    """How much of it has been played."""
    names: Sequence[str]
    commitments: Sequence[str]
    ranking: Ranking | None = None
    """There is none until the final is over."""
    headline: str = ""
    """Who has won, or why nobody has."""
    remark: str = ""
    rounds: Sequence[Round] = ()

    @property
    def bracket(self) -> Sequence[DrawnRound]:
        return bracket(self.ranking.ties, Measure.of(self.setup)) if self.ranking else ()

    @property
    def is_ladder(self) -> bool:
        return not self.setup.format.kind.ends

    @property
    def file_name(self) -> str:
        """The name of the published file that verifies it."""
        return "ladder.jsonl.gz" if self.is_ladder else "final.jsonl.gz"

    @classmethod
    def of_final(cls, place: Path, naming: DisplayNames, before: Self | None = None) -> Self:
        """`before` itself, if nothing has changed."""
        with open_shown(place, naming=naming) as store:
            games, over, setup = store.count(), store.is_finished(), store.setup
            same = before and (before.place, before.naming, before.games) == (place, naming, games)
            if before and same and bool(before.headline) == over:
                return before
            names, pledges = list(store.names().values()), [e.commitment for e in store.stretches()]
            result = cls(place, naming, setup, store.has_real_names(), games, 1, names, pledges)
            if not over:
                share = games / max(games + games_left(store.stored), 1)
                if setup.format.timed:
                    share = min((store.facts.seconds) / store.facts.duration, 0.99)
                return replace(result, share=share)
            ranking, theirs, rounds = ranking_of(store), _may_win(store), rounds_of(store)
        headline, remark = winner_of(ranking, setup, theirs, "the final")
        return replace(result, ranking=ranking, headline=headline, remark=remark, rounds=rounds)

    @classmethod
    def of_ladder(cls, place: Path, naming: DisplayNames) -> Self:
        with reading_shown(place, naming) as store:
            ranking, exposed = ladder_ranking(store), store.has_real_names()
            said = verdict(ranking, _may_win(store), "the ladder")
        games, names = ranking.games, ranking.names
        return cls(place, naming, store.setup, exposed, games, 1, names, (), ranking, *said)


@dataclass(frozen=True)
class Season:
    number: int
    title: str
    finals: Sequence[Result]
    ladder: Result | None

    @classmethod
    def read(cls, folder: Path, number: int) -> Self:
        """Read one season of the contest in `folder`, as the public may see it."""
        with reading(folder) as today:
            place = folder if number == today.facts.season else folder / SEASONS / str(number)
        naming = display_names_of_season(place, public=True)
        with reading(place) as store:
            title, places = store.facts.title, places_of_finals(store)
        finals = [Result.of_final(each, naming) for each in places]
        return cls(number, title, finals, Result.of_ladder(place, naming))

    @property
    def parts(self) -> list[tuple[str, Result]]:
        """Each final and then the ladder, with a name for its pages."""
        finals = [(f"final-{number}", each) for number, each in enumerate(self.finals, 1)]
        return [*finals, ("ladder", self.ladder)] if self.ladder else finals

    @property
    def result(self) -> Result | None:
        """The one that counts: its last final that was finished, or else its ladder."""
        return next((each for each in reversed(self.finals) if each.headline), self.ladder)
