"""Whether submissions are open, and for whom."""

import time
from dataclasses import dataclass
from typing import Self

from tournaments.model.text import when
from tournaments.store.contest import ContestStore


@dataclass(frozen=True)
class Deadlines:
    """Where one entrant stands with the deadlines at one moment."""

    state: str
    """`early`, `open` or `closed`."""
    opens: float | None
    closes: float | None
    """None if the host has closed it by hand."""

    @classmethod
    def of(cls, store: ContestStore, entrant: str = "") -> Self:
        """Read the deadlines, for one entrant if one is given.

        An entrant's extension outlasts the close, whether by the clock or by hand.
        """
        person, now = store.people.get(entrant), time.time()
        opens, closes, shut = store.facts.opens, store.facts.closes, store.facts.closed
        if person and (until := person.extension) and (shut or until > (closes or until)):
            closes, shut = until, False
        if shut or (closes and now >= closes):
            return cls("closed", opens, None if shut else closes)
        return cls("early" if opens and now < opens else "open", opens, closes)

    @property
    def refusal(self) -> str:
        if self.state == "early" and self.opens:
            return f"Submissions open on {when(self.opens)}."
        return "" if self.state == "open" else "Submissions are closed."


def still_open_for(store: ContestStore) -> list[str]:
    """Return the names of those whose extensions have not run out."""
    now = time.time()
    return [p.name for p in store.people.all().values() if not p.team and (p.extension or 0) > now]
