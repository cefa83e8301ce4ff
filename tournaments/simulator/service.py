"""What each of the simulator's calls does."""

import random
import sys
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, repeat
from operator import sub
from statistics import fmean

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import settled
from referee.game import Move, find
from referee.protocol import wire
from referee.protocol.feed import ReceivedTurn
from referee.simulation import NO_DEAL, Beliefs, NoDealFound, Simulation, moves_of
from tournaments.house.search import (
    outcomes,
    promising_moves,
    random_style,
    seconds_to_search,
    some_amounts,
    standard_error,
    style_of,
)

KEPT_POSITIONS = 50_000
KEPT_TABLES = 1_000
MAX_SAMPLES = 1_000_000
SAMPLES = 20


class SimulatorService:
    """Its methods raise `ValueError` with the reason for a request that cannot be met."""

    def __init__(self) -> None:
        self._positions: OrderedDict[int, Simulation] = OrderedDict()  # Least recently used first.
        self._ids = count(1)
        self._tables: OrderedDict[str, Beliefs] = OrderedDict()

    def _beliefs(self, request: pb.SampleRequest | pb.PlayOutRequest) -> Beliefs:
        """A game with no sampler of its own is quicker to guess from the table's earlier turns."""
        turn = request.turn
        if not turn.game:
            raise ValueError("it needs a turn that the referee has sent")
        beliefs = self._tables.pop(turn.table, None)
        if not (beliefs and beliefs.leads_to(turn)):
            beliefs = Beliefs(every_turn=False)
        beliefs.see(ReceivedTurn(turn, request.welcome))
        self._tables[turn.table] = beliefs
        if len(self._tables) > KEPT_TABLES:
            self._tables.popitem(last=False)
        return beliefs

    def sample(self, request: pb.SampleRequest) -> pb.SampleResponse:
        game = self._beliefs(request).sample(random.Random(request.seed))
        return pb.SampleResponse(position=self._keep(game))

    def apply(self, request: pb.ApplyRequest) -> pb.ApplyResponse:
        game = self._find(request.position).clone()
        for text in request.moves:
            game.play(text)
        return pb.ApplyResponse(position=self._keep(game))

    def play_out(self, request: pb.PlayOutRequest) -> pb.PlayOutResponse:
        options, rng = request.options, random.Random(request.turn.seed)
        if not 0 <= options.samples <= MAX_SAMPLES:
            raise ValueError(f"`samples` must be from 1 to {MAX_SAMPLES:,}")
        seconds = options.seconds or seconds_to_search(request.welcome, request.turn)
        deadline = time.monotonic() + seconds
        beliefs = None if options.position else self._beliefs(request)
        try:
            first = beliefs.sample(rng, seconds) if beliefs else self._find(options.position)
        except NoDealFound:
            return pb.PlayOutResponse(outcomes=_unsearched(request.turn, options.moves))
        if first.over:
            raise ValueError("the game is over, so there is no move to play out")
        style = style_of(first.ruleset)
        if options.moves:
            moves: Sequence[Move] = [first.legal(text) for text in options.moves]
        else:
            moves = (
                promising_moves(style, first) if options.promising else some_amounts(first.state)
            )
        if options.random:
            style = replace(random_style(random.Random(rng.random())), candidates=style.candidates)
        samples: Iterator[Simulation] = style.samples(beliefs, rng) if beliefs else repeat(first)
        rows = []
        for row in islice(outcomes(samples, style, moves), options.samples or SAMPLES):
            rows.append(row)
            if time.monotonic() > deadline:
                break
        columns = list(zip(*rows, strict=True))
        found = (_outcome(first, *each, columns[0]) for each in zip(moves, columns, strict=True))
        return pb.PlayOutResponse(outcomes=found)

    def _find(self, position: int) -> Simulation:
        if position not in self._positions:
            raise ValueError(
                f"there is no position {position}: only the {KEPT_POSITIONS:,} last used are kept"
            )
        self._positions.move_to_end(position)
        return self._positions[position]

    def _keep(self, game: Simulation) -> pb.Position:
        position = pb.Position(id=next(self._ids))
        self._positions[position.id] = game
        if len(self._positions) > KEPT_POSITIONS:
            self._positions.popitem(last=False)
        for seat in range(game.ruleset.seats):
            for pile in game.view(seat).piles:
                if pile.name == "hand" and pile.owner == seat:
                    position.hands.add(**pile._asdict())
        if game.over:
            position.places[:], position.scores[:] = game.places(), game.scores() or ()
        else:
            heading = wire.heading("", game.to_move, 0, game.ruleset)
            turn = wire.turn(position.id, 0, heading, (), game.view(game.to_move), game.moves())
            position.turn.CopyFrom(pb.Batch.FromString(turn).turns[0])
        return position


def _unsearched(turn: pb.Turn, wanted: Sequence[str]) -> Iterator[pb.Outcome]:
    """Yield an outcome with no play-outs for each move, so that the bot can still choose."""
    print(NO_DEAL, file=sys.stderr, flush=True)
    moves = moves_of(turn)
    for text in wanted or [settled(move).text for move in moves]:
        index = next((n for n, move in enumerate(moves) if find([move], text)), None)
        if index is None:
            raise ValueError(f"{text!r:.60} is not legal")
        yield pb.Outcome(move=index, amount=(find(moves, text) or moves[0]).amount, text=text)


def _outcome(
    game: Simulation, move: Move, results: Sequence[float], baseline: Sequence[float]
) -> pb.Outcome:
    texts = [each.text for each in game.moves()]
    return pb.Outcome(
        move=texts.index(move.text if move.text in texts else move.text.rpartition(" ")[0]),
        amount=move.amount,
        text=move.text,
        mean=fmean(results),
        error=standard_error(list(map(sub, results, baseline))),
        play_outs=len(results),
    )
