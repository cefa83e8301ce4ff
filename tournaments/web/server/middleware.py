"""What stands around every request: limits on its body and its rate, and the security headers."""

from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit, urlunsplit

import trio
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tournaments.model import text
from tournaments.web.context.site import Site

_SMALL_BODY = 32 * 1024
_DISCARD_SECONDS = 10
_UPLOADS = ("/api/v1/submissions", "/account/upload", "/host/roster")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}

Refuse = Callable[[Request, Exception], Awaitable[Response]]


class Guards:
    def __init__(self, app: ASGIApp, site: Site, refuse: Refuse) -> None:
        self._app, self._site, self._refuse = app, site, refuse
        self._upload = site.settings.upload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit, headers = self._upload if scope["path"] in _UPLOADS else 0, Headers(scope=scope)
        length = headers.get("content-length", "")
        declared, received = int(length[:18]) if length.isdigit() else 0, 0
        unread = declared > 0 or "transfer-encoding" in headers or scope["method"] == "POST"

        async def counted() -> Message:
            nonlocal received, unread
            message = await receive()
            received, unread = (
                received + len(message.get("body", b"")),
                message.get("more_body", False),
            )
            if max(received, declared) > limit + _SMALL_BODY:
                raise HTTPException(
                    413, f"That is over the limit of {text.size(limit or _SMALL_BODY)}."
                )
            return message

        async def discard() -> None:
            while (await receive()).get("more_body"):
                pass

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent.update(_HEADERS)
                if "location" in sent:  # Behind a proxy, only the path is sure to be right.
                    target = urlsplit(sent["location"])
                    sent["location"] = urlunsplit(
                        ("", "", f"/{target.path.lstrip('/')}", *target[3:])
                    )
                if unread:
                    # A client hears a refusal only once it has finished sending. And Hypercorn
                    # cannot close a connection while a body is waiting to be read.
                    with trio.move_on_after(_DISCARD_SECONDS) as patience:
                        await discard()
                    if patience.cancelled_caught:
                        nursery.start_soon(discard)
            await send(message)

        async with trio.open_nursery() as nursery:
            await self._paced(scope, counted, guarded)
            nursery.cancel_scope.cancel()
        return None

    async def _paced(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, reads = Request(scope), self._site.reads
        if scope["path"] == "/healthz":
            return await self._app(scope, receive, send)
        try:
            await reads.admit(address := self._site.address(request))
        except HTTPException as refusal:
            return await (await self._refuse(request, refusal))(scope, receive, send)
        began = trio.current_time()
        await self._app(scope, receive, send)
        if not scope["path"].startswith("/api/"):  # A program that polls pays only by the request.
            reads.charge(address, trio.current_time() - began)
        return None
