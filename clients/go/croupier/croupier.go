// Package croupier connects a bot to the referee, and hides the handshake and the batches.
package croupier

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
)

// How long a ready answer may wait for others to share its message.
const sendEvery = 25 * time.Millisecond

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

type function func(*Turn) int

func (f function) Choose(turn *Turn) int { return f(turn) }
func (function) GameOver(*GameEnd)       {}

// Run plays with one function from a turn to a move's index, until the referee goes away.
func Run(choose func(*Turn) int) {
	RunBots(func(*Welcome) Bot { return function(choose) })
}

type sized struct {
	function
	amount func(*Turn, *Move) int32
}

func (s sized) Amount(turn *Turn, move *Move) int32 { return s.amount(turn, move) }

// RunWithAmounts is Run, with a function that is asked when the chosen move has a Range.
func RunWithAmounts(choose func(*Turn) int, amount func(*Turn, *Move) int32) {
	RunBots(func(*Welcome) Bot { return sized{choose, amount} })
}

func answer(bot Bot, turn *Turn) *Answer {
	index := uint32(bot.Choose(turn))
	chosen := &Answer{Turn: turn.Id, Move: &index}
	sizer, sizes := bot.(Sizer)
	if sizes && index < uint32(len(turn.Moves)) && turn.Moves[index].Range != nil {
		amount := sizer.Amount(turn, turn.Moves[index])
		chosen.Amount = &amount
	}
	return chosen
}

// RunBots plays with a new Bot for each table, until the referee goes away.
func RunBots(newBot func(*Welcome) Bot) {
	stream, welcome, err := join()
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
	for {
		var response PlayResponse
		if stream.RecvMsg(&response) != nil {
			return
		}
		due := time.Now().Add(sendEvery)
		mark := func() {
			if written := response.GetBatch().GetMark(); written != "" {
				fmt.Fprint(os.Stderr, written) // It tags what the bot prints.
			}
		}
		for _, end := range response.GetBatch().GetEnds() {
			mark()
			at(end.Table).GameOver(end)
			if end.Last {
				delete(tables, end.Table)
			}
		}
		turns, ready := response.GetBatch().GetTurns(), &Answers{}
		for index, turn := range turns {
			mark()
			ready.Answers = append(ready.Answers, answer(at(turn.Table), turn))
			if index == len(turns)-1 || time.Now().After(due) {
				if stream.SendMsg(&PlayRequest{Body: &PlayRequest_Answers{ready}}) != nil {
					return
				}
				ready, due = &Answers{}, time.Now().Add(sendEvery)
			}
		}
		mark()
	}
}

func join() (grpc.ClientStream, *Welcome, error) {
	address, token := os.Getenv("CROUPIER_ADDRESS"), os.Getenv("CROUPIER_TOKEN")
	if address == "" || token == "" {
		return nil, nil, errors.New("CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`")
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64 << 20)),
	}
	// Pings notice a connection that has died in silence, as when a laptop sleeps.
	if os.Getenv("CROUPIER_KEEPALIVE") != "0" {
		pings := keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 20 * time.Second}
		options = append(options, grpc.WithKeepaliveParams(pings))
	}
	connection, err := grpc.NewClient(address, options...)
	if err != nil {
		return nil, nil, err
	}
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+token)
	twoWay := &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}
	stream, err := connection.NewStream(ctx, twoWay, "/croupier.v1.Referee/Play")
	if err != nil {
		return nil, nil, err
	}
	// If this fails, it is RecvMsg that says why.
	_ = stream.SendMsg(&PlayRequest{Body: &PlayRequest_Hello{&Hello{Client: "go"}}})
	var response PlayResponse
	err = stream.RecvMsg(&response)
	return stream, response.GetWelcome(), err
}

// Param returns the parameter of this name, or the fallback if the bot was given none.
func Param[T bool | int | float64 | string](name string, fallback T) T {
	text, given := os.LookupEnv("CROUPIER_PARAM_" + strings.ToUpper(name))
	if !given {
		return fallback
	}
	if value, isText := any(text).(T); isText {
		return value
	}
	if json.Unmarshal([]byte(text), &fallback) != nil {
		panic(fmt.Sprintf("the parameter %s is %q, which is no %T", name, text, fallback))
	}
	return fallback
}

// Hand returns the bot's own cards.
func (turn *Turn) Hand() []string {
	for _, pile := range turn.Piles {
		if pile.Name == "hand" && pile.Owner == turn.Seat {
			return pile.Cards
		}
	}
	return nil
}

// Pile returns the cards on the table, such as the play to beat.
func (turn *Turn) Pile() []string {
	for _, pile := range turn.Piles {
		if pile.Name == "pile" {
			return pile.Cards
		}
	}
	return nil
}
