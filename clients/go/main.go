// A bot that plays Thirteen.
package main

import "bot/croupier"

// choose returns the index of one of turn.Moves. They are all legal, and come weakest first.
func choose(turn *croupier.Turn) int {
	moves := turn.Moves
	if moves[0].Text == "pass" {
		return min(1, len(moves)-1) // Beat the pile as cheaply as possible, or else pass.
	}
	best := 0 // Lead as many cards as possible.
	for index, move := range moves {
		if len(move.Cards) > len(moves[best].Cards) {
			best = index
		}
	}
	return best
}

func main() {
	croupier.Run(choose)
}
