"""Sorts a folder of downloads by sender, as Canvas and Moodle name them or as people do."""

import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tournaments.bots.archive import ARCHIVE, is_archive, is_clutter, zip_of
from tournaments.bots.detection import is_paperwork, is_source
from tournaments.bots.notebooks import is_notebook
from tournaments.bots.source import MAX_BYTES
from tournaments.bots.windows_files import is_manifest
from tournaments.config.roster import Roster
from tournaments.model import text
from tournaments.model.errors import InputError, Problems
from tournaments.model.setup import MAX_BOTS

_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_(?:file|onlinetext)_?(.*)", re.DOTALL)
_UPLOAD = r"_(?P<upload>\d+)_(?P<file>(?s:.+))"
_CANVAS = re.compile(r"(?P<name>(?s:.+?))_(?P<late>(?i:late)_)?(?P<id>\d+)" + _UPLOAD)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>(?i:late)_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)" + _UPLOAD
)
_AGAIN = re.compile(r" ?\((\d{1,9})\)$")
_CANVAS_AGAIN = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)?$)")
"""What Canvas adds to a name that a student has used before: a count, and later a UUID."""
_LEFT_BY_WINDOWS = ("thumbs.db", "desktop.ini")
_MOST_ENTRIES = 50 * MAX_BOTS
_MOST_COPIES = 20
"""A higher number in brackets is likelier to be an ID than a browser's count of copies."""


class Sender(NamedTuple):
    """Who a download says that it is from."""

    name: str
    number: str
    is_from_canvas: bool = False

    @property
    def is_anonymous(self) -> bool:
        """Whether the download hides who it is from.

        Canvas then makes the number up, so it is nobody's ID.
        """
        return self.is_from_canvas and self.name == "anon"


@dataclass(frozen=True)
class Item:
    """One thing that a student handed in."""

    path: Path
    name: str
    """The file's name as the student gave it."""
    number: int = 0
    """A later one has a higher number, if the download says."""
    late: bool = False

    @property
    def age(self) -> tuple[int, int, list[str]]:
        """A key that sorts a student's files from the oldest to the newest.

        Files that were unpacked together differ in time by chance, so minutes are compared.
        """
        natural = [part.zfill(20) for part in re.findall(r"\d+", self.name)]
        return self.number, int(self.path.lstat().st_mtime // 60), natural

    @property
    def is_program(self) -> bool:
        name = self.name
        return is_archive(name) or is_source(name) or is_notebook(name) or self.path.is_dir()


class Submission(NamedTuple):
    """What counts, of all that a student handed in."""

    main: Item
    items: Sequence[Item]
    archive: bytes


def _entries(folder: Path) -> list[Path]:
    found = (
        p for p in folder.iterdir() if not (p.name[0] == "." or is_clutter(PurePosixPath(p.name)))
    )
    return sorted(found)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _named(path: Path, roster: Roster) -> tuple[Sender, list[Item]]:
    """Return who an entry of the folder is from, and what it holds."""
    name = unicodedata.normalize("NFC", path.name.encode(errors="replace").decode())
    if moodle := _MOODLE.fullmatch(name):
        inside = [Item(each, each.name) for each in _entries(path)] if _is_folder(path) else []
        return Sender(moodle[1], moodle[2]), inside or [Item(path, moodle[3])]
    if canvas := _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name):
        own = _CANVAS_AGAIN.sub("", canvas["file"])
        item = Item(path, own, int(canvas["upload"][:18]), bool(canvas["late"]))
        return Sender(canvas["name"], canvas["id"], is_from_canvas=True), [item]
    stem = name if path.is_dir() else ARCHIVE.sub("", name) if is_archive(name) else Path(name).stem
    again, plain = _AGAIN.search(stem), _AGAIN.sub("", stem) or stem
    if again and roster.has_id(plain, again[1]):
        return Sender(plain, again[1]), [Item(path, name)]
    return Sender(plain, ""), [Item(path, name, int(again[1]) if again else 0)]


def by_sender(folder: Path, roster: Roster, hosts: Collection[Path]) -> dict[Sender, list[Item]]:
    """Sort everything in the folder but the host's own files.

    It stops wherever the files of one sender could as well be several people's.
    """
    found = defaultdict[Sender, list[Item]](list)
    entries = [path for path in _entries(folder) if path.absolute() not in hosts]
    entries = [path for path in entries if path.name.lower() not in _LEFT_BY_WINDOWS]
    while len(entries) == 1 and _is_folder(entries[0]) and not _MOODLE.fullmatch(entries[0].name):
        inner = _entries(entries[0])
        if not any(_is_from_a_course_site(path) for path in inner):
            break
        entries = inner  # The download was unpacked into a folder of its own.
    if len(entries) > _MOST_ENTRIES:
        raise InputError(f"{folder} holds more than {_MOST_ENTRIES:,} things, which is the limit")
    for sender, items in (_named(path, roster) for path in entries):
        found[sender] += items
    canvas_senders = sum(sender.is_from_canvas for sender in found)
    with Problems() as problems:
        for sender, items in found.items():
            is_alone = canvas_senders == 1 and not roster.has_id(sender.name, sender.number)
            if _could_be_several(sender, items, is_alone):
                why = f"they could all be from {sender.name!r}, or be from different students"
                problems.add(refuse_to_guess(items, why))
    return found


def _could_be_several(sender: Sender, items: Sequence[Item], is_alone: bool) -> bool:
    """`is_alone` if nothing else shows that the folder came from Canvas."""
    items = [item for item in items if item.is_program or sender.is_from_canvas]
    numbers = [item.number for item in items]
    if len(items) <= 1 or (sender.number and not sender.is_from_canvas):
        return False
    if len(set(numbers)) < len(numbers):  # Canvas numbers every file, and a browser every copy.
        return True
    if sender.is_from_canvas:
        return is_alone and not sender.is_anonymous and len({item.name for item in items}) > 1
    return min(numbers) > 0 or max(numbers) > _MOST_COPIES


def refuse_to_guess(items: Sequence[Item], why: str) -> InputError:
    names = ", ".join(text.harmless(item.path.name) for item in items[:20])
    return InputError(
        f"{names}: {why}. Rename each after its student, or take out those that do not count."
    )


def _is_from_a_course_site(path: Path) -> bool:
    return any(pattern.fullmatch(path.name) for pattern in (_MOODLE, _CANVAS, _CANVAS_ANONYMOUS))


def _files(path: Path, name: str) -> Iterator[tuple[str, bytes, bool]]:
    folders = [(path, name)]
    while folders:
        place, called = folders.pop()
        status = place.lstat()
        if stat.S_ISDIR(status.st_mode):
            inside = (p for p in sorted(place.iterdir()) if not (p / "pyvenv.cfg").exists())
            named = ((each, f"{called}/{each.name}") for each in inside)
            folders += [each for each in named if not is_clutter(PurePosixPath(each[1]))]
        elif status.st_size > MAX_BYTES:
            raise InputError(f"{called!r:.100} is over the limit of {text.size(MAX_BYTES)}")
        elif stat.S_ISREG(status.st_mode):
            yield called, place.read_bytes(), bool(status.st_mode & stat.S_IXUSR)
        else:
            raise InputError(f"{called!r:.100} is a link, which could lead outside")


def latest(handed_in: Sequence[Item]) -> Submission:
    """Return the latest submission.

    An archive stands alone. Loose files go together, each in its latest form.
    """
    items = [i for i in handed_in if not is_paperwork(i.name) or i.path.is_dir()]
    if not items:
        raise InputError("it holds no code, only documents")
    items.sort(key=lambda item: item.age)
    last = ([item for item in items if item.is_program] or items)[-1]
    loose = {item.name: item for item in items if not is_archive(item.name)}
    if not (last.is_program or any(map(is_manifest, loose))):
        raise InputError(f"{last.name!r:.100} is not a kind of file that can be played")
    if is_archive(last.name) and not any(map(is_manifest, loose)):
        return Submission(last, [last], next(_files(last.path, last.name))[1])
    if last.path.parent == items[0].path.parent and not _MOODLE.fullmatch(last.path.parent.name):
        if _is_folder(last.path):
            inner = [Item(each, each.name) for each in _entries(last.path)]
            code = [item for item in inner if not is_paperwork(item.name)]
            if code and all(is_archive(item.name) for item in code):
                return Submission(last, [last], latest(code).archive)
            return Submission(last, [last], zip_of(_files(last.path, "bot")))
        if not _is_from_a_course_site(last.path):
            loose = {f"bot{last.path.suffix}": last}  # As `copy.py`, it would hide a module.
    files = (file for name, item in loose.items() for file in _files(item.path, name))
    return Submission(last, list(loose.values()), zip_of(files))
