"""Plays Leduc poker from a table of probabilities, which `train.py` writes."""

import json
from pathlib import Path

from croupier_bot import params, run

POLICY = json.loads(Path(params["policy"]).read_text(encoding="utf-8"))

run(lambda turn: dict(enumerate(POLICY[turn.text])), stateless=True)
