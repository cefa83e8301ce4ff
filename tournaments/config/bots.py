"""Reads a bot's entry in a tournament file, a bot folder's `bot.toml`, and a zip of a folder."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

from referee.cache import cache_folder
from referee.game import Game
from referee.games import DEFAULT
from referee.games.registry import is_file_name
from referee.options import Value
from tournaments.bots import windows_files
from tournaments.bots.archive import is_archive, unpacked, zip_of
from tournaments.bots.detection import python_command
from tournaments.bots.notebooks import is_notebook
from tournaments.bots.program import ProgramBot
from tournaments.bots.revisions import at_revision, split_revision
from tournaments.bots.source import MAX_BYTES
from tournaments.bots.toolchains import can_start, missing_program
from tournaments.bots.transports import LINE_PLAYERS, acpc
from tournaments.bots.windows_files import MANIFEST, find_manifest
from tournaments.config import keys
from tournaments.config.models import read_model
from tournaments.config.params import as_argument, read_params, split_argument, with_params
from tournaments.config.reading import read_bytes
from tournaments.config.rules import game_given
from tournaments.config.section import Section
from tournaments.house import HOUSE_BOTS
from tournaments.house.bot import HouseBot, house
from tournaments.model import text
from tournaments.model.bots import Bot
from tournaments.model.errors import InputError, Problems
from tournaments.model.setup import Setup

MAX_NAME = 100
PROTOCOLS = ("grpc", *LINE_PLAYERS)
STRANGERS_MODEL = (
    "a bot that is not trusted cannot seat a language model, since it would choose the address "
    "that this machine calls and the key that is sent there. A host can give `model` in the "
    "tournament file"
)

_KEYS = {
    "house": ("house", "samples"),
    "command": ("command", "protocol", "folder", "files"),
    "path": ("path",),
    "model": tuple(keys.MODEL),
}
_SCRIPTS = (".py", ".js", ".mjs", ".sh", ".rb", ".pl", ".jar", ".lua", ".php")


def name_problem(name: str) -> str | None:
    if not text.as_seen(name) or len(name) > MAX_NAME:
        return f"a name must have 1 to {MAX_NAME} characters, and some must be visible"
    return None if text.is_plain(name) else "a name cannot hold control characters"


def check_bots(bots: Iterable[Bot], setup: Setup) -> None:
    """Refuse any bot that cannot play the game."""
    with Problems() as problems:
        for objection in filter(None, (bot.objection(setup) for bot in bots)):
            problems.add(InputError(objection))


def read_entry(name: str, entry: Section) -> Bot:
    """Read one `[bots.NAME]` section."""
    if problem := name_problem(name):
        raise entry.error("", problem)
    entry.allow(keys.BOT_ENTRY | keys.MODEL, keys.TOURNAMENT)
    kinds = [kind for kind in _KEYS if kind in entry]
    if len(kinds) != 1:
        raise entry.error("", "give exactly one of `house`, `command`, `path` and `model`")
    with Problems() as problems:
        for kind, own_keys in _KEYS.items():
            for key in own_keys:
                if key in entry and kind != kinds[0]:
                    problems.add(
                        entry.error(key, f"this goes with `{kind}`, not with `{kinds[0]}`")
                    )
        readers = {"house": _house, "path": _packaged, "command": _command, "model": read_model}
        bot = readers[kinds[0]](name, entry)
        given = read_params(entry.section("params"))[0]
        try:
            return _given(bot, given)
        except InputError as error:
            raise entry.error("params", str(error)) from None


def _given(bot: Bot, params: Mapping[str, Value], typed: bool = False) -> Bot:
    if isinstance(bot, ProgramBot):
        return with_params(bot, params, typed)
    if not params:
        return bot
    if not isinstance(bot, HouseBot):
        raise InputError("a language model has no parameters")
    samples = str(params.get("samples"))
    if (bot.arguments[0], list(params)) != ("searcher", ["samples"]) or not samples.isdecimal():
        raise InputError("a house bot's one parameter is `samples` of `searcher`, a whole number")
    return house(bot.name, "searcher", min(int(samples[:9]), 100_000))


def _house(name: str, entry: Section) -> Bot:
    which = entry.choice("house", HOUSE_BOTS)
    if "samples" in entry and which != "searcher":
        raise entry.error("samples", "only the house bot `searcher` takes samples")
    return house(name, which, entry.whole("samples", 0, 0, 100_000))


def _packaged(name: str, entry: Section) -> Bot:
    path, revision = split_revision(entry.file("path"))
    if revision:
        try:
            bot = _read_revision(path, revision)
        except InputError as error:
            raise entry.error("path", str(error)) from None
    elif path.is_file():
        bot = read_zip(entry.file("path"))
    elif find_manifest(folder := _folder(entry, "path", "folder or zip file")):
        bot = _read_own_folder(folder)
    else:
        raise entry.error("path", f"{folder} {_no_manifest(folder)}")
    return _entered_as(bot, name, f"path {Path(entry.text('path') or '')}")


def _entered_as(bot: Bot, name: str, path: str) -> Bot:
    """A program is known by where it is. A model is known by its settings, wherever those are."""
    return replace(bot, name=name, entry=path if bot.runs_own_code else bot.entry)


def _command(name: str, entry: Section) -> Bot:
    with Problems() as problems:
        protocol = problems.read(entry.choice, "protocol", PROTOCOLS, "grpc") or ""
        files = tuple(each.replace("\\", "/") for each in problems.read(entry.texts, "files") or ())
        for pattern in files:
            if re.search(r"^/|^\w:|(^|/)\.\.(/|$)|^[./]*$|[^/]\*\*|\*\*[^/]", pattern):
                problem = f"{pattern!r:.80} must be a path or a pattern inside the bot's folder"
                problems.add(entry.error("files", problem))
        folder = _folder(entry, "folder", "folder") if "folder" in entry else entry.path.parent
        command = windows_files.with_slashes(entry.command("command"), folder)
        _check_command(entry, command, folder)
    where = f" in {entry.text('folder')}" if "folder" in entry else ""
    bot = _in_a_shared_folder(name, command, folder, protocol)
    return replace(bot, entry=f"{shlex.join(command)}{where}", files=files)


def _in_a_shared_folder(
    name: str, command: tuple[str, ...], folder: Path, protocol: str
) -> ProgramBot:
    return ProgramBot(
        name,
        command=command,
        folder=folder.resolve(),
        protocol=protocol,
        shares_its_folder=True,
        crash_hint=windows_files.crash_hint(folder, [command], own_folder=False),
    )


def _read_own_folder(folder: Path) -> Bot:
    """Read a folder that the user has named. Only such a one may seat a model."""
    manifest = Section.read(find_manifest(folder) or folder / MANIFEST)
    if "model" not in manifest:
        return read_folder(folder)
    manifest.allow(keys.MANIFEST | keys.MODEL)
    if "command" in manifest or "build" in manifest:
        raise manifest.error("model", "a model has no `command` or `build`")
    with Problems() as problems:
        name, usual = _common_keys(manifest, folder.resolve().name, problems)
        return replace(read_model(name, manifest), **usual)


def _common_keys(manifest: Section, default: str, problems: Problems) -> tuple[str, dict[str, Any]]:
    """Return a bot's name, and the table that it is tried at."""
    name = problems.read(manifest.text, "name") or default
    if problem := name_problem(name):
        problems.add(manifest.error("name", problem))
    seats = problems.read(manifest.whole, "seats", 0, 1, 100) if "seats" in manifest else None
    game, rules = problems.read(manifest.text, "game") or "", problems.read(_rules, manifest) or ()
    game = str(manifest.path.parent / game) if is_file_name(game) else game
    return name, {"game": game, "seats": seats, "rules": rules}


def read_folder(folder: Path, uploaded: bool = False, default_name: str = "") -> ProgramBot:
    """Read a folder that has a `bot.toml`. An upload's errors tell nothing of the host's files."""
    manifest = Section.read(find_manifest(folder) or folder / MANIFEST)
    if "model" in manifest:
        raise manifest.error("model", STRANGERS_MODEL)
    manifest.allow(keys.MANIFEST)
    with Problems() as problems:
        name, usual = _common_keys(manifest, default_name or folder.resolve().name, problems)
        display = problems.read(manifest.text, "display_name") or ""
        if display and (problem := name_problem(display)):
            problems.add(manifest.error("display_name", problem))
        protocol = problems.read(manifest.choice, "protocol", PROTOCOLS, "grpc") or ""
        params, spans = problems.read(lambda: read_params(manifest.section("params"))) or ({}, ())
        if "command" not in manifest:
            example = 'such as command = ["python3", "bot.py"]'
            raise manifest.error("", f"`command` is missing, {example}")
        command, build = (
            windows_files.with_slashes(words, folder)
            for words in (manifest.command("command"), _build(manifest))
        )
        for key, words in (("command", command), ("build", build)) if uploaded else ():
            if words and (".." in words[0] or re.match("/(?!usr/|bin/)", words[0])):
                problem = "the program must be a system one, or in the bot's folder"
                problems.add(manifest.error(key, problem))
        if not (uploaded or build):
            _check_command(manifest, command, folder)
    usual["game"] = usual["game"] or acpc.GAME * (protocol == "acpc")
    return ProgramBot(
        name,
        f"path {folder}",
        command=command,
        folder=folder.resolve(),
        protocol=protocol,
        build=build,
        params=tuple(params.items()),
        spans=spans,
        display=display,
        crash_hint=windows_files.crash_hint(folder, [command, build], own_folder=True),
        **usual,
    )


def _rules(manifest: Section) -> tuple[tuple[str, Value], ...]:
    """They are checked against the game only when they are used, which a contest never does."""
    section = manifest.section("rules")
    for name, value in section.raw.items():
        if not isinstance(value, bool | int | float | str):
            raise section.error(name, "this must be a number, text in quotes, true or false")
    return tuple(section.raw.items())


def read_zip(path: Path) -> ProgramBot:
    data = read_bytes(path, MAX_BYTES)
    try:
        bot = read_archive(data, path.stem, shown_as=str(path))
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from None
    return replace(bot, entry=f"path {path}")


def read_archive(data: bytes, name: str, shown_as: str, uploaded: bool = False) -> ProgramBot:
    """It is unpacked into the cache, once for each content."""
    source = hashlib.sha256(data).hexdigest()
    folder = unpacked(data, source, submitted=True)
    try:
        return replace(read_folder(folder, uploaded, name), source=source, is_archive=True)
    except InputError as error:
        raise InputError(str(error).replace(str(folder), shown_as)) from None


def read_argument(argument: str, sandbox: bool | None = None, in_place: bool = True) -> Bot:
    """Read a bot that is named on the command line, with any parameters, as in `mybot:depth=3`.

    Unless `sandbox` says otherwise, an archive is taken for a stranger's bot, and is confined.
    The user's own files run `in_place`, unless they are confined.
    """
    named, params = split_argument(argument)
    bot = _given(_read_named(named), params, typed=True)
    if bot.is_paid and sandbox:
        raise InputError(f"{argument}: {STRANGERS_MODEL}")
    if isinstance(bot, ProgramBot):
        confined = bot.is_archive if sandbox is None else sandbox
        is_a_copy = confined or bot.folder.is_relative_to(cache_folder().resolve())
        bot = replace(bot, confined=confined, runs_in_place=in_place and not is_a_copy)
    return replace(bot, name=f"{bot.name}:{as_argument(params)}"[:MAX_NAME]) if params else bot


def game_of(bot: Bot) -> Game:
    """Return the game that a bot on the command line is for, running its file if need be."""
    if isinstance(bot, ProgramBot) and bot.confined and is_file_name(bot.game):
        raise InputError(
            f"{bot.name} is for a game in a Python file, which would run outside the sandbox. If "
            f"you have read that file and trust it, add --game {shlex.quote(bot.game)}"
        )
    return game_given(bot.game or DEFAULT)


def _read_named(argument: str) -> Bot:
    """Read a folder, a zip file, a Python file or a house bot."""
    path, revision = split_revision(Path(argument))
    if revision:
        return _read_revision(path, revision)
    if find_manifest(path):
        return _read_own_folder(path)
    if argument.lower() in HOUSE_BOTS:
        return house(argument.lower(), argument.lower())
    if windows_files.is_manifest(path.name) and path.is_file():
        return _read_own_folder(path.parent)
    if is_archive(path.name) and path.is_file():
        return read_zip(path)
    if is_notebook(path.name) and path.is_file():  # Like a Python file, it is the user's own.
        archive = zip_of([("bot.ipynb", read_bytes(path, MAX_BYTES), False)])
        bot = read_archive(archive, path.stem, str(path))
        return replace(bot, entry=f"path {path}", is_archive=False)
    if path.suffix == ".py" and path.is_file():
        command, protocol = python_command(path)
        bot = _in_a_shared_folder(path.stem, command, path.resolve().parent, protocol)
        return replace(bot, entry=f"python3 {path}")
    problem = _no_manifest(path) if path.is_dir() else "is not a bot."
    if not path.exists():
        problem += nearest_file(path)
    raise InputError(
        f"{argument} {problem} Give a folder with a {MANIFEST}, a zip file of one, a .py file, "
        f"a notebook or a house bot: {', '.join(HOUSE_BOTS)}."
    )


def _read_revision(path: Path, revision: str) -> Bot:
    copy = at_revision(path, revision)
    try:
        bot = _read_named(str(copy))
    except InputError as error:
        raise InputError(str(error).replace(str(copy), f"{path}@{revision}")) from None
    return _entered_as(bot, f"{bot.name}@{revision}"[:MAX_NAME], f"path {path}@{revision}")


def _no_manifest(folder: Path) -> str:
    """Unpacking a zip file often gives a folder within a folder."""
    inner = [each for each in islice(folder.glob("*/"), 100) if find_manifest(each)]
    advice = f"Did you mean {inner[0]}?" if len(inner) == 1 else "`croupier new` writes one."
    return f"has no {MANIFEST}. {advice}"


def _build(manifest: Section) -> tuple[str, ...]:
    value = manifest.value("build")
    if not value:
        return ()
    words = manifest.command("build")
    if isinstance(value, str) and {"&&", "||", ";", "|", ">"} & set(words):
        return ("sh", "-c", value)
    return words


def _folder(entry: Section, key: str, wanted: str) -> Path:
    folder = entry.file(key)
    if folder.is_file():
        raise entry.error(key, f"{folder} is a file. A zip file goes under `path`.")
    if not folder.is_dir():
        advice = nearest_file(folder) or " A path starts from the folder of this file."
        raise entry.error(key, f"there is no {wanted} {folder}.{advice}")
    return folder


def nearest_file(missing: Path) -> str:
    try:
        names = [path.name for path in missing.parent.iterdir()]
    except OSError:
        return ""
    found = get_close_matches(missing.name, names, n=1)
    return f" Did you mean {found[0]!r}?" if found else ""


def _check_command(section: Section, command: tuple[str, ...], folder: Path) -> None:
    if not can_start(command, folder):
        raise section.error("command", missing_program(command[0], folder))
    script = command[1] if len(command) > 1 else ""
    named = script.endswith(_SCRIPTS) and not script.startswith("-") and len(script) < 200
    if named and not (folder / script).exists():
        problem = f"there is no file {folder / script}.{nearest_file(folder / script)}"
        raise section.error("command", problem)
