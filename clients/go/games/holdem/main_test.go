package main

import (
	"testing"

	"bot/croupier"
)

func TestItRaisesWithAPair(t *testing.T) {
	turn := croupier.NewTurn("9s 9h", "", "check", "raise 200..1000")
	if chosen := turn.Moves[choose(turn)].Text; chosen != "raise" {
		t.Errorf("it chose %s", chosen)
	}
}
