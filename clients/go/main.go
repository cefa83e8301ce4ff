// A card-playing bot for Croupier.
package main

import "bot/croupier"

// choose returns the index of one of turn.Moves. They are all legal, and come weakest first.
func choose(turn *croupier.Turn) int {
	moves := turn.Moves
	hand := turn.Hand()
	if moves[len(moves)-1].Range != nil && len(hand) == 2 && hand[0][0] == hand[1][0] {
		return len(moves) - 1 // In poker, raise with a pair.
	}
	if moves[0].Text == "pass" || moves[0].Text == "fold" {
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

// amount is asked when the chosen move has a range, as a raise does.
func amount(_ *croupier.Turn, move *croupier.Move) int32 {
	return min(2*move.Range.Least, move.Range.Most)
}

func main() {
	croupier.RunWithAmounts(choose, amount)
}
