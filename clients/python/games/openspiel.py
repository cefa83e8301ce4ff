import random

from croupier_bot import Move, Turn, run


def choose(turn: Turn) -> Move:
    """Pick one of `turn.moves`.

    `turn.text` is your information state, as OpenSpiel writes it. A move's `text` is the action's
    name, and `int(move.kind)` is its number. `croupier play .` prints a game to learn them from.
    """
    return random.Random(turn.seed).choice(turn.moves)


if __name__ == "__main__":
    run(choose)
