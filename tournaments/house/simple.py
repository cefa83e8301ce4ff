"""The house bots that need no rules. Moves come with the weakest first."""

from croupier_bot import Choice, Turn


def random(turn: Turn) -> Choice:
    luck, index = divmod(turn.seed, len(turn.moves))
    if not (move := turn.moves[index]).HasField("range"):
        return index
    return index, move.range.least + luck % (move.range.most - move.range.least + 1)


def lowest(turn: Turn) -> int:
    moves = turn.moves
    return 1 if len(moves) > 1 and moves[0].text == "pass" else 0


def shedder(turn: Turn) -> int:
    moves = turn.moves
    if moves[0].text == "pass":
        return lowest(turn)
    return max(range(len(moves)), key=lambda index: len(moves[index].cards))
