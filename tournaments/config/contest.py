"""Reads a contest's file: a tournament file, with an optional `[contest]` section."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.games.registry import is_file_name
from tournaments.bots.program import ProgramBot
from tournaments.bots.windows_files import find_manifest
from tournaments.config import keys
from tournaments.config.section import Section, fold, read_keys
from tournaments.config.times import moment_in
from tournaments.config.tournament import read_top
from tournaments.llm.bot import ModelBot
from tournaments.model.bots import Bot
from tournaments.model.errors import InputError, Problems
from tournaments.model.setup import MB, WITH_A_MODEL, ContestSettings
from tournaments.model.tournament import Tournament
from tournaments.store.contest import reading

MIN_CODE = 6
SAVED_BOTS = "saved-bots"
"""The folder of a backup that has the snapshots of the file's own bots."""


def _moment(section: Section, key: str) -> float | None:
    try:
        return moment_in(section.value(key)) if key in section else None
    except ValueError as error:
        raise section.error(key, str(error)) from None


def _join_code(section: Section) -> str:
    code = (section.text("join_code") or "").strip()
    if code and not MIN_CODE <= len(code) <= 60:
        raise section.error("join_code", f"this must have {MIN_CODE} to 60 characters")
    return code


def _backup_every(section: Section) -> float:
    if "backup_every" not in section:
        return ContestSettings.backup_every
    is_off = fold(str(section.value("backup_every"))) == "false"
    return 0 if is_off else section.seconds("backup_every")


def _saved_bots(folder: Path) -> dict[str, Bot]:
    """Return the bots that a backup holds, which stand in for those that its file names."""
    if not (folder / SAVED_BOTS).is_dir():
        return {}
    with reading(folder) as store:
        stored = {entry.name: entry for entry in store.entries()}
        bots = [ProgramBot.from_json(each) for each in store.facts.sources or ()]
    return {
        bot.name: replace(
            bot, folder=place, entry=stored[bot.name].entry, earlier_hash=stored[bot.name].source
        )
        for bot in bots
        if bot.source and (place := folder.resolve() / SAVED_BOTS / bot.source).is_dir()
    }


def files_named_by(path: Path) -> Iterator[Path]:
    """Yield the other files that are read with this one: a game's, and those of any models."""
    with suppress(InputError):  # The host may be in the middle of editing it.
        top = Section.read(path)
        if is_file_name(top.text("game") or "") and top.file("game").is_file():
            yield top.file("game")
        for entry in map(top.section("bots").section, top.section("bots").raw):
            if "path" in entry and (manifest := find_manifest(entry.file("path"))):
                entry = Section.read(manifest)
                yield from [manifest] if "model" in entry else []
            if "prompt" in entry and entry.file("prompt").is_file():
                yield entry.file("prompt")


def _changed(top: Section, changes: Mapping[str, Any]) -> Section:
    """Return the file with a season's changes applied.

    Another game leaves behind the keys that were for the file's own.
    """
    same_game = fold(str(top.value("game"))) == fold(changes["game"])
    dropped = ("game", "seats", "rules", *(() if same_game else ("games", "rank_by", "luck")))
    raw = {key: value for key, value in top.raw.items() if fold(key) not in dropped}
    raw |= {key: changes[key] for key in ("game", "seats", "rules") if changes[key]}
    return Section(top.path, "", (), raw)


def read_contest(
    path: Path, changes: Mapping[str, Any] | None = None
) -> tuple[Tournament, ContestSettings]:
    """`changes` are the game, seats, rules and title of a season that was started on the site."""
    top = Section.read(path)
    if changes:
        top = _changed(top, changes)
    with Problems() as problems:
        tournament = read_top(top, problems, growing=True, saved=_saved_bots(path.parent))
        for key in ("deals", "schedule", "challengers", "duplicate", "field", "pool"):
            if key in top:
                reason = "a contest has no use for this: its ladder makes its own schedule"
                problems.add(top.error(key, reason))
        section = top.section("contest")
        readers: dict[str, Callable[[str], object]] = {
            "title": lambda key: (section.text(key) or "")[:100],
            "upload": lambda key: min(section.size(key, ContestSettings.upload), 256 * MB),
            "submissions_per_hour": lambda k: section.whole(
                k, getattr(ContestSettings, k), 1, 10_000
            ),
            "settle_games": lambda key: section.whole(key, ContestSettings.settle_games, 0, 10**6),
            "games_per_minute": lambda key: section.whole(
                key, ContestSettings.games_per_minute, 0, 10**6
            ),
            "opens": lambda key: _moment(section, key),
            "closes": lambda key: _moment(section, key),
            "join_code": lambda key: _join_code(section),
            "final": lambda key: section.flag(key, False),
            "backup_every": lambda key: _backup_every(section),
            "backups_kept": lambda key: section.whole(key, ContestSettings.backups_kept, 1, 10_000),
            "reads_per_minute": lambda key: section.whole(
                key, ContestSettings.reads_per_minute, 60, 10**9
            ),
        }
        problems.read(section.allow, keys.CONTEST, keys.TOURNAMENT)
        given = read_keys(problems, readers)
        if (given.get("opens") or 0) >= (given.get("closes") or math.inf):
            problems.add(section.error("closes", "this must be after `opens`"))
    assert tournament
    given["title"] = (
        (changes or {}).get("title")
        or given["title"]
        or tournament.title
        or f"{tournament.setup.game.capitalize()} contest"
    )
    settings = ContestSettings(**given)
    setup = replace(tournament.setup, sandbox=True).with_format(schedule="ladder", stages=())
    bots, stages = tuple(map(_given_time, tournament.bots)), tournament.setup.format.stages
    return replace(tournament, setup=setup, bots=bots, final_stages=stages), settings


def _given_time(bot: Bot) -> Bot:
    """A contest's `move_time` is for its entrants, and is too short for a call to a server."""
    if not isinstance(bot, ModelBot):
        return bot
    return replace(bot, model=replace(bot.model, call_time=WITH_A_MODEL["move_time"]))
