from croupier_bot import Choice, Turn, run


def choose(turn: Turn) -> Choice:
    """Pick one of `turn.moves` at random. `croupier play .` prints a game to learn them from.

    In an OpenSpiel game, `turn.text` is your information state. A move's `text` is the action's
    name, and `int(move.kind)` is its number.
    """
    return turn.seed % len(turn.moves)


if __name__ == "__main__":
    run(choose)
