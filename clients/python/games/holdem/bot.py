from croupier_bot import Choice, Turn, run
from croupier_bot.cards import rank


def choose(turn: Turn) -> Choice:
    """The moves are `check`, or `fold` and `call`. Then comes `raise`, if it is allowed."""
    mine, board = [rank(card) for card in turn.hand], [rank(card) for card in turn.pile]
    paired = mine[0] == mine[1] or any(each in board for each in mine)
    high = all(each in "TJQKA" for each in mine)
    pot, highest = turn.counter("pot"), max(turn.counter("bet", s) for s in range(turn.seats))
    owed = highest - turn.counter("bet", turn.seat)

    last = turn.moves[-1]
    if last.text == "raise" and (paired or (high and not board)) and owed <= pot / 3:
        # The amount is your whole bet in this round. It must be within the move's range.
        return last, min(max(highest + pot // 2, last.range.least), last.range.most)
    if not owed:
        return "check"
    return "call" if paired or high or owed <= pot / 3 else "fold"


if __name__ == "__main__":
    # Take `stateless` out if you give the bot a memory. With it, hands come in any order.
    run(choose, stateless=True)
