"""Packs a bot's source as a zip file, and unpacks one that a stranger may have made."""

import io
import shutil
import stat
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError
from tournaments.processes.source import MAX_BYTES, MAX_FILES, source_files
from tournaments.processes.windows import MANIFEST, is_manifest, mended

_MAX_DEPTH = 32
_LONGEST_SCRIPT = 1024 * 1024
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def pack(bot: BotSpec) -> bytes:
    assert bot.folder
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for relative in source_files(bot):
            target = (bot.folder / relative).resolve()
            if not (target.is_relative_to(bot.folder) and target.is_file()):
                raise InputError(
                    f"{bot.folder / relative} is a link that leads outside the bot's folder, or "
                    "not to a file. Put a copy in its place."
                )
            archive.write(target, relative)
    return out.getvalue()


def unpack(data: bytes, destination: Path, submitted: bool = False) -> None:
    """Unpack into a new folder.

    If someone has `submitted` it, the folder that holds `bot.toml` is the root, and scripts lose
    their Windows line ends.
    """
    try:
        # Reading a directory costs far more memory than it takes in the file, so count first.
        if data.count(b"PK\x01\x02") > 4 * MAX_FILES:
            raise InputError(f"the zip file holds more than {MAX_FILES:,} files")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = _members(archive)
            root = _root(members) if submitted else PurePosixPath()
            destination.mkdir(parents=True)
            for path, member in members.items():
                if path.is_relative_to(root):
                    _extract(archive, member, destination / path.relative_to(root), submitted)
    except _BROKEN as error:
        raise InputError(f"this is not a zip file that can be read ({error})") from None
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise InputError("the zip file uses one name for both a file and a folder") from None


def _members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    members = {}
    for member in archive.infolist():
        name = _name(member)
        path, shown = PurePosixPath(name), repr(name[:100])
        if path.is_absolute() or ".." in path.parts or name[1:2] == ":":
            raise InputError(f"the path {shown} in the zip file leads outside the bot's folder")
        if name.endswith("/") or not path.parts or _is_clutter(path):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{shown} in the zip file is a link, which could lead outside")
        if member.flag_bits & 1 or member.compress_type not in (0, zipfile.ZIP_DEFLATED):
            raise InputError(f"{shown} is encrypted, or not compressed in the usual way (deflate)")
        longest = max(len(part.encode()) for part in path.parts)
        if len(path.parts) > _MAX_DEPTH or longest > 255 or len(name) > 500:
            raise InputError(f"the path {shown} in the zip file is too long")
        members[path] = member
    if len(members) > MAX_FILES:
        raise InputError(f"the zip file holds more than {MAX_FILES:,} files")
    # zipfile stops at each file's declared size, so the declared sizes can be trusted.
    if sum(member.file_size for member in members.values()) > MAX_BYTES:
        raise InputError(f"the zip file unpacks to more than {text.size(MAX_BYTES)}")
    return members


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and some Windows tools write backslashes."""
    name = member.filename
    if not member.flag_bits & 0x800:
        try:
            name = unicodedata.normalize("NFC", name.encode("cp437").decode())
        except UnicodeError:
            name = member.filename
    return name.replace("\\", "/")


def _is_clutter(path: PurePosixPath) -> bool:
    unwanted = {"__MACOSX", ".DS_Store", ".git", ".venv", "__pycache__"}
    in_npm_links = "node_modules/.bin/" in str(path)
    return bool(unwanted & set(path.parts)) or path.name.startswith("._") or in_npm_links


def _root(members: dict[PurePosixPath, zipfile.ZipInfo]) -> PurePosixPath:
    found = sorted((len(path.parts), path) for path in members if is_manifest(path.name))
    if not found:
        raise InputError(
            f"the zip file has no {MANIFEST}. Zip the folder that `croupier new` wrote."
        )
    for depth, path in found:
        if depth == found[0][0] and path.parent != found[0][1].parent:
            raise InputError(f"the zip file holds several bots: {found[0][1]} and {path}")
    return found[0][1].parent


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path, mend: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as source, target.open("w+b") as copy:
        if mend and member.file_size <= _LONGEST_SCRIPT:
            copy.write(mended(target.name, source.read()))
        else:
            shutil.copyfileobj(source, copy)
        copy.seek(0)
        # Windows keeps no mark for programs, so go by their first bytes too.
        program = member.external_attr >> 16 & stat.S_IXUSR or copy.read(2) in (b"#!", b"\x7fE")
    target.chmod(0o755 if program else 0o644)
