"""`serve`."""

import logging
import re
import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tournaments.cli.options import Jobs, TrustedNetwork
from tournaments.cli.streams import tell
from tournaments.contest.client import is_loopback
from tournaments.contest.folder import read_this_season
from tournaments.contest.supervision import describe_error
from tournaments.model import text
from tournaments.model.errors import InputError, missing_extra
from tournaments.platform.resources import processors


class _HarmlessLog(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return text.harmless(super().formatMessage(record)).replace("\n", "\n    ")

    def formatException(self, ei: Any) -> str:
        return text.harmless(f"    {describe_error(ei[1])}")


def serve(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A tournament file. Its bots start the ladder off.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the contest is stored.")],
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="The site's port.")] = 8000,
    bots_port: Annotated[
        int,
        Option(
            metavar="N",
            min=0,
            max=65535,
            help="The port for bots that play from elsewhere, or for a proxy to pass them to.",
            show_default="any",
        ),
    ] = 0,
    tls_cert: Annotated[
        Path | None, Option(metavar="FILE", help="A PEM certificate, for both ports.")
    ] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="Its private key.")] = None,
    behind_proxy: Annotated[
        bool, Option("--behind-proxy", help="Trust X-Forwarded-For, -Host and -Proto.")
    ] = False,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="The site's address, as entrants know it.")
    ] = None,
    trusted_network: TrustedNetwork = False,
    jobs: Jobs = None,
) -> None:
    """Example: examples/contest.toml --out club"""
    if public_url is not None and not re.fullmatch(r"https?://[^\s/?#]+/?", public_url):
        raise InputError(f"--public-url {public_url[:60]!r} is not like https://club.example")
    read_this_season(file, out)
    if bool(tls_cert) != bool(tls_key):
        raise InputError("--tls-cert and --tls-key go together")
    if not (tls_cert or trusted_network or is_loopback(host)):
        raise InputError(
            f"on {host or 'every address'} without TLS, others on the network could read every "
            "token and sign in as anyone. Give --tls-cert and --tls-key, or stay on 127.0.0.1 "
            "behind a proxy, or add --trusted-network if you trust everyone on it."
        )
    try:
        from tournaments.web.server import serving
    except ImportError:
        raise missing_extra("`serve` needs the web extra", "web") from None
    handler = logging.StreamHandler()
    handler.setFormatter(_HarmlessLog("%(asctime)s %(levelname)s %(message)s"))
    serving.log.addHandler(handler)
    serving.log.setLevel(logging.INFO)

    def announce(title: str, url: str, link: str | None) -> None:
        tell(f"{title} is at {url}")
        tell(f"To add an entrant: croupier contest invite {shlex.quote(str(out))} NAME")
        if link:
            tell(f"The host's pages, shown only now: {link}")
        else:
            tell(
                f"For a new link to the host's pages: croupier contest host {shlex.quote(str(out))}"
            )

    network = serving.Network(
        host,
        port,
        bots_port,
        (tls_cert, tls_key) if tls_cert and tls_key else None,
        behind_proxy,
        public_url and public_url.rstrip("/"),
    )
    serving.serve(file, out, network, jobs or processors(), announce)
