package main

import (
	"testing"

	"bot/croupier"
)

func TestItBeatsThePileCheaply(t *testing.T) {
	turn := croupier.NewTurn("3s 4d 9c 2h", "4h", "pass", "9c", "2h")
	if chosen := turn.Moves[choose(turn)].Text; chosen != "9c" {
		t.Errorf("it chose %s", chosen)
	}
}
