package main

import (
	"testing"

	"bot/croupier"
)

func TestItPlaysItsOnlyMoveWithoutSearching(t *testing.T) {
	turn := croupier.NewTurn("3s 4d", "2h", "pass")
	if chosen := turn.Moves[choose(turn)].Text; chosen != "pass" {
		t.Errorf("it chose %s", chosen)
	}
}
