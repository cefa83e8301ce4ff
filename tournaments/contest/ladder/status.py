"""What a bot is doing, and why. Every page, the API and `submit` take it from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tournaments.model.people import DisplayNames
from tournaments.store.contest.submissions import Submission


class State(NamedTuple):
    word: str
    reason: str
    """For anyone, so it never quotes what a bot printed."""
    tone: str = ""


@dataclass(frozen=True)
class LadderStatus:
    """What the ladder last found."""

    playing: frozenset[str] = frozenset()
    """The bots that are entered, benched or not."""
    families: Mapping[str, str] = field(default_factory=dict)
    disabled: frozenset[str] = frozenset()
    chosen: Mapping[str, str] = field(default_factory=dict)
    """Each entrant's own version."""
    benched: Mapping[str, str] = field(default_factory=dict)
    """The kind of fault for which the bot is benched, if it is."""
    resting: bool = False
    short: int = 0
    """How many more bots are needed for a table."""
    struck: Mapping[str, str] = field(default_factory=dict)
    """The reason for each entrant that is disqualified."""

    unpaid: frozenset[str] = frozenset()
    """The models that are left out, for want of a budget or of a server."""

    def shown(self, naming: DisplayNames) -> "LadderStatus":
        """Return a copy in which the bots have their display names. Entrants keep their ids."""
        return replace(
            self,
            playing=frozenset(map(naming.shown, self.playing)),
            families={naming.shown(bot): family for bot, family in self.families.items()},
            chosen={entrant: naming.shown(bot) for entrant, bot in self.chosen.items()},
            benched={naming.shown(bot): kind for bot, kind in self.benched.items()},
            struck=naming.struck,
        )

    def state(self, bot: str, games: int, family: str | None = None) -> State:
        family = family or self.families.get(bot, bot)
        if family in self.struck:
            return State("disqualified", self.struck[family], "bad")
        if family in self.disabled:
            return State("disabled", "The host has taken it off the ladder.", "bad")
        if bot in self.benched:
            reason = f"It kept faulting ({self.benched[bot]}), and sits out for five minutes."
            return State("benched", reason, "bad")
        if bot in self.unpaid:
            return State("resting", "Its budget is spent, or its server has failed.")
        if bot not in self.playing:
            if bot.endswith(" (remote)") and family != bot:
                return State("offline", "It plays only while it is connected.")
            if family == bot:
                return State("retired", "The host has taken it out of the contest's file.")
            own = self.chosen.get(family, bot)
            if bot in self.families and own != bot:
                return State("retired", f"{own} plays in its place.")
            return State("waiting", "It is joining the ladder.")
        if self.resting:
            return State("resting", "The ladder rests while the final is played.")
        if self.short:
            return State("waiting", f"A table needs {self.short} more.")
        if not games:
            return State("waiting", "It is on the ladder, and its first games are to come.")
        return State("playing", "It is on the ladder.", "good")

    def state_of(self, submission: Submission, name: str, games: int) -> State:
        if submission.status == "unchecked":
            return State("retired", "It is from an earlier season. Choose it to have it checked.")
        if submission.status == "queued":
            return State("building", "It is waiting to be built and checked.")
        if submission.status == "failed":
            return State("failed", "It failed its build or its check.", "bad")
        return self.state(name, games, submission.entrant)
