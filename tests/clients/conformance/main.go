package main

import (
	"fmt"
	"time"

	"bot/croupier"
)

var simulator *croupier.Simulator

func helpers(turn *croupier.Turn) string {
	card, found := turn.Hand()[0], []any{turn.Hand(), turn.Pile(), turn.Cards("taken", 1)}
	found = append(found, turn.Counter("bid", 1), turn.Counter("pot", croupier.Nobody))
	found = append(found, turn.HandSizes(), turn.Unseen(), turn.Partners(), turn.Find("2h"))
	found = append(found, string(croupier.Rank(card)), string(croupier.Suit(card)))
	found = append(found, croupier.Strength(card, croupier.Thirteen), croupier.Strength(card, croupier.AceHigh))
	for _, move := range turn.Moves {
		found = append(found, move.Text, move.Kind, move.Cards, move.Range.GetMost())
	}
	return fmt.Sprintln(found...)
}

type counter struct{ count int }

func (c *counter) Choose(turn *croupier.Turn) int {
	if turn.Seed == 2 {
		fmt.Println("thinking")
		fmt.Println(croupier.Param("depth", 1), croupier.Param("greed", 0.5),
			croupier.Param("bold", false), croupier.Param("style", "plain"))
	}
	if turn.Seed == 1 {
		time.Sleep(300 * time.Millisecond)
	}
	switch turn.Seed {
	case 3:
		turn.Note(helpers(turn))
	case 4:
		turn.Note(helpers(croupier.NewTurn("Ts 2h", "9d", "pass", "give Ts", "2h", "raise 2..9")))
	case 6:
		return turn.Mix(map[string]float64{"pass": 0.25, "raise 7": 0.75})
	case 5:
		sample := simulator.Sample(turn, 7)
		after := simulator.Apply(sample, sample.Turn.Moves[0].Text)
		last := simulator.PlayOut(turn, &croupier.PlayOutOptions{Samples: 3})[1]
		turn.Note(fmt.Sprintln(sample.Hands[1].Cards, after.Turn.Seat, last.Text, last.PlayOuts))
	}
	c.count += 1 + len(turn.Events) + len(turn.Hand()) + len(turn.Pile())
	return c.count % len(turn.Moves)
}

func (c *counter) Amount(_ *croupier.Turn, move *croupier.Move) int32 { return move.Range.Most - 1 }

func (c *counter) GameOver(end *croupier.GameEnd) { c.count += int(end.Places[0]) }

func main() {
	if croupier.Param("search", false) {
		simulator = croupier.StartSimulator()
	}
	concurrency := croupier.Concurrency(int32(croupier.Param("concurrency", 1)))
	croupier.RunBots(func(*croupier.Welcome) croupier.Bot { return &counter{} }, concurrency)
}
