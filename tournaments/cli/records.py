"""`replay`, `logs`, `export`, `publish`, `report` and `verify`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from itertools import takewhile

from referee.game import NOBODY
from referee.records import Record
from tournaments.cli.streams import has_reader
from tournaments.model import text
from tournaments.model.errors import InputError, suggest
from tournaments.model.setup import Setup
from tournaments.model.stretches import SECRET_ONLY
from tournaments.results import publishing, replaying, verifying
from tournaments.store.reader import open_store


def replay(arguments: Namespace) -> None:
    with open_store(arguments.folder) as store:
        records = replaying.games_up_to(store, arguments.match, arguments.number)
        viewer = replaying.EVERYONE if arguments.all else _seat(arguments.seat, records[-1].bots)
        print(replay_text(store.setup, records, viewer))


def _seat(given: str | None, bots: Sequence[str]) -> int:
    if given is None:
        return NOBODY
    choices = {name: seat for seat, name in enumerate(bots)} | {str(s): s for s in range(len(bots))}
    if given not in choices:
        raise InputError(f"this game has no seat {given!r}. {suggest(given, choices)}")
    return choices[given]


def replay_text(setup: Setup, records: Sequence[Record], viewer: int) -> str:
    record, names = records[-1], records[-1].bots
    views = {NOBODY: "as the table saw it", replaying.EVERYONE: "with every hand shown"}
    view = views.get(viewer) or f"as {names[viewer]} saw it"
    lines = [
        f"{setup.game.capitalize()}, {record.name}, {view}",
        "Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names)),
    ]
    faults = {fault.move + 1: fault for fault in record.faults}
    for number, frame in enumerate(replaying.frames(setup, records, viewer)):
        if fault := faults.get(number):
            # The detail can quote the bot's output, and so its hand.
            detail = f": {fault.detail}" if viewer in (fault.seat, replaying.EVERYONE) else ""
            lines.append(f"   !  {names[fault.seat]} forfeits ({fault.kind}){detail}")
            lines.append("      The referee plays that seat from here.")
        for index, event in enumerate(frame.events):
            line = (
                f"{number if number and not index else '':>4}  {replaying.describe(event, names)}"
            )
            held = [p.cards for p in frame.piles if p[:2] == ("hand", event.seat) and p.cards]
            if number and not index and held and event.seat == record.movers[number - 1]:
                line += " " * (44 - text.width(line)) + f"  holds {' '.join(held[0])}"
            lines.append(line)
    placed = sorted(zip(record.places, names, strict=True))
    lines.append("Places: " + ", ".join(f"{place} {name}" for place, name in placed))
    return text.harmless("\n".join(lines))


def logs(arguments: Namespace) -> None:
    with open_store(arguments.folder) as store:
        output = store.log(store.bot_id(arguments.bot))
    if output:
        print(text.harmless(output.decode(errors="replace")).removesuffix("\n"))
    else:
        print(text.harmless(f"{arguments.bot} has printed nothing."), file=sys.stderr)


def export(arguments: Namespace) -> None:
    with open_store(arguments.folder) as store:
        for record in takewhile(lambda _: has_reader(), store.records()):
            print(record.to_line(store.setup.game))


def publish(arguments: Namespace) -> None:
    with open_store(arguments.folder) as store:
        publishing.publish(store, arguments.out)
        written = f"Wrote {text.plural(store.count(), 'game')} to {arguments.out}."
    print(text.harmless(f"{written} Anyone can check it with `croupier verify`."))


def report(arguments: Namespace) -> None:
    from tournaments.web.report import write_report  # It loads numpy and Jinja.

    write_report(arguments.folder, arguments.out, arguments.replays)
    print(f"Open {(arguments.out / 'index.html').resolve().as_uri()}")


def verify(arguments: Namespace) -> None:
    try:
        with publishing.open_evidence(arguments.place) as evidence:
            pledges = [stretch.commitment for stretch in evidence.stretches]
            if (
                arguments.commitment
                and [c.strip().lower() for c in arguments.commitment] != pledges
            ):
                raise verifying.Unsound(f"its commitments are not those given: {pledges}")
            verdict = verifying.verify(evidence)
        announced = arguments.fingerprint
        if announced is not None and announced.strip().lower() != verdict.fingerprint:
            raise verifying.Unsound(f"its fingerprint is not the one given: {verdict.fingerprint}")
    except (verifying.Unsound, InputError) as error:
        raise verifying.Unsound(f"{arguments.place} does not verify: {error}") from None
    source = "the fixed deals" if evidence.setup.deals else "the secret"
    weak = any(stretch.form == SECRET_ONLY for stretch in evidence.stretches)
    print(
        f"Verified {text.plural(verdict.games, 'game')}: every deal follows from {source}, every "
        "move and place from the rules, and no game "
        f"{'of the schedule that it states ' * weak}is missing or added."
    )
    for pledge in pledges:
        print(f"Commitment:  {pledge}")
    print(f"Fingerprint: {verdict.fingerprint}")
    if weak:
        print(
            "Note: this tournament has an old commitment, which covers only the secret. It does "
            "not prove the number of rounds, the rules, or which bot played under which name. "
            "An announced fingerprint shows that they have not been changed since it was announced."
        )
    for amendment in evidence.amendments:
        print(text.harmless(f"Note: {amendment}"))
