"""An entrant's own pages: uploading, choosing a version, private matches, source and logs."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import trio
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from tournaments.bots.archive import as_zip
from tournaments.contest.people import entrants
from tournaments.contest.submissions import uploads
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.contest.submissions.uploads import Refused
from tournaments.contest.unrated.private_matches import place_of
from tournaments.house import HOUSE_BOTS
from tournaments.model.errors import InputError
from tournaments.ratings.wording import Measure, Wording
from tournaments.store.contest import ContestStore
from tournaments.store.contest.people import Person
from tournaments.store.contest.submissions import Submission
from tournaments.store.contest.unrated import PrivateMatch
from tournaments.store.database import FILE_NAME
from tournaments.store.naming import ShownStore, open_shown
from tournaments.web.context import queries
from tournaments.web.context.form_states import FormStates
from tournaments.web.context.rate_limits import RateLimit
from tournaments.web.context.site import Flash, Site, own_form, site_of, typed, whole_number
from tournaments.web.members.sign_in import form_page
from tournaments.web.public import games


def account(request: Request, status: int = 200, **more: object) -> Response:
    site = site_of(request)
    if not (person := site.person_by_cookie(request)):
        return RedirectResponse("/host", 303) if site.is_host(request) else form_page(request)
    with site.reading() as store:
        entrant, snapshot = person.entrant, site.snapshot
        values = {
            "submissions": store.submissions.all(entrant),
            "chosen": next(
                (each.id for each in store.submissions.chosen() if each.entrant == entrant), None
            ),
            "own_window": Deadlines.of(store, entrant),
            "disabled": entrant in store.ladder.disabled(),
            "entrant": store.people.get(entrant),
            "members": store.people.members(entrant),
            "trials": store.private_matches.all(entrant),
            "states": FormStates(store),
        }
    wording = Wording(snapshot.ranking.rows, Measure.of(site.setup))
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


def _check_state(site: Site, form: FormData) -> None:
    with site.reading() as store:
        FormStates(store).check(form)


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
                await trio.to_thread.run_sync(_check_state, site, form)
                return site.go_on(request, "/account", Flash(await act(site, person, form)))
            finally:
                await form.close()
        except HTTPException as error:
            status, why = error.status_code, error.detail
        except Refused as error:
            status, why = error.status, str(error)
        except InputError as error:
            status, why = 400, str(error)
        flash = Flash.refusing(why)
        return await trio.to_thread.run_sync(lambda: account(request, status, flash=flash))

    return handle


class _Forms:
    def __init__(self) -> None:
        self._locks: dict[str, trio.Lock] = defaultdict(trio.Lock)
        self._trials = RateLimit(20, 3600)
        self._choices = RateLimit(60, 3600)

    async def upload(self, site: Site, person: Person, form: FormData) -> str:
        """Take an upload.

        The same file while it is still being built, as from a double click, is one upload.
        """
        if not isinstance(file := form.get("bot"), UploadFile) or not file.filename:
            raise HTTPException(400, "Choose a zip file of your bot's folder.")
        data, name, entrant = await file.read(), file.filename, person.entrant

        def waiting() -> Submission | None:
            with site.reading() as store:
                queued = (
                    each for each in store.submissions.all(entrant) if each.status == "queued"
                )
                return next(
                    (e for e in queued if store.submissions.archive_of(e) == as_zip(data, name)),
                    None,
                )

        with trio.CancelScope(shield=True):  # The second click hangs up on the first.
            async with self._locks[entrant]:
                if not (taken := await trio.to_thread.run_sync(waiting)):
                    await queries.admit_upload(site, entrant)
                    taken = await queries.take_upload(site, person, data, name)
                said = f"Version {taken.version} is accepted."
        return said

    async def choose(self, site: Site, person: Person, form: FormData) -> str:
        self._choices.take(person.entrant, "changes")
        version = typed(form, "version")
        chosen = await site.writer.change(lambda store: uploads.choose(store, person, version))
        if chosen.status != "ready":
            return f"Version {version} is being checked for this season. It is yours if it passes."
        return f"Version {version} is now yours, on the ladder and in the final."

    async def display(self, site: Site, person: Person, form: FormData) -> str:
        self._choices.take(person.entrant, "changes")

        def change(store: ContestStore) -> None:
            entrants.set_display(store, store.people.get(person.entrant) or person, name)
            store.actions.add(person.name, f"chose the display name {name}")

        name = typed(form, "display")
        await site.writer.change(change)
        await site.refresh_notices()
        return f"Everyone now sees you as {name}."

    async def trial(self, site: Site, person: Person, form: FormData) -> str:
        self._trials.take(person.entrant, "private matches")
        asked = typed(form, "version"), typed(form, "rival")
        await site.writer.change(lambda store: uploads.ask_for_trial(store, person, *asked))
        return "The result of your private match will be at the foot of this page."


def source(request: Request) -> Response:
    with (site := site_of(request)).reading() as store:
        own = queries.own_submission(store, request, site.entrant_by_cookie(request))
        return queries.zip_response(store, own)


def log(request: Request) -> Response:
    with (site := site_of(request)).reading() as store:
        return queries.log_page(queries.own_log(store, request, site.entrant_by_cookie(request)))


def _own_trial(request: Request) -> PrivateMatch:
    site, number = site_of(request), whole_number(request, "trial")
    with site.reading() as store:
        own = (
            store.private_matches.all(entrant)
            if (entrant := site.entrant_by_cookie(request))
            else []
        )
    for trial in own:
        if (
            trial.id == number
            and trial.outcome
            and (place_of(site.folder, number) / FILE_NAME).exists()
        ):
            return trial
    raise HTTPException(404, "You have no such private match, or it has no games.")


@contextmanager
def _open_trial(request: Request) -> Iterator[ShownStore]:
    place = place_of((site := site_of(request)).folder, _own_trial(request).id)
    with open_shown(place, naming=site.notices.naming) as store:
        yield store


def trial(request: Request) -> Response:
    with _open_trial(request) as store:
        own = _own_trial(request)
        bot = store.names()[0]
        faults = [each for each in store.faults() if each[0] == bot and not each[3].from_bench]
        values = games.rivalry(store, None, store.games_between(0, 1, 2000), 0, 1)
    base = f"/account/matches/{own.id}"
    return site_of(request).page(
        request, "versus", base=base, trial=own, faults=faults[:5], **values
    )


def routes() -> list[Route]:
    forms = _Forms()
    return [
        Route("/account", account),
        Route("/account/upload", _form(forms.upload), methods=["POST"]),
        Route("/account/choose", _form(forms.choose), methods=["POST"]),
        Route("/account/display", _form(forms.display), methods=["POST"]),
        Route("/account/matches", _form(forms.trial), methods=["POST"]),
        Route("/account/matches/{trial}", trial),
        *games.replay_routes("/account/matches/{trial}", _open_trial),
        Route("/account/source/{submission}", source),
        Route("/account/log/{bot}", log),
    ]
