"""An entrant's own pages: uploading, choosing a version, private matches, source and logs."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager

import trio
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from tournaments.contest import submissions
from tournaments.contest.sparring import place_of
from tournaments.contest.submissions import Refused
from tournaments.contest.window import Window
from tournaments.house import HOUSE_BOTS
from tournaments.results.ratings.wording import Measure, Wording
from tournaments.store.contest import reading
from tournaments.store.contest.notes import Trial
from tournaments.store.contest.people import Person
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import Store, open_store
from tournaments.web import games, queries
from tournaments.web.limits import RateLimit
from tournaments.web.signing import form_page
from tournaments.web.site import Flash, Site, own_form, site_of, typed, whole_number

_AGAIN_SECONDS = 60


def account(request: Request, status: int = 200, **more: object) -> Response:
    site = site_of(request)
    if not (person := site.person_by_cookie(request)):
        return RedirectResponse("/host", 303) if site.is_host(request) else form_page(request)
    with reading(site.folder) as store:
        entrant, snapshot = person.entrant, site.board.snapshot
        values = {
            "submissions": store.submissions(entrant),
            "chosen": next((each.id for each in store.chosen() if each.entrant == entrant), None),
            "window": Window.of(store, entrant),
            "disabled": entrant in store.disabled(),
            "members": store.members(entrant),
            "trials": store.trials(entrant),
        }
    wording = Wording(snapshot.standings, Measure.of(site.setup))
    shared = {"settings": site.settings, "url": site.url(request), "rivals": HOUSE_BOTS}
    return site.page(
        request,
        "account",
        status,
        person=person,
        snapshot=snapshot,
        wording=wording,
        **values,
        **shared,
        **more,
    )


def _form(
    act: Callable[[Site, Person, FormData], Awaitable[str]],
) -> Callable[[Request], Awaitable[Response]]:
    """If it is refused, the page comes back with the reason."""

    async def handle(request: Request) -> Response:
        site = site_of(request)
        if not (person := await trio.to_thread.run_sync(site.person_by_cookie, request)):
            return form_page(request, HTTPException(403, "Sign in first."))
        try:
            form = await own_form(request)
            try:
                return site.go_on(request, "/account", Flash(await act(site, person, form)))
            finally:
                await form.close()
        except HTTPException as error:
            status, why = error.status_code, error.detail
        except Refused as error:
            status, why = error.status, str(error)
        flash = Flash(f"{why[:1].upper()}{why[1:]}", bad=True)
        return await trio.to_thread.run_sync(lambda: account(request, status, flash=flash))

    return handle


class _Forms:
    def __init__(self) -> None:
        self._locks: dict[str, trio.Lock] = defaultdict(trio.Lock)
        self._latest: dict[str, tuple[float, int, str]] = {}
        self._trials = RateLimit(20, 3600)
        self._choices = RateLimit(60, 3600)

    async def upload(self, site: Site, person: Person, form: FormData) -> str:
        """The same file again, as from a double click, is the same upload."""
        if not isinstance(file := form.get("bot"), UploadFile) or not file.filename:
            raise HTTPException(400, "Choose a zip file of your bot's folder.")
        data, entrant = await file.read(), person.entrant
        with trio.CancelScope(shield=True):  # The second click hangs up on the first.
            async with self._locks[entrant]:
                then, content, said = self._latest.get(entrant, (0, 0, ""))
                if content != hash(data) or time.time() - then > _AGAIN_SECONDS:
                    await queries.admit_upload(site, entrant)
                    taken = await queries.take_upload(site, person, data, file.filename)
                    said = f"Version {taken.version} is accepted."
                    self._latest[entrant] = time.time(), hash(data), said
        return said

    async def choose(self, site: Site, person: Person, form: FormData) -> str:
        self._choices.take(person.entrant, "changes")
        version = typed(form, "version")
        await site.writer.change(lambda store: submissions.choose(store, person, version))
        return f"Version {version} is now yours, on the ladder and in the final."

    async def trial(self, site: Site, person: Person, form: FormData) -> str:
        self._trials.take(person.entrant, "private matches")
        asked = typed(form, "version"), typed(form, "rival")
        await site.writer.change(lambda store: submissions.ask_for_trial(store, person, *asked))
        return "The result of your private match will be at the foot of this page."


def source(request: Request) -> Response:
    with reading((site := site_of(request)).folder) as store:
        own = queries.own_submission(store, request, site.entrant_by_cookie(request))
        return queries.zip_response(store, own)


def log(request: Request) -> Response:
    with reading((site := site_of(request)).folder) as store:
        return queries.log_page(queries.own_log(store, request, site.entrant_by_cookie(request)))


def _own_trial(request: Request) -> Trial:
    site, number = site_of(request), whole_number(request, "trial")
    with reading(site.folder) as store:
        own = store.trials(entrant) if (entrant := site.entrant_by_cookie(request)) else []
    for trial in own:
        if (
            trial.id == number
            and trial.outcome
            and (place_of(site.folder, number) / FILE_NAME).exists()
        ):
            return trial
    raise HTTPException(404, "You have no such private match, or it has no games.")


def _open_trial(request: Request) -> AbstractContextManager[Store]:
    return open_store(place_of(site_of(request).folder, _own_trial(request).id))


def trial(request: Request) -> Response:
    with _open_trial(request) as store:
        own = _own_trial(request)
        bot, rival = store.setup.bots[:2]
        faults = [each for each in store.faults() if each[0] == bot and not each[3].from_bench]
        values = games.rivalry(store, store.games_between(0, 1, 2000), bot, rival)
    base = f"/account/matches/{own.id}"
    return site_of(request).page(
        request, "versus", base=base, trial=own, faults=faults[:5], cell=None, **values
    )


def routes() -> list[Route]:
    forms = _Forms()
    return [
        Route("/account", account),
        Route("/account/upload", _form(forms.upload), methods=["POST"]),
        Route("/account/choose", _form(forms.choose), methods=["POST"]),
        Route("/account/matches", _form(forms.trial), methods=["POST"]),
        Route("/account/matches/{trial}", trial),
        *games.replay_routes("/account/matches/{trial}", _open_trial),
        Route("/account/source/{submission}", source),
        Route("/account/log/{bot}", log),
    ]
