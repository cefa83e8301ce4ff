import random

from croupier_bot import params, run

run(lambda turn: random.Random(f"{turn.seed} {params['salt']}").randrange(len(turn.moves)))
