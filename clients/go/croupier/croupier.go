// Package croupier connects a bot to the referee, and hides the handshake and the batches.
package croupier

import (
	"fmt"
	"os"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
)

// How long a ready answer may wait for others to share its message.
const sendEvery = 25 * time.Millisecond

// An answer of more bytes than this is sent at once, to keep messages small.
const longAnswer = 300

// Bot plays one seat for one match.
type Bot interface {
	// Choose returns the index of one of turn.Moves.
	Choose(turn *Turn) int
	// GameOver hears how a game ended. It runs on the clock.
	GameOver(end *GameEnd)
}

// Sizer is a Bot that also chooses amounts. Any other bot plays the least.
type Sizer interface {
	// Amount is asked when the chosen move has a Range, and must be within it.
	Amount(turn *Turn, move *Move) int32
}

// An Option changes how a bot is asked. Give any number of them to Run.
type Option func(*Hello)

// Concurrency lets the bot work on this many turns at once, each in a goroutine of its own.
func Concurrency(turns int32) Option { return func(hello *Hello) { hello.Concurrency = turns } }

// WithText asks for each turn's Text, which says in words all that the seat knows.
func WithText() Option { return func(hello *Hello) { hello.WantsText = true } }

// Stateless promises that the bot keeps nothing between turns, which makes long matches faster.
func Stateless() Option { return func(hello *Hello) { hello.Stateless = true } }

type function func(*Turn) int

func (f function) Choose(turn *Turn) int { return f(turn) }
func (function) GameOver(*GameEnd)       {}

// Run plays with one function from a turn to a move's index, until the referee goes away.
func Run(choose func(*Turn) int, options ...Option) {
	RunBots(func(*Welcome) Bot { return function(choose) }, options...)
}

type sized struct {
	function
	amount func(*Turn, *Move) int32
}

func (s sized) Amount(turn *Turn, move *Move) int32 { return s.amount(turn, move) }

// RunWithAmounts is Run, with a function that is asked when the chosen move has a Range.
func RunWithAmounts(choose func(*Turn) int, amount func(*Turn, *Move) int32, options ...Option) {
	RunBots(func(*Welcome) Bot { return sized{choose, amount} }, options...)
}

var notes, mixes sync.Map // By turn, until it is answered.

// Note keeps some text with the move that is chosen for this turn, such as the reasons for it.
func (turn *Turn) Note(text string) { notes.Store(turn, text) }

// Mix has the referee draw the move, from a probability for each text, such as "raise 200".
// Return its result from Choose.
func (turn *Turn) Mix(probabilities map[string]float64) int {
	mixes.Store(turn, probabilities)
	return -1
}

func answer(bot Bot, turn *Turn) *Answer {
	index := uint32(bot.Choose(turn))
	chosen := &Answer{Turn: turn.Id, Move: &index}
	sizer, sizes := bot.(Sizer)
	if sizes && index < uint32(len(turn.Moves)) && turn.Moves[index].Range != nil {
		amount := sizer.Amount(turn, turn.Moves[index])
		chosen.Amount = &amount
	}
	if note, found := notes.LoadAndDelete(turn); found {
		chosen.Note = note.(string)
	}
	if mix, found := mixes.LoadAndDelete(turn); found {
		chosen.Move, chosen.Mix = nil, mix.(map[string]float64)
	}
	return chosen
}

// RunBots plays with a new Bot for each table, until the referee goes away.
func RunBots(newBot func(*Welcome) Bot, options ...Option) {
	hello := &Hello{Client: "go", WantsHistory: hasSimulator}
	for _, option := range options {
		option(hello)
	}
	stream, err := join(hello)
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot join the referee:", err)
		os.Exit(1)
	}
	tables := map[string]Bot{}
	at := func(table string) Bot {
		if tables[table] == nil {
			tables[table] = newBot(welcome)
		}
		return tables[table]
	}
	for batch := range stream.batches {
		for _, end := range batch.Ends {
			mark(batch)
			at(end.Table).GameOver(end)
			if end.Last {
				delete(tables, end.Table)
			}
		}
		if hello.Concurrency > 1 {
			for _, turn := range batch.Turns {
				go func(bot Bot) { stream.send(answer(bot, turn)) }(at(turn.Table))
			}
		} else {
			answerInOrder(stream, batch, at)
		}
	}
}

func answerInOrder(stream *stream, batch *Batch, at func(table string) Bot) {
	var ready []*Answer
	due := time.Now().Add(sendEvery)
	for index, turn := range batch.Turns {
		mark(batch)
		chosen := answer(at(turn.Table), turn)
		ready = append(ready, chosen)
		if index == len(batch.Turns)-1 || proto.Size(chosen) > longAnswer || time.Now().After(due) {
			stream.send(ready...)
			ready, due = nil, time.Now().Add(sendEvery)
		}
	}
	mark(batch)
}

// mark tags what the bot prints.
func mark(batch *Batch) {
	if batch.Mark != "" {
		fmt.Fprint(os.Stderr, batch.Mark)
	}
}
