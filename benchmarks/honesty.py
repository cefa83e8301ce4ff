"""Are the error bars honest? Run: python -m benchmarks.honesty"""

from benchmarks.in_process import ledge_false_alarms
from benchmarks.simulation import coverage, missed_rare_gain, sequential_errors, stopped_coverage

BLOCKS = (3, 8, 20, 50, 200)


def main() -> None:
    print("| Bots | Seats | Games in a block | Correlation |", *(f"{n} blocks |" for n in BLOCKS))
    for bots, seats, games in ((2, 2, 2), (2, 2, 8), (4, 2, 8), (4, 4, 16), (5, 4, 16)):
        for correlation in (0, 0.7):
            held = (coverage(2000, bots, seats, blocks, games, correlation) for blocks in BLOCKS)
            print(
                f"| {bots} | {seats} | {games} | {correlation} |",
                *(f"{h:.1%} |" for h in held),
                flush=True,
            )
    for correlation in (0, 0.7):
        alpha, beta, blocks = sequential_errors(3000, correlation)
        print(
            f"Sequential test, correlation {correlation}: "
            f"{alpha:.1%} and {beta:.1%} wrong, {blocks:.0f} blocks"
        )
    for elo in (-20, 0, 10, 20, 40, 100):
        print(f"At {elo:+} Elo, compare's interval holds it in {stopped_coverage(2000, elo):.1%}")
    print(f"A rare but large gain is missed {missed_rare_gain(3000):.1%} of the time")
    print(f"Equal bots at Ledge are declared different {ledge_false_alarms(1000):.1%} of the time")


if __name__ == "__main__":
    main()
