"""What a dispatcher is set up with."""

from dataclasses import dataclass

from referee.ruleset import Ruleset


@dataclass(frozen=True)
class TableSettings:
    """What holds at every table. A time of 0 is no clock."""

    ruleset: Ruleset
    games: int
    move_time: float
    start_time: float
    time_bank: float = 0
    one_at_a_time: bool = False
    """Whether no two processes of one bot may run at the same moment, as partners could signal."""
    retries: int = 0
    """How often a turn is asked again after an illegal answer."""
    mends: bool = False
    """Whether the most passive move is then played, in place of a forfeit."""
    notes: int = 64_000
    """The most characters of notes that are kept for one seat in one game."""


@dataclass(frozen=True)
class Capacity:
    """How much of its machine one referee uses."""

    jobs: int
    """Processes that may be starting or thinking at once. Guests do not count."""
    processes: int
    tables: int = 1024
    first_tables: int = 16
    """Tables open at the start. More open as games end, so the first results come quickly."""
    reserved: int = 0
    """Jobs that slow bots may not take, so that they cannot hold up the quick ones' games."""
    referees: int = 1
    """How many referees share each bot's concurrency."""
