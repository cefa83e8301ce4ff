"""Tries a fragile game's options in another process, which they can abort without harm."""

import json
import os
import resource
import subprocess
import sys
from contextlib import suppress

from referee.errors import BadRules, RefereeError
from referee.game import NOBODY, Game, Rules
from referee.games import registry
from referee.records import Fixture, Record
from referee.ruleset import Ruleset, usual_seats
from referee.table import Table

SECONDS = 60
_MEMORY = 8 * 2**30
_REFUSED = 2


def vet(game: Game, seats: int | None, rules: Rules) -> None:
    """Raise `BadRules` unless a game can be played, and comes out the same twice."""
    if not game.fragile:
        return
    command = [sys.executable, "-P", "-m", __name__, json.dumps([game.name, seats, dict(rules)])]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BadRules(
            f"{game.name} took over {SECONDS} s to play a game under these rules"
        ) from None
    last = done.stderr.strip().rpartition("\n")[2][:400]
    if done.returncode == _REFUSED:
        raise BadRules(last)
    if done.returncode:
        raise BadRules(f"{game.name} cannot be played so: it aborted. {last}".strip())


def _play(ruleset: Ruleset) -> tuple[Record, list[bytes]]:
    table, turns = Table(ruleset, Fixture.friendly([""] * ruleset.seats, b"vetting")), []
    while table.to_move != NOBODY:
        turns.append(table.turn(1))
        table.play(table.legal[len(turns) * 7919 % 1009 % len(table.legal)])
    return table.end_game(), turns


def _main(name: str, seats: int | None, rules: Rules) -> None:
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, _MEMORY)):
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (most, most))
    try:
        game = registry.load(name)
        ruleset = Ruleset.of(game, seats or usual_seats(game, rules), rules)
        if _play(ruleset) != _play(ruleset):
            raise BadRules(f"{name} cannot be run fairly: the same chance and moves gave two games")
    except RefereeError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(_REFUSED)


if __name__ == "__main__":
    _main(*json.loads(sys.argv[1]))
