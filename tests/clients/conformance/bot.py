import time

from croupier_bot import Bot, Simulator, new_turn, params, run
from croupier_bot.cards import ACE_HIGH, rank, strength, suit

simulator = params.get("search") and Simulator()


def helpers(turn):
    card, found = turn.hand[0], turn.find("2h")
    return [
        [turn.hand, turn.pile, turn.cards("taken", 1), turn.counter("bid", 1), turn.counter("pot")],
        [turn.hand_sizes, turn.unseen, turn.partners, [*turn.moves].index(found) if found else -1],
        [rank(card), suit(card), strength(card), strength(card, ACE_HIGH)],
        [[move.text, move.kind, move.cards, move.range.most] for move in turn.moves],
    ]


def simulated(turn):
    sample = simulator.sample(turn, 7)
    after = simulator.apply(sample, sample.turn.moves[0].text)
    last = simulator.play_out(turn, samples=3)[1]
    return [sample.hands[1].cards, after.turn.seat, last.text, last.play_outs]


class Counter(Bot):
    count = 0

    def choose(self, turn):
        if turn.seed == 2:
            print("thinking")
            usual = {"depth": 1, "greed": 0.5, "bold": False, "style": "plain"}
            print(*(str(params.get(name, usual[name])).lower() for name in usual))
        if turn.seed == 1:
            time.sleep(0.3)
        if turn.seed == 3:
            turn.note(helpers(turn))
        if turn.seed == 4:
            turn.note(helpers(new_turn("Ts 2h", "9d", "pass", "give Ts", "2h", "raise 2..9")))
        if turn.seed == 5:
            turn.note(simulated(turn))
        if turn.seed == 6:
            return {"pass": 0.25, "raise 7": 0.75}
        self.count += 1 + len(turn.events) + len(turn.hand) + len(turn.pile)
        move = turn.moves[self.count % len(turn.moves)]
        return (move, move.range.most - 1) if move.HasField("range") else move

    def game_over(self, end):
        self.count += end.places[0]


run(Counter, concurrency=params.get("concurrency", 1))
