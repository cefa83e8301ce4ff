"""A bot that searches. It needs no rules, because Croupier's simulator has them."""

from croupier_bot import Choice, Outcome, Simulator, Turn, params, run

SAMPLES = params.get("samples", 40)
CAUTION = params.get("caution", 0.7)


def worth(outcome: Outcome) -> float:
    """Count a doubtful lead for less. The first outcome is the house's move, and has no error."""
    return float(outcome.mean - CAUTION * outcome.error)


def choose(turn: Turn) -> Choice:
    """Play each promising move out in many guesses at the hidden cards, and take the best."""
    if len(turn.moves) == 1:
        return 0
    return max(simulator.play_out(turn, SAMPLES, promising=True), key=worth).text


if __name__ == "__main__":
    simulator = Simulator()
    run(choose)
