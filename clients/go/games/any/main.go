// A bot that plays any game, at random.
package main

import "bot/croupier"

// choose returns the index of one of turn.Moves. They are all legal.
// `croupier play .` prints a game, from which to learn the moves.
func choose(turn *croupier.Turn) int {
	return int(turn.Seed % uint32(len(turn.Moves)))
}

func main() {
	croupier.Run(choose)
}
