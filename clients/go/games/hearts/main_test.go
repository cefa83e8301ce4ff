package main

import (
	"testing"

	"bot/croupier"
)

func TestItDropsTheQueenUnderTheKing(t *testing.T) {
	turn := croupier.NewTurn("3s Qs As", "Ks", "3s", "Qs", "As")
	if chosen := turn.Moves[choose(turn)].Text; chosen != "Qs" {
		t.Errorf("it chose %s", chosen)
	}
}
