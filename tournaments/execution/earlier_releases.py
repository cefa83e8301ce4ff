"""Reads today's file as the release that began its tournament would have read it.

Nothing else that compares a file with a store has to know how the two used to look.
"""

import glob
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.cache import cache_folder
from tournaments.bots.command_files import named_paths
from tournaments.bots.detection import is_source, start_of
from tournaments.bots.preparing import homes_of, take_snapshots
from tournaments.bots.source import content_of, hash_of, is_built, is_clutter, walk
from tournaments.model.bots import Bot, Program
from tournaments.model.setup import RankingBasis, Setup
from tournaments.store.database import FILE_NAME

_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_IMPORT = re.compile(r"(?m)^.*\b(?:import|require|include|source)\w*\b.*$")
_PACKAGE_FILES = {"__init__", "__main__", "index"}


def as_begun(setup: Setup, stored: Setup) -> Setup:
    """Leave out the options, the scores and the ways of dealing that have been added since."""
    defaults = setup.load_game().rules()
    rules = {k: v for k, v in setup.rules.items() if k in stored.rules or v != defaults[k]}
    kept = replace(setup, rules=rules).with_format(
        common_deals=stored.format.common_deals, seeding=stored.format.seeding
    )
    kept = replace(
        kept, ranking=replace(kept.ranking, draws=kept.ranking.luck and stored.ranking.draws)
    )
    has_gained_scores = setup.ranking.unit and not stored.ranking.unit
    return replace(kept, ranking=RankingBasis()) if has_gained_scores else kept


def with_earlier_hashes(
    bots: Sequence[Bot], setup: Setup, private: Sequence[Path], stored: Mapping[str, str]
) -> tuple[Bot, ...]:
    """Take the bots' snapshots. One that is unchanged since before snapshots keeps its hash.

    It also keeps the files that were then taken to be its own. `stored` has the hashes, by name.
    """
    taken, homes = list(take_snapshots(bots, setup, private)), [*map(homes_of, bots)]
    secret = {path.resolve() for path in (*private, cache_folder())}
    for index, bot in enumerate(bots):
        is_known = stored.get(bot.name, "") in ("", taken[index].program_hash)
        if isinstance(bot, Program) and not (is_known or bot.is_archive):
            own = {folder for home in homes[index] for folder in (home, *home.parents)}
            hidden = secret.union(*homes if bot.needs_sandbox(setup) else ()) - own
            for source, files in earlier_hashes(bot, hidden):
                if source == stored[bot.name]:
                    inside = (path for path in files if path.is_relative_to(bot.folder))
                    names = (glob.escape(os.path.relpath(path, bot.folder)) for path in inside)
                    whole = replace(bot, files=(*bot.files, *names), earlier_hash=source)
                    taken[index] = take_snapshots([whole], setup, private, beside=bots)[0]
    return tuple(taken)


def earlier_hashes(bot: Program, hidden: Container[Path]) -> Iterator[tuple[str, list[Path]]]:
    """Yield each hash that a release without snapshots may have given a bot, with its files.

    The first releases hid nothing in a folder, and took only the files that a command names.
    """
    if not bot.shares_its_folder:
        for left_out in (hidden, ()):
            yield _hashed(bot, sorted(_in_its_folder(bot, left_out)))
        return
    yield _hashed(bot, files := _mentioned_files(bot, hidden))
    named = [bot.folder / word for word in bot.command if not word.startswith("/")]
    yield _hashed(bot, filter(os.path.isfile, named))[0], files


def _in_its_folder(bot: Program, hidden: Container[Path]) -> Iterator[Path]:
    def is_left_out(path: Path) -> bool:
        is_a_run = bool(hidden) and os.path.exists(path / FILE_NAME)
        return is_clutter(path) or is_built(bot, path) or path in hidden or is_a_run

    return walk(bot.folder, is_left_out)


def _hashed(bot: Program, files: Iterable[Path]) -> tuple[str, list[Path]]:
    contents = []
    for path in (files := list(files)):
        can_be_run, content = content_of(path, path.is_symlink())
        content += content_of(path)[1] if path.is_symlink() and bot.shares_its_folder else b""
        name = os.path.relpath(path, bot.folder) if path.is_relative_to(bot.folder) else path.name
        contents.append((Path(name), (can_be_run, content)))
    return hash_of(bot.build, contents), files


def _mentioned_files(bot: Program, hidden: Container[Path]) -> list[Path]:
    """Return the files that a command names, and those whose names appear in their text."""
    used = [p for p in dict.fromkeys(named_paths(bot).values()) if p.is_file() and p not in hidden]
    names, modules = set[str](), set[str]()
    folders, read = {bot.folder, *(path.parent for path in used)}, 0
    while read < len(used):
        for text in (start_of(path) for path in used[read:] if is_source(path.name)):
            names.update(_NAME.findall(text))
            modules.update(re.findall(r"[\w-]+", " ".join(_IMPORT.findall(text))))
        read, known = len(used), set(used)
        used += sorted({p for top in folders for p in _found(top, names, modules, hidden)} - known)
    return used


def _found(
    top: Path, names: set[str], modules: set[str], hidden: Container[Path]
) -> Iterator[Path]:
    with suppress(PermissionError):
        for path in top.iterdir():
            if path in hidden or path.name[0] == "." or path.suffix == ".log":
                continue
            is_named = bool(words := _NAME.findall(path.name)) and names.issuperset(words)
            if path.is_dir() and not path.is_symlink():
                if is_named or path.name in modules:
                    yield from _found(path, names, modules | _PACKAGE_FILES, hidden)
            elif path.is_file() and (is_named or (is_source(path.name) and path.stem in modules)):
                yield path
