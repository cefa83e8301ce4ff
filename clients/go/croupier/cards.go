package croupier

import "strings"

// The orders of the ranks, from low to high. AceHigh is that of Hearts, Spades and poker.
const (
	Thirteen = "3456789TJQKA2"
	AceHigh  = "23456789TJQKA"
)

const suits = "scdh"

// Rank returns a card's rank, such as 'T' for "Th".
func Rank(card string) byte { return card[0] }

// Suit returns a card's suit, such as 'h' for "Th".
func Suit(card string) byte { return card[1] }

// Strength returns 0 for the lowest card, up to 51 for the highest. Suits break ties.
func Strength(card, ranks string) int {
	return 4*strings.IndexByte(ranks, Rank(card)) + strings.IndexByte(suits, Suit(card))
}

func usualDeck() (deck []string) {
	for _, rank := range Thirteen {
		for _, suit := range suits {
			deck = append(deck, string(rank)+string(suit))
		}
	}
	return deck
}
