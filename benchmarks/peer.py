"""Thirteen on kaggle-environments, with our rules and `lowest`'s strategy: moves a second.

    python -m benchmarks.peer in-process|http SECONDS

This runs in the peer's own environment. One environment is reused, and agents get the same facts
as ours do.
"""

import logging
import socket
import subprocess
import sys
import time
from itertools import count
from typing import Any

import kaggle_environments

from referee.deals import shuffled
from referee.engine.match import Match
from referee.game import NOBODY
from referee.games.thirteen import Thirteen
from referee.ruleset import Ruleset

GAME = Thirteen()
SPECIFICATION = {
    "name": "thirteen",
    "title": "Thirteen",
    "description": "Thirteen",
    "version": "1.0.0",
    "agents": [4],
    "configuration": {"episodeSteps": 1000, "actTimeout": 10},
    "observation": {
        name: {"type": "array", "default": []} for name in ("moves", "piles", "events")
    },
    "action": {"type": "integer", "default": 0},
    "reward": {"type": "integer", "default": 0},
}


class Interpreter:
    def __init__(self) -> None:
        self._deals = count()
        self.moves = 0

    def __call__(self, state: list[Any], env: Any) -> list[Any]:
        if env.done:
            hands = GAME.deal(shuffled(b"bench", str(next(self._deals))), 4)
            self._match, self._heard = Match.dealt(Ruleset.of(GAME, 4), hands), [0] * 4
        else:
            self._match.play(self._legal[state[self._match.state.to_move].action])
            self.moves += 1
        match, seat = self._match, self._match.state.to_move
        for other, agent in enumerate(state):
            agent.status = "DONE" if seat == NOBODY else "ACTIVE" if other == seat else "INACTIVE"
            if seat == NOBODY:
                agent.reward = -match.places()[other]
        if seat != NOBODY:
            self._legal = match.state.moves()
            seen, unheard = state[seat].observation, match.events[self._heard[seat] :]
            seen.moves = [move.text for move in self._legal]
            seen.piles = [
                f"{p.name} {p.owner} {p.size} {' '.join(p.cards)}"
                for p in match.state.view(seat).piles
            ]
            seen.events = [f"{e.kind} {e.seat} {' '.join(e.cards_for(seat))}" for e in unheard]
            self._heard[seat] = len(match.events)
        return state

    _legal: Any


def lowest(observation: Any) -> int:
    return int(len(observation.moves) > 1 and observation.moves[0] == "pass")


def start_agent() -> tuple["subprocess.Popen[bytes]", str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "benchmarks.peer", "agent", str(port)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for _ in range(600):
        with socket.socket() as caller:
            if caller.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.1)
    return process, f"http://127.0.0.1:{port}/?agents[]=lowest"


def serve_agent(port: str) -> None:
    from kaggle_environments.main import main

    logging.disable(logging.INFO)
    sys.argv[1:] = ["http-server", "--host", "127.0.0.1", "--port", port]
    main()


def main(mode: str, amount: str) -> None:
    interpreter = Interpreter()
    definition = {
        "specification": SPECIFICATION,
        "interpreter": lambda state, env: interpreter(state, env),
        "renderer": lambda state, env: "",
        "html_renderer": lambda: "",
        "agents": {"lowest": lowest},
    }
    kaggle_environments.register("thirteen", definition)
    if mode == "agent":
        return serve_agent(amount)
    servers = [start_agent() for _ in range(4 if mode == "http" else 0)]
    try:
        environment, began = kaggle_environments.make("thirteen"), time.monotonic()
        while time.monotonic() - began < float(amount):
            last = environment.run([url for _, url in servers] if servers else [lowest] * 4)[-1]
            assert sorted(agent.reward for agent in last) == [-4, -3, -2, -1], last
        return print(interpreter.moves / (time.monotonic() - began))
    finally:
        for process, _ in servers:
            process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
