// A bot that plays Hearts.
package main

import "bot/croupier"

func strength(card string) int { return croupier.Strength(card, croupier.AceHigh) }

func danger(card string) int {
	if card == "Qs" {
		return 100
	}
	return strength(card)
}

// takes says whether the card would be the best of the trick so far.
func takes(card string, trick []string) bool {
	for _, other := range trick {
		if croupier.Suit(other) == croupier.Suit(card) && strength(other) > strength(card) {
			return false
		}
	}
	return len(trick) == 0 || croupier.Suit(card) == croupier.Suit(trick[0])
}

// urge is how much the bot wants to make a move.
func urge(turn *croupier.Turn, move *croupier.Move) int {
	card := move.Cards[0]
	if move.Kind == "pass" || !takes(card, turn.Pile()) {
		return danger(card) // Get rid of the worst card that cannot take the trick.
	}
	return -1 - danger(card) // Otherwise play low.
}

// choose returns the index of one of turn.Moves. Each is one card: to pass, and then to play.
func choose(turn *croupier.Turn) int {
	best := 0
	for index, move := range turn.Moves {
		if urge(turn, move) > urge(turn, turn.Moves[best]) {
			best = index
		}
	}
	return best
}

func main() {
	croupier.Run(choose)
}
