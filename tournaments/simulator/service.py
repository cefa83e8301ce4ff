"""What each of the simulator's calls does."""

import math
import random
import sys
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import settled
from referee.game import Move, find
from referee.protocol import wire
from referee.protocol.feed import ReceivedTurn
from referee.simulation import NO_DEAL, Beliefs, NoDealFound, Simulation, moves_of
from tournaments.house.plain_styles import some_amounts
from tournaments.house.search import (
    Results,
    Search,
    any_samples,
    promising_moves,
    seconds_to_search,
    style_of,
)

MAX_CHILDREN = 20_000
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
        seconds = options.seconds or seconds_to_search(request.welcome, request.turn)
        deadline = time.monotonic() + seconds
        beliefs = None if options.position else self._beliefs(request)
        try:
            first = beliefs.sample(rng, seconds) if beliefs else self._find(options.position)
        except NoDealFound:
            return pb.PlayOutResponse(outcomes=_unsearched(request.turn, options.moves))
        if first.over:
            raise ValueError("the game is over, so there is no move to play out")
        moves, search = _moves_to_try(first, options), _search(first, beliefs, options, rng)
        search.play(moves, options.samples or SAMPLES, deadline)
        response = pb.PlayOutResponse()
        _add_outcomes(response.outcomes, first, moves, search.results)
        return response

    def expand(self, request: pb.ExpandRequest) -> pb.ExpandResponse:
        response, options, children = pb.ExpandResponse(), request.options, 0
        for number, game in [(each, self._find(each)) for each in request.positions]:
            expansion, results = response.expansions.add(), {}
            moves = [] if game.over else _moves_to_try(game, options)
            if (children := children + len(moves)) > MAX_CHILDREN:
                raise ValueError(f"one call can try up to {MAX_CHILDREN:,} moves")
            if moves and options.samples:
                search = _search(game, None, options, random.Random(number))
                search.play(moves, options.samples, math.inf)
                results = search.results
            _add_outcomes(expansion.outcomes, game, moves, results)
            for move in () if request.only_outcomes else moves:
                (child := game.clone()).play(move)
                self._describe(child, expansion.children.add())
        return response

    def _find(self, position: int) -> Simulation:
        if position not in self._positions:
            raise ValueError(
                f"there is no position {position}: only the {KEPT_POSITIONS:,} last used are kept"
            )
        self._positions.move_to_end(position)
        return self._positions[position]

    def _keep(self, game: Simulation) -> pb.Position:
        self._describe(game, position := pb.Position())
        for seat in range(game.ruleset.seats):
            for pile in game.view(seat).piles:
                if pile.name == "hand" and pile.owner == seat:
                    position.hands.add(**pile._asdict())
        return position

    def _describe(self, game: Simulation, position: pb.Position) -> None:
        """Keep a game, and fill in all of its position but the hands."""
        position.id = number = next(self._ids)
        self._positions[number] = game
        if len(self._positions) > KEPT_POSITIONS:
            self._positions.popitem(last=False)
        if game.over:
            position.places[:], position.scores[:] = game.places(), game.scores() or ()
            return
        seat, ruleset = game.to_move, game.ruleset
        fields = wire.heading("", seat, 0, ruleset)
        if ruleset.features.text:
            fields += wire.text(game.text(seat))
        turn = wire.turn(number, 0, fields, (), game.view(seat), game.moves())
        position.MergeFromString(turn)  # A batch's turns have the field number of a position's.


def _moves_to_try(game: Simulation, options: pb.PlayOutOptions) -> list[Move]:
    if options.moves:
        return [game.legal(text) for text in options.moves]
    if options.promising:
        return promising_moves(style_of(game.ruleset), game)
    return some_amounts(game.state)


def _search(
    game: Simulation, beliefs: Beliefs | None, options: pb.PlayOutOptions, rng: random.Random
) -> Search:
    if not 0 <= options.samples <= MAX_SAMPLES:
        raise ValueError(f"`samples` must be from 1 to {MAX_SAMPLES:,}")
    style = style_of(game.ruleset)
    if options.random:
        style = replace(style.at_random(random.Random(rng.random())), samples=any_samples)
    return Search(style, game, beliefs, rng)


def _unsearched(turn: pb.Turn, wanted: Sequence[str]) -> Iterator[pb.Outcome]:
    """Yield an outcome with no play-outs for each move, so that the bot can still choose."""
    print(NO_DEAL, file=sys.stderr, flush=True)
    moves = moves_of(turn)
    for text in wanted or [settled(move).text for move in moves]:
        index = next((n for n, move in enumerate(moves) if find([move], text)), None)
        if index is None:
            raise ValueError(f"{text!r:.60} is not legal")
        yield pb.Outcome(move=index, amount=(find(moves, text) or moves[0]).amount, text=text)


def _add_outcomes(
    outcomes: Any, game: Simulation, moves: Sequence[Move], results: Mapping[Move, Results]
) -> None:
    indexes = {move.text: index for index, move in enumerate(game.moves())}
    for move in moves:
        text = move.text if move.text in indexes else move.text.rpartition(" ")[0]
        outcome = outcomes.add(move=indexes[text], amount=move.amount, text=move.text)
        if found := results.get(move):
            outcome.mean, outcome.error = found.total / found.play_outs, found.error
            outcome.play_outs = found.play_outs
