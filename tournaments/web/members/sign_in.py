"""Signing in and out, and entering with a join code."""

import hmac
import secrets

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from referee.service.server import token_hash
from tournaments.contest.host_actions import HostActions, link
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.model.errors import InputError
from tournaments.model.people import squashed
from tournaments.store.contest import ContestStore
from tournaments.store.contest.people import Person
from tournaments.web.context.site import Flash, own_form, session, site_of, typed


def form_page(request: Request, error: HTTPException | None = None, name: str = "") -> Response:
    flash = {"flash": Flash(error.detail, bad=True)} if error else {}
    status = error.status_code if error else 200
    return site_of(request).page(request, "sign_in", status, name=name, **flash)


async def _signed_in(
    request: Request, person: Person | None, flash: Flash | None = None
) -> Response:
    site, cookie = site_of(request), secrets.token_hex(20)

    def begin(store: ContestStore) -> None:
        store.sessions.close(session(request))
        store.sessions.open(person, token_hash(cookie))
        if not person:
            store.actions.add(site.host_at(request), "signed in")

    await site.writer.change(begin)
    response = site.go_on(request, "/account" if person else "/host", flash)
    site.set_cookie(request, response, cookie)
    return response


async def sign_in(request: Request) -> Response:
    if request.method != "POST":
        return form_page(request)
    try:
        token = typed(await own_form(request), "token").rpartition("#")[2]
        person = await trio.to_thread.run_sync(
            site_of(request).person_by_token, request, token, True
        )
    except HTTPException as error:
        return form_page(request, error)
    return await _signed_in(request, person)


async def sign_out(request: Request) -> Response:
    await own_form(request)
    await site_of(request).writer.change(lambda store: store.sessions.close(session(request)))
    return site_of(request).go_on(request, "/account")


async def join(request: Request) -> Response:
    site, name = site_of(request), ""

    def enter(store: ContestStore) -> tuple[str, Person | None]:
        wanted = squashed(store.facts.join_code or "").encode()
        if not (wanted and hmac.compare_digest(wanted, squashed(typed(form, "code")).encode())):
            raise site.refuse_login(request, "That join code is wrong.")
        if Deadlines.of(store).state == "closed":
            raise HTTPException(403, "Submissions are closed.")
        actions = HostActions(store, f"{name}, with the join code from {site.address(request)}")
        token = actions.invite(name, display=name, joined=True)
        return token, store.people.with_token(token_hash(token))

    try:
        site.logins.check(site.address(request), "wrong codes")
        name = typed(form := await own_form(request), "name")
        token, person = await site.writer.change(enter)
    except HTTPException as error:
        return form_page(request, error, name)
    except InputError as error:
        return form_page(
            request, HTTPException(400, f"{str(error)[:1].upper()}{str(error)[1:]}"), name
        )
    assert person
    keep = "You are in. Keep this link, which is shown only now. After its # is your token."
    return await _signed_in(request, person, Flash(keep, link(site.url(request), token)))


ROUTES = [
    Route("/account/sign-in", sign_in, methods=["GET", "POST"]),
    Route("/account/sign-out", sign_out, methods=["POST"]),
    Route("/account/join", join, methods=["POST"]),
]
