"""The simulator, which has the rules of every game."""

import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from croupier.v1 import SIMULATOR
from croupier.v1 import referee_pb2 as pb
from croupier_bot.calls import grpc, open_channel
from croupier_bot.turn import Turn


class Simulator:
    """Plays games on by the real rules, from what a turn shows.

    Making one starts it as a child of this process. Do so before `run`. Its methods raise
    `ValueError`, with the reason, if a request cannot be met.
    """

    is_started = False
    """Whether there is one, so that each turn must come with its game's history."""

    def __init__(self) -> None:
        python = os.environ.get("CROUPIER_PYTHON", sys.executable)
        command, pipe = [python, "-P", "-m", "tournaments.simulator"], subprocess.PIPE
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        assert self._child.stdout
        if not (line := self._child.stdout.readline()):
            raise RuntimeError("the simulator did not start")
        address, token = line.split()
        self._channel = open_channel(address, keepalive=False)
        self._metadata = (("authorization", f"Bearer {token}"),)
        Simulator.is_started = True

    def play_out(
        self,
        turn: Turn,
        samples: int = 20,
        seconds: float = 0,
        moves: Sequence[str] = (),
        promising: bool = False,
        random: bool = False,
        position: int = 0,
    ) -> Sequence[pb.Outcome]:
        """Play moves out to the end of the game, in many guesses at the hidden cards."""
        options = pb.PlayOutOptions(
            samples=samples,
            seconds=seconds,
            moves=moves,
            promising=promising,
            random=random,
            position=position,
        )
        request = pb.PlayOutRequest(welcome=turn.welcome, turn=turn.message, options=options)
        return pb.PlayOutResponse.FromString(self._call("PlayOut", request)).outcomes

    def sample(self, turn: Turn, seed: int) -> pb.Position:
        """Return the game at this turn, with the hidden cards dealt as they could be."""
        request = pb.SampleRequest(welcome=turn.welcome, turn=turn.message, seed=seed)
        return pb.SampleResponse.FromString(self._call("Sample", request)).position

    def apply(self, position: pb.Position, *moves: str) -> pb.Position:
        """Return the position after the moves with these texts."""
        request = pb.ApplyRequest(position=position.id, moves=moves)
        return pb.ApplyResponse.FromString(self._call("Apply", request)).position

    def expand(
        self,
        positions: Sequence[pb.Position],
        samples: int = 0,
        promising: bool = False,
        random: bool = False,
        children: bool = True,
    ) -> Sequence[pb.Expansion]:
        """Try the moves of many positions in one call, and play each out `samples` times."""
        request = pb.ExpandRequest(
            positions=[position.id for position in positions],
            options=pb.PlayOutOptions(samples=samples, promising=promising, random=random),
            only_outcomes=not children,
        )
        return pb.ExpandResponse.FromString(self._call("Expand", request)).expansions

    def _call(self, method: str, request: Any) -> bytes:
        call: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        call = self._channel.unary_unary(f"/{SIMULATOR}/{method}")
        try:
            return call(request.SerializeToString(), metadata=self._metadata)
        except grpc.RpcError as error:
            raise ValueError(f"the simulator failed: {error.details()}") from None
