"""The host's two steps with a roster: seeing what it would change, and applying it."""

import secrets
import time
from dataclasses import dataclass, field

import trio
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response

from tournaments.config import roster
from tournaments.contest.host_actions import HostActions
from tournaments.contest.people import roster_import
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.store.contest import ContestStore, reading
from tournaments.web.context.queries import saved_as
from tournaments.web.context.site import Flash, own_form, site_of, typed

_KEPT_SECONDS = 1800


@dataclass
class _Pending:
    preview: roster_import.Preview
    renew: bool
    since: float = field(default_factory=time.monotonic)
    links: str = ""
    """They are kept once it is applied, so that a second click gets the same file."""


class Rosters:
    def __init__(self) -> None:
        self._pending: dict[str, _Pending] = {}
        self._applying = trio.Lock()

    def _forget_old(self) -> None:
        oldest = time.monotonic() - _KEPT_SECONDS
        self._pending = {k: v for k, v in list(self._pending.items())[-9:] if v.since > oldest}

    async def preview(self, request: Request) -> Response:
        site, form = site_of(request), await own_form(request)
        columns = (typed(form, name) for name in ("name_column", "id_column", "teams"))
        name, own_id, teams = columns
        layout = roster.Layout(name, own_id, teams, "family_first" in form)

        def read(data: bytes) -> roster_import.Preview:
            people = roster.parse_roster(data, "the roster", layout)
            with reading(site.folder) as store:
                return roster_import.preview(store, people)

        try:
            file = form.get("roster")
            if not isinstance(file, UploadFile) or (file.size or 0) > roster.MAX_BYTES:
                raise InputError(
                    f"choose a CSV or Excel file of up to {text.size(roster.MAX_BYTES)}"
                )
            found = await trio.to_thread.run_sync(read, await file.read())
        except InputError as error:
            return site.go_on(request, "/host/entrants", Flash.refusing(error))
        finally:
            await form.close()
        self._forget_old()
        key, renew = secrets.token_hex(16), "renew" in form
        self._pending[key] = _Pending(found, renew)
        return site.page(request, "host/roster", preview=found, key=key, renew=renew)

    async def apply(self, request: Request) -> Response:
        site, form = site_of(request), await own_form(request)
        self._forget_old()

        def invite(store: ContestStore) -> str:
            assert pending
            people = [row.student for row in pending.preview.rows]
            if roster_import.preview(store, people).changes != pending.preview.changes:
                raise InputError("the entrants have changed since then. Choose the file again.")
            actions = HostActions(store, site.host_at(request))
            return actions.invite_all(people, site.url(request), pending.renew)

        try:
            if not (pending := self._pending.get(typed(form, "key"))):
                raise InputError("that roster was shown too long ago. Choose its file again.")
            with trio.CancelScope(shield=True):  # A second click hangs up on the first.
                async with self._applying:
                    pending.links = pending.links or await site.writer.change(invite)
        except InputError as error:
            return site.go_on(request, "/host/entrants", Flash.refusing(error))
        return Response(pending.links, 200, saved_as("links.csv"), "text/csv")
