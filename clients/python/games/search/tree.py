"""A bot that looks two moves ahead. To play it, name this file in bot.toml, in place of bot.py."""

from collections import defaultdict

from croupier_bot import Choice, Simulator, Turn, params, run

SAMPLES = params.get("samples", 40)


def choose(turn: Turn) -> Choice:
    """In each guess, let the next seat find its best reply to each move. Leave it the worst."""
    if len(turn.moves) == 1:
        return 0
    roots = [simulator.sample(turn, turn.seed ^ number) for number in range(SAMPLES)]
    branches = [
        (outcome, child)
        for each in simulator.expand(roots, samples=1, promising=True)
        for outcome, child in zip(each.outcomes, each.children, strict=True)
    ]
    # One call plays out every reply to every move in every guess.
    leaves = simulator.expand([child for _, child in branches], samples=1, children=False)
    worth = defaultdict[str, float](float)
    for (outcome, child), replies in zip(branches, leaves, strict=True):
        means = [reply.mean for reply in replies.outcomes] or [0.0]
        is_ally = child.turn.seat in (turn.seat, *turn.partners)
        to_gain = max(means) - sum(means) / len(means)  # By finding its best reply.
        worth[outcome.text] += outcome.mean + (to_gain if is_ally else -to_gain) / 4
    return max(worth, key=worth.__getitem__)


if __name__ == "__main__":
    simulator = Simulator()
    run(choose)
