"""The house bots that need no rules. Moves come with the weakest first."""

from collections.abc import Callable

from croupier_bot import Choice, Turn

_GIVING_UP = ("pass", "fold", "Fold")


def random(turn: Turn) -> Choice:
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
