package croupier

import (
	"fmt"
	"slices"
	"strings"
)

// Nobody is the owner of a pile or a counter that belongs to no seat.
const Nobody = -1

// Hand returns the bot's own cards.
func (turn *Turn) Hand() []string { return turn.Cards("hand", turn.Seat) }

// Pile returns the cards on the table, such as the play to beat.
func (turn *Turn) Pile() []string {
	for _, pile := range turn.Piles {
		if pile.Name == "pile" {
			return pile.Cards
		}
	}
	return nil
}

// Cards returns the cards that the bot can see in one pile.
func (turn *Turn) Cards(name string, owner int32) []string {
	for _, pile := range turn.Piles {
		if pile.Name == name && pile.Owner == owner {
			return pile.Cards
		}
	}
	return nil
}

// Counter returns a counter's value, or 0 if there is none.
func (turn *Turn) Counter(name string, owner int32) int32 {
	for _, counter := range turn.Counters {
		if counter.Name == name && counter.Owner == owner {
			return counter.Value
		}
	}
	return 0
}

// HandSizes returns how many cards each seat has.
func (turn *Turn) HandSizes() []int {
	sizes := make([]int, turn.Seats)
	for _, pile := range turn.Piles {
		if (pile.Name == "hand" || pile.Name == "stack") && pile.Owner != Nobody {
			sizes[pile.Owner] += int(pile.Size)
		}
	}
	return sizes
}

// Unseen returns the cards that the bot cannot see in any pile.
func (turn *Turn) Unseen() []string {
	left := usualDeck()
	if deck := welcome.GetDeck(); deck != nil {
		left = slices.Clone(deck.Cards)
	}
	for _, pile := range turn.Piles {
		for _, card := range pile.Cards {
			if index := slices.Index(left, card); index >= 0 {
				left = slices.Delete(left, index, index+1)
			}
		}
	}
	return left
}

// Partners returns the other seats on the bot's side.
func (turn *Turn) Partners() (partners []int32) {
	for seat, side := range turn.Sides {
		if int32(seat) != turn.Seat && side == turn.Sides[turn.Seat] {
			partners = append(partners, int32(seat))
		}
	}
	return partners
}

// Find returns the index of the legal move with this text, or -1.
func (turn *Turn) Find(text string) int {
	return slices.IndexFunc(turn.Moves, func(move *Move) bool { return move.Text == text })
}

// NewTurn builds a turn for a unit test, for seat 0 of two. Spaces separate the cards.
// Write a move that has a range as "raise 200..1000".
func NewTurn(hand, pile string, moves ...string) *Turn {
	held, top := strings.Fields(hand), strings.Fields(pile)
	turn := &Turn{Seats: 2, Number: 1, Piles: []*Pile{
		{Name: "hand", Owner: 0, Size: int32(len(held)), Cards: held},
		{Name: "hand", Owner: 1, Size: int32(len(held))},
		{Name: "pile", Owner: Nobody, Size: int32(len(top)), Cards: top},
	}}
	for _, text := range moves {
		turn.Moves = append(turn.Moves, newMove(strings.Fields(text)))
	}
	return turn
}

func newMove(words []string) *Move {
	move, span, deck := &Move{Kind: "play"}, &Range{}, usualDeck()
	if _, err := fmt.Sscanf(words[len(words)-1], "%d..%d", &span.Least, &span.Most); err == nil {
		move.Range, words = span, words[:len(words)-1]
	}
	move.Text = strings.Join(words, " ")
	if !slices.Contains(deck, words[0]) {
		move.Kind = words[0]
	}
	move.Cards = slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(deck, word) })
	return move
}
