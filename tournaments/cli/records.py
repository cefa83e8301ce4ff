"""`replay`, `logs`, `export`, `publish`, `report` and `verify`."""

import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from referee.errors import GameError
from referee.game import NOBODY
from tournaments.cli.options import Folder, Force, Runs, name_argument, name_option, not_both
from tournaments.cli.streams import has_reader, say, tell
from tournaments.model import game_files, text
from tournaments.model.errors import InputError, suggest
from tournaments.model.people import DisplayNames
from tournaments.model.proof import history
from tournaments.model.setup import Setup
from tournaments.model.stretches import SECRET_ONLY
from tournaments.platform.resources import processors
from tournaments.records import exporting, publishing, replaying, tables, verifying
from tournaments.records.combining import as_one_store
from tournaments.records.game_file import GameFile, read_game_file
from tournaments.records.narrating import EVERYONE
from tournaments.records.rules_text import sandbox_note
from tournaments.records.transcript import transcript
from tournaments.store.naming import open_shown
from tournaments.store.unplayed import how_far, will_go_on


def replay(
    folder: Folder,
    match: Annotated[int, Argument(metavar="[MATCH]", help="The match's number.")] = 1,
    number: Annotated[int, Argument(metavar="[GAME]", help="The game's number in its match.")] = 1,
    seat: Annotated[
        str | None,
        name_option(
            "--seat",
            metavar="SEAT",
            help="Show what one seat saw and printed. Give its number or its bot.",
        ),
    ] = None,
    everyone: Annotated[bool, Option("--all", help="Show every hand.")] = False,
) -> None:
    """DIR may also be a game that you have downloaded from a contest.

    Example: out 12 3 --seat 0
    """
    not_both(seat=seat, all=everyone)
    if file := read_game_file(folder):
        viewer = EVERYONE if everyone else _seat(seat, file.excerpt.last.bots)
        return tell(transcript(file.excerpt, viewer, {}))
    with open_shown(folder) as store:
        excerpt = replaying.Excerpt.of(store, match, number)
        viewer = EVERYONE if everyone else _seat(seat, excerpt.last.bots)
        return tell(transcript(excerpt, viewer, replaying.remarks_of(store, excerpt.last, viewer)))


def _seat(given: str | None, bots: Sequence[str]) -> int:
    if given is None:
        return NOBODY
    choices = {name: bots.index(name) for name in bots} | {str(s): s for s in range(len(bots))}
    if given not in choices:
        raise InputError(f"this game has no seat {given!r}. {suggest(given, choices)}")
    return choices[given]


def _only(what: str) -> Any:
    return Option(metavar="N", min=1, max=10**12, help=f"Print only this {what}.")


def logs(
    folder: Folder,
    bot: Annotated[str, name_argument("BOT", "Its name in the standings.")],
    match: Annotated[int | None, _only("match")] = None,
    game: Annotated[int | None, _only("game of a match")] = None,
    move: Annotated[int | None, _only("move of a game")] = None,
    tags: Annotated[bool, Option("--tags", help="Say when each line was printed.")] = False,
) -> None:
    """With any option, lines are in the order of play, and tagged MATCH GAME MOVE.

    Example: out mybot --match 12 --game 3
    """
    with open_shown(folder) as store:
        output, printed = store.log(store.bot_id(bot)), False
        if not (tags or match or game or move):
            if output:
                tell(output.decode(errors="replace").replace("\r\n", "\n").removesuffix("\n"))
        else:
            for moment, said in store.remarks(store.bot_id(bot), match, game, move):
                tag, printed = f"[{moment.match} {moment.number} {moment.move or 'end'}] ", True
                tell(text.indent(said.decode(errors="replace"), tag))
            if output and not printed:
                say(f"Nothing that {bot} printed has that tag. With no option, you see the rest.")
    if not output:
        say(f"{bot} has printed nothing.")


def export(
    runs: Runs,
    form: Annotated[
        str,
        Option(
            "--format",
            metavar="NAME",
            help="The format: json, csv, parquet, or for poker phh or acpc.",
        ),
    ] = "json",
    turns: Annotated[
        bool, Option("--turns", help="Print each decision, with its turn, choice and outcome.")
    ] = False,
    bot: Annotated[
        str | None, name_option("--bot", metavar="BOT", help="Print only this bot's turns.")
    ] = None,
) -> None:
    """Example: out > games.jsonl"""
    form = form.lower()
    not_both(turns=turns, format=form not in ("json", *tables.FORMATS))
    if form == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not text, so send it to a file: > games.parquet")
    if bot and not turns:
        raise InputError("--bot goes with --turns")
    with as_one_store(runs) as folder, open_shown(folder) as store:
        if will_go_on(store):
            say(
                f"The tournament is not finished: it has {how_far(store)}. Games whose deals are "
                "still to be played are left out."
            )
        if form in tables.FORMATS:
            columns = tables.DECISION_COLUMNS if turns else tables.SEAT_COLUMNS
            rows = exporting.decision_rows(store, bot) if turns else tables.seat_rows(store)
            tables.write_table(
                form, columns, takewhile(lambda _: has_reader(), rows), sys.stdout.buffer
            )
            return
        lines = exporting.turn_lines(store, bot) if turns else exporting.lines(store, form)
        for line in takewhile(lambda _: has_reader(), lines):
            sys.stdout.buffer.write(f"{line}\n".encode())  # UTF-8, whatever the locale.


def publish(
    folder: Folder,
    out: Annotated[
        Path, Option(metavar="FILE", help="The file to write. A name in .gz compresses it.")
    ],
    real_names: Annotated[
        bool, Option("--real-names", help="Publish games that were played under real names.")
    ] = False,
    force: Force = False,
) -> None:
    """Example: out --out cup.jsonl.gz"""
    with open_shown(folder, public=True) as store:
        if store.has_real_names() and not real_names:
            raise InputError(
                "an earlier release played these games under people's real names. Its hashes cover "
                "those, so the file would hold them. `croupier report` leaves them out. If they "
                "may be public, add --real-names."
            )
        games = text.plural(publishing.publish(store.stored, out, force), "game")
    tell(f"Wrote {games} to {out}. Anyone can check it with `croupier verify`.")


def report(
    runs: Runs,
    out: Annotated[Path, Option(metavar="SITE", help="The folder to write the pages to.")],
    replays: Annotated[
        int, Option(metavar="N", min=0, max=10_000, help="How many games get a replay.")
    ] = 12,
    force: Force = False,
) -> None:
    """Example: out --out site"""
    from tournaments.web.static_pages.report import write_report

    with as_one_store(runs, public=True) as folder:
        write_report(folder, out, replays, force)
    print(f"Open {(out / 'index.html').resolve().as_uri()}")


def verify(
    place: Annotated[
        Path,
        Argument(
            metavar="DIR_OR_FILE", help="A tournament's folder, its published file, or one game."
        ),
    ],
    commitment: Annotated[
        list[str] | None,
        Option(
            metavar="HASH", help="The hash announced before play. Give each, if there were several."
        ),
    ] = None,
    fingerprint: Annotated[
        str | None, Option(metavar="HASH", help="The hash that was announced after play.")
    ] = None,
    game: Annotated[
        Path | None, Option(metavar="FILE", help="The game's .py file, if it was played from one.")
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, max=256, help="How many cores to use.")
    ] = None,
) -> None:
    """The exit code is 0 if every deal follows from the secret and every move from the rules.

    Example: out
    """
    try:
        if file := read_game_file(place):
            _take_game_file(file.excerpt.setup, game)
            return _verify_game(file, commitment, fingerprint)
        with publishing.open_evidence(place) as evidence:
            _take_game_file(evidence.setup, game)
            pledges = [stretch.commitment for stretch in evidence.stretches]
            if commitment and [c.strip().lower() for c in commitment] != pledges:
                raise verifying.Unsound(f"its commitments are not those given: {pledges}")
            verdict = verifying.verify(evidence, jobs or processors())
        if fingerprint is not None and fingerprint.strip().lower() != verdict.fingerprint:
            raise verifying.Unsound(f"its fingerprint is not the one given: {verdict.fingerprint}")
    except (verifying.Unsound, InputError) as error:
        raise verifying.Unsound(f"{place} does not verify: {error}") from None
    if not evidence.setup.format.kind.ends:
        print(
            f"Verified {text.plural(verdict.games, 'game')} in the ladder's finished blocks: every "
            "deal follows from its block's secret, and every move and place from the rules. A "
            "ladder has no schedule, so this cannot show that no game is missing.\n"
            f"Fingerprint: {verdict.fingerprint}"
        )
        return None
    source = "the fixed deals" if evidence.setup.format.deals else "the secret"
    weak = any(stretch.form == SECRET_ONLY for stretch in evidence.stretches)
    print(
        f"Verified {text.plural(verdict.games, 'game')}: every deal follows from {source}, every "
        "move and place from the rules, and no game "
        f"{'of the schedule that it states ' * weak}is missing or added."
    )
    for pledge in pledges:
        print(f"Commitment:  {pledge}")
    print(f"Fingerprint: {verdict.fingerprint}")
    print(f"Sandbox:     {sandbox_note(evidence.setup)}")
    if weak:
        print(
            "Note: this tournament has an old commitment, which covers only the secret. It does "
            "not prove the number of rounds, the rules, or which bot played under which name. "
            "An announced fingerprint shows that they have not been changed since it was announced."
        )
    if evidence.setup.format.timed:
        print(
            "Note: the clock decided how many rounds it had, so its commitment does not cover "
            "that. An announced fingerprint does."
        )
    shown = DisplayNames().with_versions(evidence.setup.versions()).shown
    for change in (*history(evidence.setup, evidence.stretches, shown), *evidence.amendments):
        tell(f"Note: {change}")
    if evidence.paused_after:
        print(f"Note: it has been played through round {evidence.paused_after:,}, and is not over.")
    return None


def _take_game_file(setup: Setup, given: Path | None) -> None:
    """A record never brings code with it. Whoever verifies it chooses what to run."""
    if given and not setup.game_hash:
        raise GameError(f"{setup.game!s:.60} was not played from a file, so leave --game out")
    if given:
        game_files.keep_if_same(given, str(setup.game_hash))
    elif setup.game_hash:
        raise GameError(
            f"the game {setup.game!r:.60} was played from a file, which a record does not hold. "
            "Get it from the host, read it, since it will run as a program, and add "
            "--game FILE.py. "
            f"Its SHA-256 is {setup.game_hash!s:.64}."
        )


def _verify_game(file: GameFile, commitments: list[str] | None, fingerprint: str | None) -> None:
    pledge = file.stretch.commitment
    if fingerprint is not None:
        raise InputError("a fingerprint is of a whole tournament, and this is one game")
    if commitments and pledge not in (each.strip().lower() for each in commitments):
        raise verifying.Unsound(f"its commitment is not the one given: {pledge}")
    verifying.verify_game(file)
    tell(
        f"Verified {file.excerpt.last.name}: its deal follows from the secret, and every move and "
        f"place from the rules.\nCommitment: {pledge}"
    )
