"""The one way that Croupier writes a file or a folder for a user.

Output is written as a draft and then renamed, so it appears whole or not at all. What is already
at its path is replaced only if the caller recognises it as its own kind of output, or is forced to.
"""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from tournaments.model.errors import Failure, InputError

MayReplace: TypeAlias = Callable[[Path], bool]
"""Says whether what is at a path may be replaced without `--force`."""

_DRAFT = ".croupier-draft-"


def never(_path: Path) -> bool:
    return False


def first_bytes(path: Path, count: int = 64 * 1024) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def check_file(path: Path, may_replace: MayReplace, force: bool) -> None:
    """Raise `InputError` if `writing_file` would refuse the path."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if path.is_file() and path.stat().st_size and not (force or may_replace(path)):
        raise InputError(
            f"{path} already exists, and has been left as it is. Choose another name, or replace "
            "it with --force."
        )


@contextmanager
def writing_file(
    path: Path, may_replace: MayReplace = never, force: bool = False, private: bool = False
) -> Iterator[Path]:
    """Yield an empty draft, which becomes `path` if the block ends without an error.

    Only its owner can read a private file.
    """
    check_file(path, may_replace, force)
    if path.exists() and not path.is_file():  # A pipe or a device can only be written as it is.
        yield path
        return
    target = path.resolve()
    draft = target.with_name(_draft_name())
    with _explained(path, draft):
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        try:
            if target.exists() and not private:
                shutil.copymode(target, draft)
            yield draft
            _flush(draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        _flush(target.parent)


@contextmanager
def writing_folder(
    path: Path,
    may_replace: MayReplace = never,
    force: bool = False,
    private: bool = False,
    outdated: Sequence[str] = (),
) -> Iterator[Path]:
    """Yield an empty draft folder, whose files move to `path` if the block ends without an error.

    Files that are already there stay, unless the draft has their names or they match one of the
    `outdated` patterns.
    """
    target = path.resolve()
    existed = target.exists()
    if existed and not target.is_dir():
        raise InputError(f"{path} is a file, and has been left as it is. Choose another name.")
    occupied = existed and any(not each.name.startswith(_DRAFT) for each in target.iterdir())
    if occupied and not (force or may_replace(target)):
        raise InputError(
            f"{path} already holds files, and has been left as it is. Choose a new folder, or "
            "write over them with --force."
        )
    # A folder that exists is kept, since it may be the working folder or a mount point.
    draft = (target if existed else target.parent) / _draft_name()
    with _explained(path, draft):
        draft.mkdir(0o700 if private else 0o777, parents=True)
        try:
            yield draft
            if existed:
                _merge(draft, target, outdated)
            else:
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def rename_unless_beaten(draft: Path, finished: Path) -> None:
    """Move a folder into a cache, unless another run has put the same one there first."""
    try:
        draft.rename(finished)
    except OSError:
        if not finished.is_dir():
            raise


def remove_drafts(folder: Path) -> None:
    """Remove the folders that killed writers have left. Nobody else may be writing here."""
    for draft in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(draft, ignore_errors=True)


def _merge(draft: Path, folder: Path, outdated: Sequence[str]) -> None:
    for pattern in outdated:
        for old in list(folder.glob(pattern)):
            if draft not in old.parents:
                old.unlink()
    for entry in sorted(draft.iterdir()):
        if entry.is_dir() and (folder / entry.name).is_dir():
            _merge(entry, folder / entry.name, ())
        else:
            entry.replace(folder / entry.name)


def _draft_name() -> str:
    return _DRAFT + secrets.token_hex(6)


def _flush(path: Path) -> None:
    is_windows = sys.platform == "win32"  # It flushes only a file, and only one open for writing.
    if is_windows and path.is_dir():
        return
    handle = os.open(path, os.O_RDWR if is_windows else os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


@contextmanager
def _explained(path: Path, draft: Path) -> Iterator[None]:
    """Turn an `OSError` into a message.

    An error names the path that the user gave, since the draft's name means nothing to them.
    """
    try:
        yield
    except OSError as error:
        named = [str(name) for name in (error.filename, error.filename2) if name]
        if named and not any(name.startswith(str(draft)) for name in named):
            raise
        mistaken = isinstance(error, FileNotFoundError | NotADirectoryError | PermissionError)
        message = f"{path} could not be written: {error.strerror or error}"
        raise (InputError if mistaken else Failure)(message) from None
