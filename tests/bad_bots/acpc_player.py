"""A heads-up ACPC player that knows the protocol alone. It prints every state that it is sent."""

import itertools
import socket
import sys

*actions, host, port = sys.argv[1:]
actions = itertools.cycle(actions)
connection = socket.create_connection((host, int(port)))
connection.sendall(b"VERSION:2.0.0\r\n")
for line in connection.makefile():
    state = line.strip()
    print(state)
    _, position, _, betting, cards = state.split(":")
    rounds, holes = betting.split("/"), cards.partition("/")[0].split("|")
    acted = sum(letter in "fcr" for letter in rounds[-1])
    over = "f" in betting or all(holes)
    if not over and (acted + (len(rounds) == 1)) % 2 == int(position):
        noise = "# thinking\r\nMATCHSTATE:0:999::|:f\r\n" * (state.count("/") == 2)
        connection.sendall(f"{noise}{state}:{next(actions)}\r\n".encode())
