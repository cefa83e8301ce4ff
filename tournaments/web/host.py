"""The host's pages. Every route here is wrapped in `_hosts_only`, by the one list at the end."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from inspect import iscoroutinefunction
from io import BytesIO
from pathlib import Path
from typing import Any

import trio
from starlette.background import BackgroundTask
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from tournaments.contest.desk import Desk, link
from tournaments.contest.final import obstacle
from tournaments.contest.finale import ask_for_final
from tournaments.contest.keeping import back_up
from tournaments.contest.marks import marks_of
from tournaments.files import roster
from tournaments.files.reading import text_of
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.store.contest import Search, reading
from tournaments.store.database import FILE_NAME
from tournaments.web import feedback, queries
from tournaments.web.signing import form_page
from tournaments.web.site import Flash, own_form, site_of, typed, whole_number


def _who(request: Request) -> str:
    return f"the host, from {site_of(request).address(request)}"


def _size(path: Path) -> int:
    total = path.stat().st_size if path.is_file() else 0
    for folder, _, names in os.walk(path):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_size
    return total


def overview(request: Request) -> Response:
    site = site_of(request)
    with reading(site.folder) as store:
        facts = {name: store.fact(name) for name in ("join_code", "final_wanted", "final_problem")}
        values = {
            "queued": len(store.queued()),
            "obstacle": obstacle(store),
            **facts,
        }
    return site.page(
        request, "host/contest", automatic=site.settings.final, url=site.url(request), **values
    )


def people(request: Request) -> Response:
    site = site_of(request)
    with reading(site.folder) as store:
        everyone, off = list(store.people().values()), store.disabled()
        chosen = {each.entrant: each for each in store.chosen()}
    teams = {person.team for person in everyone if person.team}
    values = {"people": everyone, "teams": teams, "chosen": chosen, "disabled": off}
    return site.page(request, "host/entrants", snapshot=site.board.snapshot, **values)


def builds(request: Request) -> Response:
    site, before = site_of(request), whole_number(request, "before", queries.NEWEST)
    with reading(site.folder) as store:
        shown = [each for each in store.submissions() if each.id < before][:50]
        values = {"submissions": shown, "queued": store.queued()[::-1]}
    return site.page(request, "host/builds", snapshot=site.board.snapshot, **values)


def faults(request: Request) -> Response:
    site = site_of(request)
    with reading(site.folder) as store:
        records = store.games_of(None, queries.NEWEST, 30, Search(faulted=True))
    return site.page(request, "host/faults", records=records, snapshot=site.board.snapshot)


def disk(request: Request) -> Response:
    site = site_of(request)
    parts = {
        "The store: games, uploads and logs": list(site.folder.glob(f"{FILE_NAME}*")),
        "Builds, which can be made again": [site.folder / "bots"],
        "Private matches": [site.folder / "private"],
        "Finals": [path.parent for path in site.folder.glob(f"*/{FILE_NAME}")],
    }
    used = {name: sum(map(_size, paths)) for name, paths in parts.items()}
    return site.page(request, "host/disk", used=used, free=shutil.disk_usage(site.folder).free)


def record(request: Request) -> Response:
    with reading((site := site_of(request)).folder) as store:
        actions = store.actions(whole_number(request, "before", queries.NEWEST), 100)
    return site.page(request, "host/record", actions=actions)


def _timed(form: FormData) -> str:
    return typed(form, "time") and f"{typed(form, 'time')} {typed(form, 'zone') or 'UTC'}"


def _final(desk: Desk, form: FormData) -> str:
    if (rounds := typed(form, "rounds")) and not (
        rounds.isdecimal() and 0 < int(rounds[:9]) < 10**7
    ):
        raise InputError("the rounds must be a whole number, from 1")
    balanced = True if "balanced" in form else None
    ask_for_final(desk.store, desk.who, int(rounds) if rounds else None, balanced, "house" in form)
    return "The final is starting."


_ACTS: Mapping[str, Callable[[Desk, FormData], str]] = {
    "close": lambda desk, _: desk.close(),
    "reopen": lambda desk, _: desk.reopen(),
    "opens": lambda desk, form: desk.times(_timed(form), None),
    "closes": lambda desk, form: desk.times(None, _timed(form)),
    "code": lambda desk, _: f"The join code is {desk.new_code()}.",
    "no-code": lambda desk, _: desk.drop_code(),
    "announce": lambda desk, form: desk.announce(typed(form, "text")),
    "withdraw": lambda desk, form: desk.withdraw(typed(form, "number")),
    "final": _final,
    "invite": lambda desk, form: desk.invite(typed(form, "name"), typed(form, "team")),
    "revoke": lambda desk, form: desk.revoke(typed(form, "name")),
    "team": lambda desk, form: desk.team(typed(form, "name"), typed(form, "team")),
    "extend": lambda desk, form: desk.extend(typed(form, "name"), _timed(form)),
    "disable": lambda desk, form: desk.disable(typed(form, "name")),
    "enable": lambda desk, form: desk.enable(typed(form, "name")),
}


def _refused(error: InputError) -> Flash:
    return Flash(f"{str(error)[:1].upper()}{str(error)[1:]}", bad=True)


async def act(request: Request) -> Response:
    site, form = site_of(request), await own_form(request)
    if (name := typed(form, "act")) not in _ACTS:
        raise HTTPException(404, "There is no such action.")
    try:
        flash = Flash(await site.writer.change(lambda s: _ACTS[name](Desk(s, _who(request)), form)))
        if name == "invite":
            said = f"The link for {typed(form, 'name')}. It is shown only now."
            flash = Flash(said, link(site.url(request), flash.text))
    except InputError as error:
        flash = _refused(error)
    await site.refresh_notices()
    return site.go_on(request, "/host/entrants" if "name" in form else "/host", flash)


async def invite_all(request: Request) -> Response:
    site, form = site_of(request), await own_form(request)
    try:
        if (
            not isinstance(file := form.get("roster"), UploadFile)
            or (file.size or 0) > roster.MAX_BYTES
        ):
            raise InputError(f"choose a CSV file of up to {text.size(roster.MAX_BYTES)}")
        words, teams = text_of(await file.read(), "the roster"), typed(form, "teams") or None
        found = await trio.to_thread.run_sync(roster.parse_roster, words, "the roster", teams)
        links = await site.writer.change(
            lambda store: Desk(store, _who(request)).invite_all(
                found, site.url(request), "renew" in form
            )
        )
    except InputError as error:
        return site.go_on(request, "/host/entrants", _refused(error))
    finally:
        await form.close()
    return Response(links, 200, queries.saved_as("links.csv"), "text/csv")


async def _note(request: Request, what: str) -> None:
    await site_of(request).writer.change(lambda store: store.note_action(_who(request), what))


def source(request: Request) -> Response:
    with reading(site_of(request).folder) as store:
        if not (found := store.submission(whole_number(request, "submission"))):
            raise HTTPException(404, "There is no such submission.")
        trio.from_thread.run(_note, request, f"saved the source of {found.name}")
        return queries.zip_response(store, found)


def log(request: Request) -> Response:
    with reading(site_of(request).folder) as store:
        printed = store.log(whole_number(request, "bot")).decode(errors="replace")
    return queries.log_page(text.harmless(printed))


def marks(request: Request) -> Response:
    try:
        found = marks_of(site_of(request).folder)
    except InputError as error:
        return site_of(request).go_on(request, "/host", _refused(error))
    trio.from_thread.run(_note, request, "saved the marks")
    if request.url.path.endswith(".csv"):
        return Response(found.as_csv(), 200, queries.saved_as("marks.csv"), "text/csv")
    with zipfile.ZipFile(out := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in feedback.pages(found):
            archive.writestr(name, page)
    return Response(out.getvalue(), 200, queries.saved_as("feedback.zip"), "application/zip")


def backup(request: Request) -> Response:
    folder = site_of(request).folder
    out = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (it is closed once it has been sent)
    with tempfile.TemporaryDirectory(prefix="backup-", dir=folder) as scratch:
        back_up(folder, saved := Path(scratch, "contest"))
        with zipfile.ZipFile(out, "w") as archive:
            for path in saved.rglob("*"):
                archive.write(path, path.relative_to(scratch))
    trio.from_thread.run(_note, request, "saved a backup")
    out.flush()
    # Not a StreamingResponse: its end can be cancelled, and a proxy then waits for ever.
    nameless, headers = f"/proc/self/fd/{out.fileno()}", queries.saved_as("backup.zip")
    return FileResponse(nameless, 200, headers, "application/zip", BackgroundTask(out.close))


async def audit(request: Request) -> Response:
    site = site_of(request)
    if request.method == "POST":
        await own_form(request)
        await _note(request, "asked for an audit")
        site.auditor.wanted = True
        return site.go_on(request, "/host/audit")
    return site.page(request, "host/audit", auditor=site.auditor)


def _hosts_only(endpoint: Callable[[Request], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def guarded(request: Request) -> Response:
        if not await trio.to_thread.run_sync(site_of(request).is_host, request):
            return form_page(
                request, HTTPException(403, "That is for the host. Sign in with the host's token.")
            )
        is_async = iscoroutinefunction(endpoint)
        response: Response = await (
            endpoint(request) if is_async else trio.to_thread.run_sync(endpoint, request)
        )
        return response

    return guarded


ROUTES = [
    Route(f"/host{path}", _hosts_only(endpoint), methods=methods.split())
    for methods, path, endpoint in (
        ("GET", "", overview),
        ("GET", "/entrants", people),
        ("GET", "/builds", builds),
        ("GET", "/faults", faults),
        ("GET", "/disk", disk),
        ("GET", "/record", record),
        ("GET POST", "/audit", audit),
        ("POST", "/act", act),
        ("POST", "/roster", invite_all),
        ("GET", "/source/{submission}", source),
        ("GET", "/log/{bot}", log),
        ("GET", "/marks.csv", marks),
        ("GET", "/feedback.zip", marks),
        ("GET", "/backup.zip", backup),
    )
]
