"""Trains Leduc poker by CFR+, and plots how far `croupier exploit` finds it from perfect play.

python examples/cfr/train.py    # It needs the extras `openspiel` and `plot`.
"""

import json
import subprocess
import sys
from pathlib import Path

import pyspiel
from matplotlib.figure import Figure

HERE = Path(__file__).parent
CHECKPOINTS = (1, 3, 10, 30, 100, 300)


def save(solver: pyspiel.CFRPlusSolver) -> None:
    """Write each state's probabilities, in the order of its legal moves."""
    table = solver.tabular_average_policy().policy_table()
    policy = {state: [round(p, 4) for _, p in sorted(table[state])] for state in sorted(table)}
    (HERE / "policy.json").write_text(json.dumps(policy) + "\n", encoding="utf-8")


def exploitability() -> float:
    command = [sys.executable, "-m", "tournaments", "exploit", str(HERE), "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return float(json.loads(done.stdout)["exploitability"])


def main() -> None:
    solver, figures = pyspiel.CFRPlusSolver(pyspiel.load_game("leduc_poker")), []
    for iteration in range(1, CHECKPOINTS[-1] + 1):
        solver.evaluate_and_update_policy()
        if iteration in CHECKPOINTS:
            save(solver)
            figures.append(exploitability())
            print(f"After {iteration:3} iterations: {figures[-1]:.4f}")
    axes = (plot := Figure(figsize=(6, 3.5), layout="tight")).subplots()
    axes.loglog(CHECKPOINTS, figures, marker="o")
    axes.set(xlabel="Iterations of CFR+", ylabel="Exploitability, in chips a game")
    axes.grid(alpha=0.3)
    plot.savefig(HERE / "exploitability.png", dpi=110)


if __name__ == "__main__":
    main()
