"""Takes uploads in, and turns a stored one into a bot that can be started."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import trio

from tournaments.bots.archive import as_zip, unpack
from tournaments.bots.build import build
from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.program import ProgramBot
from tournaments.config.bots import read_folder
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.house import HOUSE_BOTS
from tournaments.model.errors import InputError
from tournaments.model.setup import Limits
from tournaments.store.contest import ContestStore, reading
from tournaments.store.contest.people import Person
from tournaments.store.contest.submissions import Submission
from tournaments.store.writer import Writer

MAX_VERSIONS = 3_000
"""The most versions in a contest. Each that plays is a row and a column in the fit."""


class Refused(InputError):
    """Nothing is wrong with the upload itself, but it cannot be taken now."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def check_open(store: ContestStore, entrant: str, per_hour: int) -> None:
    own = store.submissions.all(entrant)
    if refusal := Deadlines.of(store, entrant).refusal:
        raise Refused(refusal, 403)
    if entrant in store.people.struck():
        raise Refused("You have been disqualified from this season.", 403)
    if len(store.names()) >= MAX_VERSIONS:
        raise Refused(f"This contest has reached its limit of {MAX_VERSIONS:,} versions.", 403)
    if sum(each.created > time.time() - 3600 for each in own) >= per_hour:
        raise Refused(f"The limit is {per_hour} submissions an hour. Try again later.", 429)
    if any(each.status == "queued" for each in own):
        raise Refused("Your last submission is still being built. Wait for its outcome.", 429)


async def accept(
    writer: Writer[ContestStore], person: Person, data: bytes, name: str, per_hour: int
) -> Submission:
    """Check an upload's shape, and store it for building. It is on disk when this returns."""

    def check_shape() -> bytes:
        with tempfile.TemporaryDirectory(prefix="upload-", dir=writer.store.path.parent) as scratch:
            source = Path(scratch, "source")
            try:
                unpack(archive := as_zip(data, name), source, submitted=True)
                read_folder(source, uploaded=True)
            except InputError as error:
                raise InputError(without_paths(str(error), source)) from None
        return archive

    def add(store: ContestStore) -> Submission:
        check_open(store, person.entrant, per_hour)
        submission = store.submissions.add(person.entrant, archive)
        store.actions.add(
            person.name,
            f"submitted {store.people.display_names(public=False).shown(submission.name)}",
        )
        return submission

    archive = await trio.to_thread.run_sync(check_shape)
    return await writer.change(add)


def _good_version(
    store: ContestStore, entrant: str, version: str, good: Sequence[str] = ("ready",)
) -> Submission:
    for each in store.submissions.all(entrant):
        if str(each.version) == version and each.status in good:
            return each
    raise Refused("You have no such version that passed its check.", 404)


def choose(store: ContestStore, person: Person, version: str) -> Submission:
    """It stays theirs until they choose again, or submit a good one."""
    if refusal := Deadlines.of(store, person.entrant).refusal:
        raise Refused(refusal, 403)
    submission = _good_version(store, person.entrant, version, ("ready", "unchecked"))
    if submission.status == "ready":
        store.submissions.choose(person.entrant, submission.id)
    elif any(each.status == "queued" for each in store.submissions.all(person.entrant)):
        raise Refused("Another of your versions is still being built. Wait for its outcome.", 429)
    else:  # It is from an earlier season, and becomes theirs if it passes this one's check.
        store.submissions.set_outcome(submission, "queued", "")
    store.actions.add(
        person.name, f"chose {store.people.display_names(public=False).shown(submission.name)}"
    )
    return submission


def ask_for_trial(store: ContestStore, person: Person, version: str, rival: str) -> None:
    """`rival` is a house bot or another of their versions."""
    submission = _good_version(store, person.entrant, version)
    if rival not in HOUSE_BOTS and _good_version(store, person.entrant, rival) == submission:
        raise Refused("Choose another version, or a house bot, for it to play.", 400)
    if any(each.outcome is None for each in store.private_matches.all(person.entrant)):
        raise Refused("Your last private match is still to be played.", 429)
    store.private_matches.add(person.entrant, submission.version, rival)


def without_paths(message: str, source: Path) -> str:
    return message.replace(f"{source}/", "").replace(str(source), "the bot's folder")


def workspace(folder: Path, submission: Submission) -> Path:
    """Everything in it can be made again from the store."""
    return folder.resolve() / "bots" / str(submission.id)


async def made_ready(
    folder: Path, submission: Submission, limits: Limits, on_output: OnOutput = lambda *_: None
) -> ProgramBot:
    """Unpacked and built, unless that has been done."""
    place = workspace(folder, submission)
    source = await trio.to_thread.run_sync(_unpack, folder, submission, place / "source")
    try:
        bot = replace(read_folder(place / "source", uploaded=True), name=submission.name)
        built = await build(
            replace(bot, source=source, is_archive=True), True, limits, on_output, place / "builds"
        )
    except InputError as error:
        raise InputError(without_paths(str(error), place / "source")) from None
    entry = f"submission {submission.id}"
    return replace(built, build=(), entry=entry)


def _unpack(folder: Path, submission: Submission, source: Path) -> str:
    """Returns the hash of its zip file."""
    with reading(folder) as store:
        archive = store.submissions.archive_of(submission)
    workspaces = source.parent.parent
    workspaces.mkdir(0o700, exist_ok=True)
    workspaces.chmod(0o700)  # An earlier release left it open to this machine's other users.
    if not source.exists():
        draft = source.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        unpack(archive, draft, submitted=True)
        draft.rename(source)
    return hashlib.sha256(archive).hexdigest()
