"""`serve`, and the host's `contest` commands."""

import logging
import re
import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tournaments import api
from tournaments.cli import printing
from tournaments.cli.options import Jobs
from tournaments.cli.progress import shown
from tournaments.cli.streams import say, tell
from tournaments.contest import entrants as people
from tournaments.contest import recess
from tournaments.contest.containing import in_a_line
from tournaments.contest.final import check_ready, final_tournament, note_place
from tournaments.contest.keeping import back_up
from tournaments.files.contest import read_contest
from tournaments.model import text
from tournaments.model.errors import InputError, suggest
from tournaments.processes.process import processors
from tournaments.running import runner
from tournaments.running.progress import Tracker
from tournaments.store.contest import changing, reading

Folder = Annotated[Path, Argument(metavar="DIR", help="The contest's --out folder.")]
Entrant = Annotated[str, Argument(metavar="NAME", help="The entrant.")]
Family = Annotated[str, Argument(metavar="NAME", help="The bot's entrant or name.")]


class _HarmlessLog(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return text.harmless(super().formatMessage(record)).replace("\n", "\n    ")

    def formatException(self, ei: Any) -> str:
        return text.harmless(f"    {in_a_line(ei[1])}")


def serve(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A tournament file. Its bots seed the ladder.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the contest is stored.")],
    host: Annotated[str, Option(metavar="ADDRESS")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535)] = 8000,
    bots_port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="For remote bots.", show_default="any")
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
    jobs: Jobs = None,
) -> None:
    """Example: examples/contest.toml --out club"""
    if public_url is not None and not re.fullmatch(r"https?://[^\s/?#]+/?", public_url):
        raise InputError(f"--public-url {public_url[:60]!r} is not like https://club.example")
    tournament, settings = read_contest(file)
    if bool(tls_cert) != bool(tls_key):
        raise InputError("--tls-cert and --tls-key go together")
    try:
        from tournaments.web import serving
    except ImportError:
        raise InputError(
            "`serve` needs the web extra. In Croupier's folder: pip install '.[web]'"
        ) from None
    handler = logging.StreamHandler()
    handler.setFormatter(_HarmlessLog("%(asctime)s %(levelname)s %(message)s"))
    serving.log.addHandler(handler)
    serving.log.setLevel(logging.INFO)

    def announce(url: str) -> None:
        tell(f"{settings.title} is at {url}")
        tell(f"To add an entrant: croupier contest invite {shlex.quote(str(out))} NAME")

    network = serving.Network(
        host,
        port,
        bots_port,
        (tls_cert, tls_key) if tls_cert and tls_key else None,
        behind_proxy,
        public_url and public_url.rstrip("/"),
    )
    serving.serve(tournament, settings, out, network, jobs or processors(), announce)


def invite(folder: Folder, name: Entrant) -> None:
    """Example: club Ana"""
    with changing(folder) as store:
        token = people.invite(store, name)
    say(f"The token for {name}. It is shown only now, and replaces any earlier one:")
    print(token)


def revoke(folder: Folder, name: Entrant) -> None:
    """Example: club Ana"""
    with changing(folder) as store:
        people.revoke(store, name)
    tell(f"{name} can no longer sign in. Their uploaded bot plays on until it is disabled.")


def disable(folder: Folder, name: Family) -> None:
    """Example: club Ana"""
    with changing(folder) as store:
        family = people.set_disabled(store, name, True)
    tell(f"{family} is disabled, in every version. It finishes the blocks that it is in.")


def enable(folder: Folder, name: Family) -> None:
    """Example: club Ana"""
    with changing(folder) as store:
        family = people.set_disabled(store, name, False)
    tell(f"{family} is enabled.")


def entrants(folder: Folder) -> None:
    """Example: club"""
    with reading(folder) as store:
        latest = {each.entrant: each.name for each in store.latest_good()}
        off, tokens = store.disabled(), store.tokens()
        rows = [
            (
                name,
                "valid" if hashed else "revoked",
                latest.get(name, "none"),
                "disabled" * (name in off),
            )
            for name, hashed in tokens.items()
        ]
        print(text.columns([("Entrant", "Token", "Bot", ""), *rows], left=range(4)))
        print(f"Submissions are {'closed' if store.fact('closed') else 'open'}.")


def close(folder: Folder) -> None:
    """Example: club"""
    with changing(folder) as store:
        store.set_fact("closed", True)
    print("Submissions are closed. The ladder plays on.")


def reopen(folder: Folder) -> None:
    """Example: club"""
    with changing(folder) as store:
        store.set_fact("closed", False)
    print("Submissions are open.")


def source(
    folder: Folder,
    name: Annotated[str, Argument(metavar="NAME", help="A version.")],
    out: Annotated[Path, Option(metavar="FILE")],
) -> None:
    """Example: club 'Ana v2' --out ana.zip"""
    with reading(folder) as store:
        known = {each.name: each for each in store.submissions()}
        if name not in known:
            raise InputError(f"there is no version {name!r}. {suggest(name, known)}")
        with out.open("xb") as file:
            file.write(store.archive_of(known[name]))


def backup(folder: Folder, out: Annotated[Path, Option(metavar="DIR")]) -> None:
    """Example: club --out saved"""
    held = ", ".join(["its store", *back_up(folder, out)])
    tell(
        f"{out} now holds the whole contest: {held}. To restore it, serve with that "
        "--out. The folders of any bots that its file names are yours to copy."
    )


def final(
    folder: Folder,
    out: Annotated[Path | None, Option(metavar="DIR", show_default="DIR/final")] = None,
    rounds: Annotated[int | None, Option(metavar="N", min=1, show_default="the file's")] = None,
    balanced: Annotated[
        bool, Option("--balanced", help="For a field too large for all groups.")
    ] = False,
    with_house: Annotated[
        bool, Option("--with-house", help="Include the file's own bots.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Example: club --rounds 20"""
    out = out or folder / "final"
    check_ready(folder)
    runner.prepare_sandbox([], [folder])
    with recess.call(folder, say):
        tournament = final_tournament(folder, rounds, balanced, with_house, say)
        note_place(folder, out)
        with shown() as progress:
            runner.host(tournament, out, runner.Options(jobs or processors()), Tracker(progress))
    printing.print_standings(api.standings(out), out)
    printing.print_notes(out)
