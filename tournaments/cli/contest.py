"""`serve`, and the host's `contest` commands."""

import logging
import shlex
from argparse import Namespace
from typing import Any

from tournaments.cli.host import run_and_print
from tournaments.cli.progress import say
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
from tournaments.store.contest import changing, reading


def _print(line: str) -> None:
    print(text.harmless(line), flush=True)


class _HarmlessLog(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return text.harmless(super().formatMessage(record)).replace("\n", "\n    ")

    def formatException(self, ei: Any) -> str:
        return text.harmless(f"    {in_a_line(ei[1])}")


def serve(arguments: Namespace) -> None:
    tournament, settings = read_contest(arguments.file)
    if bool(arguments.tls_cert) != bool(arguments.tls_key):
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
        _print(f"{settings.title} is at {url}")
        _print(f"To add an entrant: croupier contest invite {shlex.quote(str(arguments.out))} NAME")

    network = serving.Network(
        arguments.host,
        arguments.port,
        arguments.bots_port,
        (arguments.tls_cert, arguments.tls_key) if arguments.tls_cert else None,
        arguments.behind_proxy,
        arguments.public_url,
    )
    serving.serve(
        tournament, settings, arguments.out, network, arguments.jobs or processors(), announce
    )


def invite(arguments: Namespace) -> None:
    with changing(arguments.folder) as store:
        token = people.invite(store, arguments.name)
    say(f"The token for {arguments.name}. It is shown only now, and replaces any earlier one:")
    print(token)


def revoke(arguments: Namespace) -> None:
    with changing(arguments.folder) as store:
        people.revoke(store, arguments.name)
    _print(
        f"{arguments.name} can no longer sign in. Their uploaded bot plays on until it is disabled."
    )


def disable(arguments: Namespace) -> None:
    with changing(arguments.folder) as store:
        family = people.set_disabled(store, arguments.name, True)
    _print(f"{family} is disabled, in every version. It finishes the blocks that it is in.")


def enable(arguments: Namespace) -> None:
    with changing(arguments.folder) as store:
        family = people.set_disabled(store, arguments.name, False)
    _print(f"{family} is enabled.")


def entrants(arguments: Namespace) -> None:
    with reading(arguments.folder) as store:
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


def close(arguments: Namespace) -> None:
    with changing(arguments.folder) as store:
        store.set_fact("closed", True)
    print("Submissions are closed. The ladder plays on.")


def reopen(arguments: Namespace) -> None:
    with changing(arguments.folder) as store:
        store.set_fact("closed", False)
    print("Submissions are open.")


def source(arguments: Namespace) -> None:
    with reading(arguments.folder) as store:
        known = {each.name: each for each in store.submissions()}
        if arguments.name not in known:
            raise InputError(
                f"there is no version {arguments.name!r}. {suggest(arguments.name, known)}"
            )
        with arguments.out.open("xb") as file:
            file.write(store.archive_of(known[arguments.name]))


def backup(arguments: Namespace) -> None:
    held = ", ".join(["its store", *back_up(arguments.folder, arguments.out)])
    _print(
        f"{arguments.out} now holds the whole contest: {held}. To restore it, serve with that "
        "--out. The folders of any bots that its file names are yours to copy."
    )


def final(arguments: Namespace) -> None:
    folder, out = arguments.folder, arguments.out or arguments.folder / "final"
    check_ready(folder)
    runner.prepare_sandbox([], [folder])
    with recess.call(folder, say):
        tournament = final_tournament(
            folder, arguments.rounds, arguments.balanced, arguments.with_house, say
        )
        note_place(folder, out)
        run_and_print(tournament, out, runner.Options(arguments.jobs or processors()))
