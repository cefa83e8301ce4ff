// A bot that searches. It needs no rules, because Croupier's simulator has them.
package main

import "bot/croupier"

var (
	simulator *croupier.Simulator
	samples   = croupier.Param("samples", 40)
	caution   = croupier.Param("caution", 0.7)
	amount    int32 // It goes with the latest choice, if that has a range.
)

// worth counts a doubtful lead for less. The first outcome is the house's move, and has no error.
func worth(outcome *croupier.Outcome) float64 { return outcome.Mean - caution*outcome.Error }

// choose plays each promising move out in many guesses at the hidden cards, and takes the best.
func choose(turn *croupier.Turn) int {
	if len(turn.Moves) == 1 {
		return 0
	}
	options := &croupier.PlayOutOptions{Samples: int32(samples), Promising: true}
	outcomes := simulator.PlayOut(turn, options)
	best := outcomes[0]
	for _, outcome := range outcomes {
		if worth(outcome) > worth(best) {
			best = outcome
		}
	}
	amount = best.Amount
	return int(best.Move)
}

func main() {
	simulator = croupier.StartSimulator()
	croupier.RunWithAmounts(choose, func(_ *croupier.Turn, move *croupier.Move) int32 {
		return max(amount, move.Range.Least)
	})
}
