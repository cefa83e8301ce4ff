"""Look-ups that the pages and the API share, with who may see what."""

import logging
from dataclasses import dataclass

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from tournaments.contest.submissions import uploads
from tournaments.contest.submissions.uploads import Refused
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.records.replaying import Excerpt
from tournaments.store.contest import ContestStore, reading
from tournaments.store.contest.ladder import Point
from tournaments.store.contest.people import Person
from tournaments.store.contest.submissions import Submission
from tournaments.store.reader import Store
from tournaments.web.context.site import Site, whole_number

log = logging.getLogger("croupier")

PRIVATE = {"Cache-Control": "no-store"}
PAGE = 20
NEWEST = 10**17 - 1


@dataclass(frozen=True)
class Profile:
    id: int
    name: str
    family: str
    versions: dict[int, str]
    """The family's bots by id, newest first."""
    history: list[Point]


def profile(store: ContestStore, request: Request) -> Profile:
    bot, names, families = whole_number(request, "bot"), store.names(), store.ladder.families()
    if bot not in names:
        raise HTTPException(404, "There is no such bot.")
    versions = {
        other: names[other] for other in reversed(names) if families[other] == families[bot]
    }
    return Profile(bot, names[bot], families[bot], versions, store.ladder.history(bot))


def public_match(store: Store, request: Request) -> tuple[Excerpt, int]:
    """Return the game that is asked for, and how many its match has."""
    match, number = whole_number(request, "match"), whole_number(request, "game")
    records = store.match(match, number)
    if not 1 <= number <= len(records) or not store.stretch_of(records[0].block).revealed:
        raise HTTPException(404, "There is no such game, or its deal is still being played.")
    secret = store.stretch_of(records[0].block).secret
    return Excerpt(store.setup, records, secret), store.games_in(match)


def own_submission(store: ContestStore, request: Request, entrant: str | None) -> Submission:
    """Return the submission that the address names.

    Another entrant's submission looks like one that does not exist.
    """
    found = store.submissions.get(whole_number(request, "submission"))
    if not found or found.entrant != entrant:
        raise HTTPException(404, "You have no such submission.")
    return found


def own_log(store: ContestStore, request: Request, entrant: str | None) -> str:
    bot = whole_number(request, "bot")
    if entrant is None or store.ladder.families().get(bot) != entrant:
        raise HTTPException(404, "You have no such bot.")
    return text.harmless(store.log(bot).decode(errors="replace"))


def refusal(site: Site, entrant: str) -> Refused | None:
    """Return why the entrant cannot submit just now."""
    with reading(site.folder) as store:
        try:
            uploads.check_open(store, entrant, site.settings.submissions_per_hour)
        except Refused as reason:
            return reason
    return None


async def admit_upload(site: Site, entrant: str) -> None:
    """Refuse an upload that is not allowed, before its body is read."""
    site.uploads.check(entrant, "uploads")
    if reason := await trio.to_thread.run_sync(refusal, site, entrant):
        raise reason
    site.uploads.count(entrant)


async def take_upload(site: Site, person: Person, data: bytes, name: str = "") -> Submission:
    if len(data) > site.settings.upload:
        raise HTTPException(413, f"That is over the limit of {text.size(site.settings.upload)}.")
    per_hour = site.settings.submissions_per_hour
    try:
        submission = await uploads.accept(site.writer, person, data, name, per_hour)
    except Refused:
        raise
    except InputError as error:
        log.info("refused an upload from %s: %s", person.name, error)
        raise HTTPException(400, text.harmless(str(error))) from None
    log.info("accepted %s (%s)", submission.name, text.size(len(data)))
    return submission


def zip_response(store: ContestStore, submission: Submission) -> Response:
    name = f"bot-v{submission.version}.zip"
    return Response(
        store.submissions.archive_of(submission), 200, saved_as(name), "application/zip"
    )


def saved_as(name: str) -> dict[str, str]:
    return PRIVATE | {"Content-Disposition": f'attachment; filename="{name}"'}


def log_page(printed: str) -> Response:
    nothing = "It has printed nothing yet. What it prints shows here once those games are over.\n"
    return PlainTextResponse(printed or nothing, headers=PRIVATE)
