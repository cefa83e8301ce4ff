"""Are the error bars on scores honest, with heavy tails? Run: python -m benchmarks.scores"""

from benchmarks.simulation import NOISES, score_coverage, score_errors

BLOCKS = (8, 20, 50, 200)
TABLES = ((2, 2, 8, True), (5, 4, 16, True), (5, 2, 8, False))


def main() -> None:
    print("| Scores | Bots | Seats | Sum to zero |", *(f"{n} blocks |" for n in BLOCKS))
    for name, noise in NOISES.items():
        for bots, seats, games, zero_sum in TABLES:
            held = (score_coverage(2000, bots, seats, n, games, noise, zero_sum) for n in BLOCKS)
            row = f"| {name} | {bots} | {seats} | {'yes' if zero_sum else 'no'} |"
            print(row, *(f"{share:.1%} |" for share in held), flush=True)
    print('\n| Scores | False "better" | False "not better" |')
    for name, noise in NOISES.items():
        rates = score_errors(2000, noise, 8, 0.06)
        print(f"| {name} |", *(f"{rate:.1%} |" for rate in rates), flush=True)


if __name__ == "__main__":
    main()
