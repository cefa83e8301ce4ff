"""Works out what each bot may see of the host's files, and the mounts that show only that."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tournaments.bots import loose_files
from tournaments.bots.sandbox import runtime
from tournaments.bots.sandbox.bubblewrap import BOT_FOLDER
from tournaments.model.bots import BotSpec
from tournaments.model.cache import cache_folder
from tournaments.model.errors import InputError, Problems
from tournaments.store.database import FILE_NAME

MAX_SHOWN = 2000
"""The most entries to show of a folder that is partly hidden. Each is a mount of its own."""
_STORES = [f"{'*/' * depth}{FILE_NAME}" for depth in range(4)]


def hide_secrets(
    bots: Sequence[BotSpec], private: Iterable[Path], sandbox: bool
) -> tuple[BotSpec, ...]:
    """Give each bot the paths around it that are not its own.

    They are the private ones, any tournament's store, and in the sandbox its rivals' files.
    """
    secret = {path.resolve() for path in (*private, cache_folder())}
    secret |= {path / FILE_NAME for path in secret}  # It may not have been made yet.
    roots = {bot.name: _roots(bot) for bot in bots}
    for root in {root for bot in bots if not bot.source for root in roots[bot.name]}:
        stores = (store for pattern in _STORES for store in root.glob(pattern))
        secret.update(store if store.parent == root else store.parent for store in stores)
    mains = {bot.name: _main_paths(bot) for bot in bots}
    every_main = {path for paths in mains.values() for path in paths}
    used = {b.name: _used(b, secret | (every_main - mains[b.name])) for b in bots}
    helpers = {path for paths in used.values() for path in paths} - every_main
    under: dict[Path, set[Path]] = defaultdict(set)
    for path in secret | every_main | helpers:
        for folder in path.parents:
            under[folder].add(path)

    def with_hidden(bot: BotSpec) -> BotSpec:
        around = {path for root in roots[bot.name] for path in under[root]}
        own = {folder for path in mains[bot.name] for folder in (path, *path.parents)}
        if not (sandbox or bot.confined):
            return replace(bot, hidden=frozenset((around & secret) - own))
        # A bot's own folder is all its own, but for a rival that stands in it.
        own |= used[bot.name] - every_main if bot.is_loose else helpers
        hidden = frozenset((around - own) | _named_pipes(bot))
        wanted = sorted(path.name for path in hidden & _used(bot, secret))
        caution = f"The sandbox hides {', '.join(wanted)} from it, since that is a rival's"
        return replace(bot, hidden=hidden, caution=bot.caution or (caution if wanted else ""))

    return tuple(map(with_hidden, bots))


def _used(bot: BotSpec, left_out: set[Path]) -> set[Path]:
    return set(loose_files.files_used(bot, left_out)) if bot.is_loose else set()


def _named_pipes(bot: BotSpec) -> set[Path]:
    """Return the named pipes in a folder.

    Two of a bot's processes could talk through one, even if the folder is read-only.
    """
    if not (bot.folder and bot.packaged) or bot.source or bot.build:
        return set()
    paths = (Path(folder, name) for folder, _, names in os.walk(bot.folder) for name in names)
    return {path for path in paths if stat.S_ISFIFO(path.lstat().st_mode)}


def _main_paths(bot: BotSpec) -> set[Path]:
    """Its folder, and for a loose bot the file that it starts from and the folder of that."""
    main = loose_files.main_file(bot) if bot.is_loose else None
    return {*filter(None, [bot.folder]), *([main, main.resolve(), main.parent] if main else [])}


def _roots(bot: BotSpec) -> list[Path]:
    return [bot.folder, *_outside(bot)] if bot.folder else []


def _outside(bot: BotSpec) -> list[Path]:
    """Return the further folders that a loose bot's command needs. The host wrote that command."""
    if not bot.is_loose:
        return []
    folders = [path.parent for path in _main_outside(bot).values()]
    if interpreter := loose_files.own_interpreter(bot):
        for path in (interpreter, interpreter.resolve()):
            folders.append(path.parent.parent if path.parent.name == "bin" else path.parent)
    return [folder for folder in dict.fromkeys(folders) if not runtime.is_shared(folder)]


def _main_outside(bot: BotSpec) -> dict[str, Path]:
    """Return the main file by its word, if that word would lead out of the bot's folder."""
    named = list(loose_files.named_files(bot).items())[:1]
    return {word: path for word, path in named if word[0] == "/" or ".." in Path(word).parts}


def has_own_environment(bot: BotSpec) -> bool:
    """Say whether a loose bot runs on an interpreter that is not one of those in every sandbox."""
    interpreter = loose_files.own_interpreter(bot)
    return interpreter is not None and not runtime.is_shared(interpreter)


def as_started(bot: BotSpec) -> BotSpec:
    """Return the bot, with the paths in its command as they are inside the sandbox."""
    if not bot.is_loose:
        return bot
    moved = _main_outside(bot)
    if interpreter := loose_files.own_interpreter(bot):
        moved[bot.command[0]] = interpreter
    return replace(bot, command=tuple(str(moved.get(word, word)) for word in bot.command))


def mounts(bot: BotSpec) -> list[str]:
    """Return bubblewrap's options that show a bot its folder, and any others that its command
    needs.
    """
    if not bot.folder:
        return ["--dir", BOT_FOLDER]
    places = [(bot.folder, Path(BOT_FOLDER)), *((each, each) for each in _outside(bot))]
    in_part = {folder for path in bot.hidden for folder in path.parents}
    if bot.is_loose:
        in_part.update(source for source, _ in places)
    shown = [each for source, target in places for each in _show(bot, source, target, in_part)]
    if len(shown) > MAX_SHOWN:
        raise InputError(
            f"bot {bot.name!r} runs in {bot.folder}, among more than {MAX_SHOWN:,} other things. "
            'Move it into a folder of its own, and name that in its entry: folder = "DIR".'
        )
    return [word for mount in shown for word in mount]


def _show(bot: BotSpec, source: Path, target: Path, in_part: set[Path]) -> Iterator[list[str]]:
    """Yield the options that show a folder without its secrets.

    A folder with secrets is rebuilt from its other entries, so no later file appears in it.
    """
    if source not in in_part:
        yield ["--ro-bind-try", str(source), str(target)]
        return
    yield ["--dir", str(target)]
    main = loose_files.main_file(bot) if bot.is_loose else None
    # An editor's backup of a secret file, such as `cup.toml~`, is secret too.
    secret_names = (
        ".",
        "__pycache__",
        FILE_NAME,
        *(path.name for path in bot.hidden if path.suffix),
    )
    for entry in os.scandir(source):
        path = Path(entry)
        needed = main is not None and main.is_relative_to(path)
        if not needed and (path in bot.hidden or entry.name.startswith(secret_names)):
            continue
        if entry.is_symlink() and not needed:
            yield ["--symlink", os.readlink(path), str(target / entry.name)]
        elif entry.is_file() or entry.is_dir():
            yield from _show(bot, path, target / entry.name, in_part)


def check_exposure(bots: Sequence[BotSpec], private: Iterable[Path]) -> None:
    """Refuse a layout that no mount can make safe, or in which a bot could not start."""
    shared = {path.resolve(): path for path in runtime.shared_paths()}
    paths = [*(path.resolve() for path in private), *filter(None, (bot.folder for bot in bots))]
    with Problems() as problems:
        for path in paths:
            for folder in filter(shared.__contains__, (path, *path.parents)):
                problem = f"is inside {shared[folder]}, which every sandbox can read"
                problems.add(InputError(f"{path} {problem}. Move it elsewhere."))
        for bot in bots:
            problems.read(mounts, bot)
            if (
                bot.packaged
                and bot.command[0][0] == "/"
                and not runtime.is_shared(Path(bot.command[0]))
            ):
                problem = f"bot {bot.name!r} runs {bot.command[0]}, which is outside its folder"
                remedy = "Enter it with `command` in place of `path`, or set `sandbox = false`."
                problems.add(InputError(f"{problem} and so not in the sandbox. {remedy}"))
