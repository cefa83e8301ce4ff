"""An entrant's client for a contest's API."""

import ipaddress
import json
import os
import re
import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from tournaments.model.errors import Failure, InputError

_MAX_REPLY = 1024 * 1024


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class ContestClient:
    def __init__(self, url: str, trusted: Path | None, trusted_network: bool = False) -> None:
        try:
            local = is_loopback(urlsplit(url if "://" in url else f"//{url}").hostname or "")
            scheme = "http" if local or trusted_network else "https"
            self.url = (url if "://" in url else f"{scheme}://{url}").rstrip("/")
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError(f"{url!r} is not a contest's address, such as https://club.example")
        self.host = parts.hostname or ""
        self._may_go_in_clear = local or trusted_network
        if parts.scheme == "http":
            self.check_clear_text(self.url)
        self.token = os.environ.get("CROUPIER_TOKEN", "").strip()
        if not re.fullmatch("[!-~]{1,200}", self.token):
            raise InputError("set CROUPIER_TOKEN to the token that the host gave you")
        self._trusted = trusted
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1/",
            headers={"Authorization": f"Bearer {self.token}"},  # It never goes to another site.
            verify=self.tls(),
            timeout=120,
            follow_redirects=True,
            trust_env=not local,
        )

    def check_clear_text(self, place: str) -> None:
        """Call this before the token is sent without TLS."""
        if not self._may_go_in_clear:
            raise InputError(
                f"{place} has no TLS, so others on the network could read your token. Ask the host "
                "for an https:// address, or add --trusted-network if you trust everyone on it."
            )

    def tls(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self._trusted)
        except OSError as error:
            raise InputError(f"cannot use {self._trusted} as a certificate: {error}") from None

    def call(self, path: str, upload: bytes | None = None) -> Any:
        """Get one of the API's addresses, or post a zip file to it, and return the reply's JSON."""
        method, headers = (
            ("GET", {}) if upload is None else ("POST", {"Content-Type": "application/zip"})
        )
        try:
            with self._http.stream(method, path, content=upload, headers=headers) as response:
                body = next(response.iter_bytes(_MAX_REPLY), b"")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Failure(f"cannot reach {self.url}: {error}") from None
        if response.is_error:
            reason = f"it answered {response.status_code} {response.reason_phrase}"
            with suppress(ValueError, KeyError, TypeError):
                reason = json.loads(body)["error"]
            # A proxy answers 502 while the contest restarts, which is worth waiting out.
            kind = Failure if response.is_server_error else InputError
            raise kind(f"{self.url} refused: {reason}")
        try:
            return json.loads(body)
        except ValueError:
            raise InputError(f"{self.url} does not answer as a Croupier contest does") from None
