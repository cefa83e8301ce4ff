"""Reads a folder of submissions, as Canvas and Moodle name them or as people do."""

import os
import re
import stat
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from tournaments.files.bots import MAX_NAME, read_archive
from tournaments.files.roster import Roster
from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError
from tournaments.model.people import Student
from tournaments.model.setup import MAX_BOTS
from tournaments.processes.archive import ARCHIVE, is_archive, is_clutter, zip_of
from tournaments.processes.detecting import is_paperwork, is_source
from tournaments.processes.source import MAX_BYTES
from tournaments.processes.windows import is_manifest

_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_(?:file|onlinetext)_?(.*)", re.DOTALL)
_CANVAS = re.compile(r"(.+?)_((?i:late)_)?(\d+)_(\d+)_(.+)", re.DOTALL)
_AGAIN = re.compile(r" ?\((\d{1,9})\)$")
_CANVAS_AGAIN = re.compile(r"-\d+(?=\.\w+$)")
_MOST_ENTRIES = 50 * MAX_BOTS


@dataclass(frozen=True)
class _Item:
    """One thing that a student handed in."""

    path: Path
    name: str
    """As they named it."""
    number: int = 0
    """A later one has a higher number, if the download says."""
    late: bool = False

    @property
    def age(self) -> tuple[int, int, list[str]]:
        """Files that were unpacked together differ in time by chance, so minutes are compared."""
        natural = [part.zfill(20) for part in re.findall(r"\d+", self.name)]
        return self.number, int(self.path.lstat().st_mtime // 60), natural


def _entries(folder: Path) -> list[Path]:
    found = (
        p for p in folder.iterdir() if not (p.name[0] == "." or is_clutter(PurePosixPath(p.name)))
    )
    return sorted(found)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _by_student(folder: Path) -> dict[tuple[str, str], list[_Item]]:
    """By name and by number, if the download gives one."""
    entries, found = _entries(folder), defaultdict[tuple[str, str], list[_Item]](list)
    while len(entries) == 1 and _is_folder(entries[0]) and not _MOODLE.fullmatch(entries[0].name):
        inner = _entries(entries[0])
        if not any(_MOODLE.fullmatch(p.name) or _CANVAS.fullmatch(p.name) for p in inner):
            break
        entries = inner  # The download was unpacked into a folder of its own.
    if len(entries) > _MOST_ENTRIES:
        raise InputError(f"{folder} holds more than {_MOST_ENTRIES:,} things, which is the limit")
    for path in entries:
        name = unicodedata.normalize("NFC", path.name.encode(errors="replace").decode())
        if moodle := _MOODLE.fullmatch(name):
            inside = [_Item(each, each.name) for each in _entries(path)] if _is_folder(path) else []
            found[moodle[1], moodle[2]] += inside or [_Item(path, moodle[3])]
        elif canvas := _CANVAS.fullmatch(name):
            own = _CANVAS_AGAIN.sub("", canvas[5])
            found[canvas[1], canvas[3]].append(
                _Item(path, own, int(canvas[4][:18]), bool(canvas[2]))
            )
        elif path.is_dir() or is_archive(name) or is_source(name):
            stem = (
                name
                if path.is_dir()
                else ARCHIVE.sub("", name)
                if is_archive(name)
                else Path(name).stem
            )
            again = _AGAIN.search(stem)
            item = _Item(path, name, int(again[1]) if again else 0)
            found[_AGAIN.sub("", stem) or stem, ""].append(item)
    return found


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


def _latest(items: Sequence[_Item]) -> tuple[_Item, bytes]:
    """An archive stands alone. Loose files go together, each in its latest form."""
    items = sorted(
        (i for i in items if not is_paperwork(i.name) or i.path.is_dir()), key=lambda i: i.age
    )
    if not items:
        raise InputError("it holds no code, only documents")
    programs = [i for i in items if is_archive(i.name) or is_source(i.name) or i.path.is_dir()]
    last = (programs or items)[-1]
    loose = {item.name: item for item in items if not is_archive(item.name)}
    if is_archive(last.name) and not any(map(is_manifest, loose)):
        return last, next(_files(last.path, last.name))[1]
    if last.path.parent == items[0].path.parent and not _MOODLE.fullmatch(last.path.parent.name):
        if _is_folder(last.path):
            inner = [_Item(each, each.name) for each in _entries(last.path)]
            code = [item for item in inner if not is_paperwork(item.name)]
            if code and all(is_archive(item.name) for item in code):
                return last, _latest(code)[1]
            return last, zip_of(_files(last.path, "bot"))
        if not (_CANVAS.fullmatch(last.path.name) or _MOODLE.fullmatch(last.path.name)):
            own = replace(
                last, name=f"bot{last.path.suffix}"
            )  # As `copy.py`, it would hide a module.
            loose = {own.name: own}
    return last, zip_of(file for item in loose.values() for file in _files(item.path, item.name))


def read_field(
    folder: Path, roster: Sequence[Student], taken: Collection[str]
) -> tuple[list[Student], list[BotSpec]]:
    """Everyone who handed something in or is on the roster, and the bots that could be read."""
    known, handed = Roster(roster), defaultdict[tuple[str, str], list[_Item]](list)
    people: dict[tuple[str, str], Student] = {}
    for (name, number), items in _by_student(folder).items():
        person = known.find(name, number)
        key = (person.name, "") if person else (text.as_seen(name), number)
        people[key] = person or Student(key[0], {"ID": number} if number and not roster else {})
        handed[key] += items
    if len(handed) + len(taken) > MAX_BOTS:
        raise InputError(f"{len(handed):,} submissions is over the limit of {MAX_BOTS:,} bots")
    students, bots = [], []
    for key, name in _names(people, taken).items():
        student = replace(people[key], name=name, file=text.harmless(handed[key][-1].path.name))
        try:
            item, archive = _latest(handed[key])
            file = text.harmless(os.path.relpath(item.path, folder))
            student = replace(student, file=file, late=item.late)
            bot = read_archive(archive, "bot", "the submission", uploaded=True)
            bots.append(replace(bot, name=name, entry="field"))
        except InputError as error:  # An `OSError` is this machine's fault, and stops the run.
            student = replace(student, problem=str(error).replace(f"{folder}/", ""))
        students.append(student)
    found = {person.name for person in people.values()}
    return [*students, *(person for person in roster if person.name not in found)], bots


def _names(people: Iterable[tuple[str, str]], taken: Collection[str]) -> dict[tuple[str, str], str]:
    """Namesakes get their numbers."""
    counts, used, names = Counter(name for name, _ in people), set(map(text.as_seen, taken)), {}
    for name, number in sorted(people):
        plain = text.harmless(name)[: MAX_NAME - 25] or "unnamed"
        plain += f" ({number[:15]})" * bool(number and (counts[name] > 1 or name == "Participant"))
        spare = (plain + f" ({n})" * (n > 1) for n in range(1, len(used) + 2))
        used.add(free := next(each for each in spare if each not in used))
        names[name, number] = free
    return names
