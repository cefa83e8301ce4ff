"""The house bots that need no rules. Moves come with the weakest first."""

from collections.abc import Callable, Sequence

from croupier_bot import Choice, Turn

_GIVING_UP = ("pass", "fold", "Fold")


_MOST_AMOUNTS = 20
_SOME_AMOUNTS = 6


def _evenly(turn: Turn) -> dict[str, float]:
    """Of a wide range, it gives a few evenly spaced amounts that start at a random one."""
    mix: dict[str, float] = {}
    for move in turn.moves:
        texts = [move.text]
        if move.HasField("range"):
            amounts: Sequence[int] = range(move.range.least, move.range.most + 1)
            if (count := len(amounts)) > _MOST_AMOUNTS:
                places = (turn.seed + n * count // _SOME_AMOUNTS for n in range(_SOME_AMOUNTS))
                amounts = [amounts[place % count] for place in places]
            texts = [f"{move.text} {amount}" for amount in amounts]
        mix |= dict.fromkeys(texts, 1 / len(turn.moves) / len(texts))
    return mix


def random(turn: Turn) -> Choice:
    if turn.welcome.wants_mix:
        return _evenly(turn)
    luck, index = divmod(turn.seed, len(turn.moves))
    if not (move := turn.moves[index]).HasField("range"):
        return index
    return index, move.range.least + luck % (move.range.most - move.range.least + 1)


def lowest(turn: Turn) -> int:
    moves = turn.moves
    return 1 if len(moves) > 1 and moves[0].text in _GIVING_UP else 0


def highest(turn: Turn) -> int:
    return len(turn.moves) - 1


def shedder(turn: Turn) -> int:
    moves = turn.moves
    if moves[0].text in _GIVING_UP:
        return lowest(turn)
    return max(range(len(moves)), key=lambda index: len(moves[index].cards))


def raiser(turn: Turn) -> int:
    """Raise once in each round of betting, so that two of these bots do not always go all in."""
    stirred = turn.counter("bet", turn.seat) > int(turn.welcome.rules.get("big_blind", 0)) * (
        not turn.pile
    )
    return len(turn.moves) - 1 if turn.moves[-1].HasField("range") and not stirred else lowest(turn)


STRATEGIES: dict[str, Callable[[Turn], Choice]] = {
    "random": random,
    "lowest": lowest,
    "highest": highest,
    "shedder": shedder,
    "caller": lowest,
    "raiser": raiser,
}
