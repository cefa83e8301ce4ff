import time

from croupier_bot import Bot, params, run


class Counter(Bot):
    count = 0

    def choose(self, turn):
        if turn.seed == 2:
            print("thinking")
            usual = {"depth": 1, "greed": 0.5, "bold": False, "style": "plain"}
            print(*(str(params.get(name, usual[name])).lower() for name in usual))
        until = time.monotonic() + (0.3 if turn.seed == 1 else 0)
        while time.monotonic() < until:
            pass
        self.count += 1 + len(turn.events) + len(turn.hand) + len(turn.pile)
        move = turn.moves[self.count % len(turn.moves)]
        return (move, move.range.most - 1) if move.HasField("range") else move

    def game_over(self, end):
        self.count += end.places[0]


run(Counter)
