"""Tries a fragile game's options in another process, which they can abort without harm."""

import json
import os
import subprocess
import sys

from referee.engine.match import Match
from referee.engine.records import Fixture, Record
from referee.errors import BadRules, RefereeError
from referee.game import NOBODY, Game, Rules
from referee.games import registry
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset, usual_seats
from tournaments.platform.resources import limit_own_memory

SECONDS = 60
_MEMORY = 8 * 2**30
_REFUSED = 2


def check_fragile_game(game: Game, seats: int | None, rules: Rules) -> None:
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
    match = Match(ruleset, Fixture.friendly([""] * ruleset.seats, b"vetting"))
    feed, turns = Feed(match), []
    while match.to_move != NOBODY:
        turns.append(feed.turn(1))
        moves = feed.encoder.offered
        match.play(moves[len(turns) * 7919 % 1009 % len(moves)])
    return feed.finish_game(), turns


def _main(name: str, seats: int | None, rules: Rules) -> None:
    limit_own_memory(_MEMORY)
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
