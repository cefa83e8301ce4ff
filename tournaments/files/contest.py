"""Reads a contest's file: a tournament file, with an optional `[contest]` section."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tournaments.files.section import Section, read_keys
from tournaments.files.tournament import KEYS, read_top
from tournaments.model.errors import Problems
from tournaments.model.setup import MB, Tournament


@dataclass(frozen=True)
class Settings:
    title: str
    upload: int = 20 * MB
    submissions_per_hour: int = 20
    settle_games: int = 400
    """A bot with fewer games than this is new, and the ladder plays flat out for it."""
    games_per_minute: int = 120
    """The pace when no bot is new, which bounds how fast the store grows."""


def read_contest(path: Path) -> tuple[Tournament, Settings]:
    top = Section.read(path)
    with Problems() as problems:
        tournament = read_top(top, problems, growing=True)
        for key in ("deals", "schedule", "challengers", "duplicate"):
            if key in top:
                reason = "a contest has no use for this: its ladder makes its own schedule"
                problems.add(top.error(key, reason))
        section = top.section("contest")
        readers: dict[str, Callable[[str], object]] = {
            "title": lambda key: (section.text(key) or "")[:100],
            "upload": lambda key: min(section.size(key, Settings.upload), 256 * MB),
            "submissions_per_hour": lambda k: section.whole(k, getattr(Settings, k), 1, 10_000),
            "settle_games": lambda key: section.whole(key, Settings.settle_games, 0, 10**6),
            "games_per_minute": lambda key: section.whole(key, Settings.games_per_minute, 0, 10**6),
        }
        problems.read(section.allow, readers, KEYS)
        given = read_keys(problems, readers)
    assert tournament
    given["title"] = given["title"] or f"{tournament.setup.game.capitalize()} contest"
    settings = Settings(**given)
    setup = replace(tournament.setup, schedule="ladder", sandbox=True)
    return replace(tournament, setup=setup), settings
