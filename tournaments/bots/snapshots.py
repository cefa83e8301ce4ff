"""A version of a bot is a copy of its files, named by their hash.

The cache keeps each file's content once, and a snapshot is a folder of hard links to those.
"""

import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.cache import cache_folder
from tournaments.bots.command_files import imported_by, is_interpreter, named_paths
from tournaments.bots.sandbox import runtime
from tournaments.bots.source import Filter, content_of, hash_of, is_built, is_clutter, walk
from tournaments.model import text
from tournaments.model.bots import P, Program
from tournaments.model.errors import InputError
from tournaments.store.database import FILE_NAME

MAX_BYTES = 32 * 1024**3
KEPT_SECONDS = 30 * 86_400
"""What has not been used for this long is taken out of the cache."""
_ELSEWHERE = "_elsewhere"
"""The folder of a snapshot for the files that a command names outside its own."""
_UNTOUCHED = 1_000_000_000
"""Every kept file has this time, so one that has been written to since can be told."""


def with_snapshot(bot: P, private: Sequence[Path], rivals: set[Path], is_trusted: bool) -> P:
    """Return the bot as it is now, whatever becomes of its files later.

    The `private` paths are never part of it. Nor are `rivals`, unless it asks for them.
    """

    def is_private(path: Path) -> bool:
        """An editor's backup, such as `cup.toml~`, and a file such as `.env` are private too."""
        beside = [each.name for each in private if each.parent == path.parent and each.suffix]
        is_backup = beside and (path.name[0] == "." or any(name in path.name for name in beside))
        is_run = path != bot.folder and os.path.exists(path / FILE_NAME)
        return bool(is_backup) or path in private or is_run or path.name.startswith(FILE_NAME)

    def is_followed(link: Path) -> bool:
        """A stranger's link is kept as a link, since it could lead to any file of the host's."""
        target = Path(os.path.realpath(link))
        is_outside = not (target.is_relative_to(bot.folder) or runtime.is_shared(target))
        return link.exists() and (bot.shares_its_folder or (is_trusted and is_outside))

    if bot.shares_its_folder:
        files, origins, command = _of_a_command(bot, is_private, rivals)
    else:
        used = Path(bot.command[0]).parts[:1]  # It may be started from a `.venv`.

        def is_left_out(path: Path) -> bool:
            is_unwanted = is_clutter(path) or is_built(bot, path) or is_private(path)
            return (is_unwanted and (path.name,) != used) or path in rivals

        found = walk(bot.folder, is_left_out, is_followed)
        files = {path.relative_to(bot.folder): path for path in found}
        origins, command = [bot.folder], bot.command
    links = {name for name, path in files.items() if path.is_symlink() and not is_followed(path)}
    if sum(path.stat().st_size for name, path in files.items() if name not in links) > MAX_BYTES:
        raise InputError(f"the files of {bot.name} are over the limit of {text.size(MAX_BYTES)}")
    contents = {
        name: content_of(path, name in links) if name in links or bot.runs_in_place else _kept(path)
        for name, path in sorted(files.items())
    }
    source = hash_of("command" if bot.shares_its_folder else bot.build, contents.items())
    if bot.runs_in_place:
        return replace(bot, source=source)
    os.utime(folder := cache_folder("snapshots", source))
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name not in links:
            _link(_place_of(content), folder / name)
        elif not (folder / name).is_symlink():
            (folder / name).symlink_to(os.fsdecode(content[1]))
    return replace(bot, folder=folder, command=command, source=source, origins=tuple(origins))


def _of_a_command(
    bot: Program, is_private: Filter, rivals: set[Path]
) -> tuple[dict[Path, Path], list[Path], tuple[str, ...]]:
    """Return its files by their places, the folders that they are from, and its new command."""
    named = {word: path for word, path in named_paths(bot).items() if path not in rivals}
    outside = [path.parent for path in named.values() if not path.is_relative_to(bot.folder)]
    origins = list(dict.fromkeys([bot.folder, *outside]))
    roots = list(dict.fromkeys([*(path.parent for path in [*named.values()][:1]), bot.folder]))

    def place_of(path: Path) -> Path | None:
        for number, origin in enumerate(origins):
            if path.is_relative_to(origin):
                name = path.relative_to(origin)
                if not any(map(is_private, [path, *path.parents][: len(name.parts)])):
                    return Path(_ELSEWHERE, str(number), name) if number else name
        return None

    def listed() -> Iterator[Path]:
        for pattern in bot.files:
            if not (paths := [path for root in roots for path in root.glob(pattern.rstrip("/"))]):
                raise InputError(f"`files` of {bot.name} has {pattern!r}, which matches no file")
            yield from paths

    files, seen, waiting = dict[Path, Path](), set[Path](), [*named.values(), *listed()]
    while waiting:
        if (path := waiting.pop()) in seen or (place := place_of(path)) is None:
            continue
        seen.add(path)
        if path.is_dir():
            inside = walk(
                path, lambda e: is_clutter(e) or is_private(e) or e in rivals, Path.exists
            )
            waiting += (each for each in inside if each.is_file())
        elif path.is_file():
            files[place] = path
            waiting += () if "node_modules" in place.parts else imported_by(path, roots)
    command = list(bot.command)
    for word, path in named.items():
        if (os.path.isabs(word) or ".." in Path(word).parts) and (place := place_of(path)):
            command = [each.replace(word, f"./{place.as_posix()}") for each in command]
    if "/" in command[0] and is_interpreter(bot.command[0]):
        command[0] = os.path.normpath(bot.folder / command[0])
    return files, origins, tuple(command)


def _place_of(content: tuple[int, bytes]) -> Path:
    return cache_folder() / "files" / f"{content[1].hex()}{'x' * bool(content[0])}"


def _kept(path: Path) -> tuple[int, bytes]:
    """Copy a file to the cache unless it is there, and return the content of the copy."""
    with suppress(FileNotFoundError):
        if _place_of(content := content_of(path)).stat().st_mtime == _UNTOUCHED:
            return content
    shutil.copyfile(path, draft := cache_folder("files") / f"draft-{secrets.token_hex(8)}")
    draft.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
    os.utime(draft, (_UNTOUCHED, _UNTOUCHED))
    draft.replace(_place_of(content := content_of(draft)))  # The original may just have changed.
    return content


def _link(kept: Path, place: Path) -> None:
    if not (place.exists() and place.samefile(kept)):
        draft = kept.with_name(f"draft-{secrets.token_hex(8)}")
        try:
            draft.hardlink_to(kept)
        except OSError:  # Not every disk has hard links.
            shutil.copy2(kept, draft)
        draft.replace(place)


def file_left_behind(bot: Program, mentioned: str) -> str:
    """Return the file or module that a failed command bot mentions, if it lay beside the bot."""
    parts = Path(mentioned.replace("\\", "/").strip(".") or "?").parts[-8:]
    paths = ("/".join(parts[start:]) for start in range(len(parts)))
    module = mentioned.replace(".", "/")
    for name in (*paths, f"{module}.py", f"{module}/__init__.py") if bot.shares_its_folder else ():
        is_plain = not any(part[0] in "./" for part in Path(name).parts) and len(name) < 200
        if is_plain and any(os.path.isfile(origin / name) for origin in bot.origins):
            is_there = (bot.folder / name).exists() or any(
                bot.folder.glob(f"{_ELSEWHERE}/*/{name}")
            )
            return "" if is_there else name
    return ""


def tidy_cache() -> None:
    """Remove the snapshots and builds that have long been idle, with their files."""
    old = time.time() - KEPT_SECONDS
    for kind in ("snapshots", "builds", "views"):
        for folder in cache_folder(kind).iterdir():
            with suppress(FileNotFoundError):
                if folder.stat().st_mtime < old:
                    shutil.rmtree(folder, ignore_errors=True)
    for file in cache_folder("files").iterdir():
        with suppress(FileNotFoundError):
            if (status := file.stat()).st_nlink == 1 and status.st_ctime < time.time() - 86_400:
                file.unlink()
