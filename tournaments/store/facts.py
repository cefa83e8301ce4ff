"""The single values that a store keeps. Renaming one would lose it from stores that exist."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from tournaments.store.repository import Fact, Repository

Json: TypeAlias = Mapping[str, Any]


class TournamentFacts(Repository):
    setup = Fact[Json]({})
    title = Fact("")
    seeded = Fact[bool | None](None)
    """Whether its secret came from a `seed`."""
    private = Fact[Sequence[str] | None](None)
    """The paths that no sandboxed bot may see. The first releases did not keep them."""
    one_off = Fact(False)
    """Whether it came from `play` or `compare`, and not from a file."""
    paused_after = Fact(0)
    """The round at which `--through-round` stopped it, if it is waiting there."""
    students = Fact[Sequence[Json]](())
    sources = Fact[Sequence[Json] | None](None)
    """Where the tournament's bots were when it was last run."""
    duration = Fact(0.0)
    """The longest time budget that it has been given, in seconds."""
    seconds = Fact(0.0)
    """How much of that it has used."""
    runs = Fact[Sequence[Json]](())
    """If it combines several runs: each one's `name`, `last_block`, `bots` and `has_swiss`."""
    contest_format = Fact[int | None](None)
    """The version of a contest's tables. A plain tournament has none."""


class SeasonRequest(TypedDict):
    who: str
    file: str
    changes: Json


class ContestFacts(TournamentFacts):
    url = Fact("")
    """The address at which it was last served."""
    file = Fact("")
    given = Fact[Json]({})
    """The times and the join code that its file last had. The host may have changed them since."""
    opens = Fact[float | None](None)
    closes = Fact[float | None](None)
    closed = Fact(False)
    """Whether the host has closed submissions by hand."""
    join_code = Fact[str | None](None)
    nicknames = Fact[Mapping[str, str]]({})
    """The display name that a roster last gave to each id. They may have chosen another since."""
    host_token = Fact("")
    """The hash of the host's token."""
    season = Fact(1)
    changes = Fact[Json | None](None)
    """What this season sets in place of the file's game, seats, rules and title."""
    season_wanted = Fact[SeasonRequest | None](None)
    final = Fact("")
    """The folder of this season's latest final."""
    finals = Fact[Sequence[str]](())
    """The folders of those finals that are outside the contest's own."""
    final_wanted = Fact[Sequence[str] | None](None)
    """The options for a final that the server is to play."""
    final_problem = Fact[str | None](None)
    """Why the server's last final failed, if it did."""

    def forget_season(self) -> None:
        """Drop what held only for the season that has ended."""
        self.opens = self.closes = self.final_problem = self.season_wanted = None
        self.closed, self.final, self.finals = False, "", ()
