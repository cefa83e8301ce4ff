from croupier_bot import Move, Turn, run
from croupier_bot.cards import ACE_HIGH, strength, suit


def danger(move: Move) -> int:
    card = move.cards[0]
    return 100 if card == "Qs" else strength(card, ACE_HIGH)


def choose(turn: Turn) -> Move:
    """Pick one of `turn.moves`. Each is one card: to pass at first, and then to play."""
    if turn.moves[0].kind == "pass":
        return max(turn.moves, key=danger)
    if not turn.pile:
        return min(turn.moves, key=danger)  # Lead low.
    led = suit(turn.pile[0])
    best = max(strength(card, ACE_HIGH) for card in turn.pile if suit(card) == led)
    losing = [
        move
        for move in turn.moves
        if suit(move.cards[0]) != led or strength(move.cards[0], ACE_HIGH) < best
    ]
    # Get rid of the worst card that cannot take the trick.
    return max(losing, key=danger) if losing else min(turn.moves, key=danger)


if __name__ == "__main__":
    run(choose)
