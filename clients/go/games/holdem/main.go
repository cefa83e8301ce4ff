// A bot that plays Texas hold'em.
package main

import (
	"slices"

	"bot/croupier"
)

func highestBet(turn *croupier.Turn) (highest int32) {
	for seat := range turn.Seats {
		highest = max(highest, turn.Counter("bet", seat))
	}
	return highest
}

func isHigh(card string) bool {
	return croupier.Strength(card, croupier.AceHigh) >= croupier.Strength("Ts", croupier.AceHigh)
}

func pairs(card string, others ...string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return croupier.Rank(other) == croupier.Rank(card)
	})
}

// choose returns the index of one of turn.Moves. They are "check", or "fold" and "call". Then
// comes "raise", if it is allowed.
func choose(turn *croupier.Turn) int {
	hand, board := turn.Hand(), turn.Pile()
	paired := pairs(hand[0], hand[1]) || pairs(hand[0], board...) || pairs(hand[1], board...)
	high := isHigh(hand[0]) && isHigh(hand[1])
	owed := highestBet(turn) - turn.Counter("bet", turn.Seat)
	cheap := 3*owed <= turn.Counter("pot", croupier.Nobody)
	switch {
	case turn.Find("raise") >= 0 && cheap && (paired || high && len(board) == 0):
		return turn.Find("raise")
	case owed == 0:
		return turn.Find("check")
	case paired || high || cheap:
		return turn.Find("call")
	}
	return turn.Find("fold")
}

// amount is asked for a raise. It is the bot's whole bet in this round.
func amount(turn *croupier.Turn, raise *croupier.Move) int32 {
	wanted := highestBet(turn) + turn.Counter("pot", croupier.Nobody)/2
	return min(max(wanted, raise.Range.Least), raise.Range.Most)
}

func main() {
	// Take Stateless out if you give the bot a memory. With it, hands come in any order.
	croupier.RunWithAmounts(choose, amount, croupier.Stateless())
}
