import json
import os
import sys
import time
from collections import Counter

counts = Counter()
print("hear ends", flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    if end := turn.get("end"):
        counts[end["table"]] += end["places"][0]
        if end["last"]:
            del counts[end["table"]]
        continue
    if turn["seed"] == 2:
        usual = {"DEPTH": 1, "GREED": 0.5, "BOLD": "false", "STYLE": "plain"}
        print("thinking", file=sys.stderr)
        print(*(os.getenv(f"CROUPIER_PARAM_{k}", v) for k, v in usual.items()), file=sys.stderr)
    time.sleep(0.3 if turn["seed"] == 1 else 0)
    seen = sum(len(pile["cards"]) for pile in turn["piles"] if pile["name"] in ("hand", "pile"))
    counts[turn["table"]] += 1 + len(turn["events"]) + seen
    index = counts[turn["table"]] % len(turn["moves"])
    move = turn["moves"][index]
    print(f"{move['text']} {move['range']['most'] - 1}" if "range" in move else index, flush=True)
