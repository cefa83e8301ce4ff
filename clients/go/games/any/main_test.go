package main

import (
	"testing"

	"bot/croupier"
)

func TestItPlaysItsOnlyMove(t *testing.T) {
	turn := croupier.NewTurn("", "", "flip")
	if chosen := turn.Moves[choose(turn)].Text; chosen != "flip" {
		t.Errorf("it chose %s", chosen)
	}
}
