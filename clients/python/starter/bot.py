from croupier_bot import Choice, Turn, run


def choose(turn: Turn) -> Choice:
    """Pick one of `turn.moves`. They are all legal, and come weakest first."""
    plays = [move for move in turn.moves if move.text != "pass"]
    if not plays:
        return turn.moves[0]
    if turn.pile:
        return plays[0]  # Beat the pile as cheaply as possible.
    return max(plays, key=lambda move: len(move.cards))  # Lead as many cards as possible.


if __name__ == "__main__":
    run(choose)
