package main

import (
	"fmt"
	"time"

	"bot/croupier"
)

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
	c.count += 1 + len(turn.Events) + len(turn.Hand()) + len(turn.Pile())
	return c.count % len(turn.Moves)
}

func (c *counter) Amount(_ *croupier.Turn, move *croupier.Move) int32 { return move.Range.Most - 1 }

func (c *counter) GameOver(end *croupier.GameEnd) { c.count += int(end.Places[0]) }

func main() {
	croupier.RunBots(func(*croupier.Welcome) croupier.Bot { return &counter{} })
}
