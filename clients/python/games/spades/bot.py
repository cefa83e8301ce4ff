from croupier_bot import Choice, Turn, run
from croupier_bot.cards import ACE_HIGH, rank, strength, suit


def power(card: str, led: str) -> int:
    return strength(card, ACE_HIGH) + {led: 100, "s": 200}.get(suit(card), 0)


def choose(turn: Turn) -> Choice:
    """Pick one of `turn.moves`: a bid at first, and then a card. Another copy is your partner."""
    if not turn.moves[0].cards:
        high = sum(rank(card) in "AK" for card in turn.hand)
        long = max(0, sum(suit(card) == "s" for card in turn.hand) - 3)
        room = 13 - turn.counter("bid", turn.partners[0])
        return f"bid {min(max(high + long, 1), room)}"
    cards = [move.text for move in turn.moves]
    if not turn.pile:
        return max(cards, key=lambda card: strength(card, ACE_HIGH))  # Lead high.
    led = suit(turn.pile[0])
    best = max(turn.pile, key=lambda card: power(card, led))
    winners = [card for card in cards if power(card, led) > power(best, led)]
    partner_leads = len(turn.pile) >= 2 and turn.pile[-2] == best
    # Win as cheaply as possible, or else throw the cheapest card.
    return min(cards if partner_leads else winners or cards, key=lambda card: power(card, led))


if __name__ == "__main__":
    run(choose)
