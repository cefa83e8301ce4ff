package main

import (
	"testing"

	"bot/croupier"
)

func TestItWinsAsCheaplyAsItCan(t *testing.T) {
	turn := croupier.NewTurn("4d Jd Ad", "9d", "4d", "Jd", "Ad")
	if chosen := turn.Moves[choose(turn)].Text; chosen != "Jd" {
		t.Errorf("it chose %s", chosen)
	}
}
