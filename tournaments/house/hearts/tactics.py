"""`planner`'s choice of a card, on bit masks. It is a kernel, since searches play out by it."""

from referee.games.hearts.kernel import HEARTS, JACK, QUEEN, SPADES, suit_of

_HIGH_SPADES = SPADES & ~(QUEEN - 1)


def _highest(cards: int) -> int:
    return 1 << cards.bit_length() - 1


def _risk_of_leading(card: int, hand: int, gone: int, queen_out: bool) -> float:
    out = suit_of(card) & ~gone & ~hand
    risk = ((out & card - 1).bit_count() + 0.5) / (out.bit_count() + 0.5)
    risk += 0.02 * (hand & suit_of(card)).bit_count()
    if not card & SPADES:
        return risk
    if card & _HIGH_SPADES:
        return risk + 2 * (queen_out or card == QUEEN)
    return risk + (0.3 if hand & _HIGH_SPADES else -0.5 * queen_out)  # They draw the queen out.


def _urge_to_shed(card: int, hand: int, queen_out: bool) -> float:
    if card == QUEEN or (queen_out and card & _HIGH_SPADES):
        return 100.0 + (card == QUEEN)
    rank = (card.bit_length() - 1) >> 2
    return rank + 2 * (card & HEARTS > 0) - 0.7 * (hand & suit_of(card)).bit_count()


def _winner_of_the_jack(legal: int, trick: int, best: int) -> int:
    """Return a card that is likely to take the jack, or else 0."""
    if not trick or trick & QUEEN:
        return 0
    winners = legal & suit_of(best) & ~(best - 1) & ~QUEEN
    if trick & JACK:
        return _highest(winners) if winners else 0
    return winners & JACK if trick.bit_count() == 3 else 0


def to_play(legal: int, hand: int, trick: int, best: int, gone: int, wants_jack: int) -> int:
    """`best` is the card that is winning the trick."""
    if wants_jack:
        winner = _winner_of_the_jack(legal, trick, best)
        if winner:
            return winner
        legal = legal & ~JACK or legal
    if not (trick and legal & suit_of(best)):
        queen_out, chosen, least = not (gone | hand) & QUEEN, 0, 1e9
        while legal:
            card, legal = legal & -legal, legal & legal - 1
            if trick:
                risk = -_urge_to_shed(card, hand, queen_out)
            else:
                risk = _risk_of_leading(card, hand, gone, queen_out)
            if risk < least:
                chosen, least = card, risk
        return chosen
    under, others, is_last = legal & best - 1, legal & ~QUEEN or legal, trick.bit_count() == 3
    if under & QUEEN:
        return QUEEN
    if not trick & (HEARTS | QUEEN) and (is_last or not gone):
        return _highest(others)  # A trick that costs nothing takes a high card with it.
    if under:
        return _highest(under)
    return _highest(others) if is_last else others & -others
