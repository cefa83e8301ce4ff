// A bot that plays Spades. Another copy of it is its partner.
package main

import (
	"fmt"

	"bot/croupier"
)

// power orders the cards of a trick: spades, then the suit that was led, then the rest.
func power(card string, trick []string) int {
	strength := croupier.Strength(card, croupier.AceHigh)
	switch croupier.Suit(card) {
	case 's':
		return 200 + strength
	case croupier.Suit(trick[0]):
		return 100 + strength
	}
	return strength
}

// bid counts a trick for each ace and king, and for each spade past the third.
func bid(turn *croupier.Turn) int {
	high, spades := 0, 0
	for _, card := range turn.Hand() {
		if croupier.Rank(card) == 'A' || croupier.Rank(card) == 'K' {
			high++
		}
		if croupier.Suit(card) == 's' {
			spades++
		}
	}
	room := 13 - int(turn.Counter("bid", turn.Partners()[0]))
	return min(max(high+max(spades-3, 0), 1), room)
}

// urge is how much the bot wants to play a card.
func urge(card string, trick []string) int {
	if len(trick) == 0 {
		return croupier.Strength(card, croupier.AceHigh) // Lead high.
	}
	best := 0
	for _, other := range trick {
		best = max(best, power(other, trick))
	}
	partnerWins := len(trick) >= 2 && power(trick[len(trick)-2], trick) == best
	if !partnerWins && power(card, trick) > best {
		return 1000 - power(card, trick) // Win as cheaply as possible.
	}
	return -power(card, trick) // Or else throw the cheapest card.
}

// choose returns the index of one of turn.Moves: a bid at first, and then a card.
func choose(turn *croupier.Turn) int {
	if len(turn.Moves[0].Cards) == 0 {
		return turn.Find(fmt.Sprint("bid ", bid(turn)))
	}
	best := 0
	for index, move := range turn.Moves {
		if urge(move.Text, turn.Pile()) > urge(turn.Moves[best].Text, turn.Pile()) {
			best = index
		}
	}
	return best
}

func main() {
	croupier.Run(choose)
}
