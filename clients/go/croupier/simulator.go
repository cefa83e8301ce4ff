package croupier

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"

	"google.golang.org/grpc"
)

// Whether each turn must come with the game's history, which the simulator needs.
var hasSimulator bool

// Simulator plays games on by the real rules, from what a turn shows. Its methods panic, with
// the reason, if a request cannot be met.
type Simulator struct {
	connection *grpc.ClientConn
	token      string
	input      io.Closer // The simulator's process ends when this does.
}

// StartSimulator starts the simulator as a child of this process. Call it before Run.
func StartSimulator() *Simulator {
	python := cmp.Or(os.Getenv("CROUPIER_PYTHON"), "python3")
	child := exec.Command(python, "-P", "-m", "tournaments.simulator")
	child.Stderr = os.Stderr
	simulator := &Simulator{input: must(child.StdinPipe())}
	output := must(child.StdoutPipe())
	must(0, child.Start())
	var address string
	must(fmt.Fscan(output, &address, &simulator.token))
	simulator.connection, hasSimulator = must(dial(address)), true
	return simulator
}

// PlayOut plays moves out to the end of the game, in many guesses at the hidden cards.
func (s *Simulator) PlayOut(turn *Turn, options *PlayOutOptions) []*Outcome {
	var response PlayOutResponse
	s.call("PlayOut", &PlayOutRequest{Welcome: welcome, Turn: turn, Options: options}, &response)
	return response.Outcomes
}

// Sample returns the game at this turn, with the hidden cards dealt as they could be.
func (s *Simulator) Sample(turn *Turn, seed uint32) *Position {
	var response SampleResponse
	s.call("Sample", &SampleRequest{Welcome: welcome, Turn: turn, Seed: seed}, &response)
	return response.Position
}

// Apply returns the position after the moves with these texts.
func (s *Simulator) Apply(position *Position, moves ...string) *Position {
	var response ApplyResponse
	s.call("Apply", &ApplyRequest{Position: position.Id, Moves: moves}, &response)
	return response.Position
}

// Expand tries the moves of many positions in one call.
func (s *Simulator) Expand(request *ExpandRequest) []*Expansion {
	var response ExpandResponse
	s.call("Expand", request, &response)
	return response.Expansions
}

func (s *Simulator) call(method string, request, response any) {
	must(0, s.connection.Invoke(withToken(s.token), "/croupier.v1.Simulator/"+method, request, response))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprint("the simulator failed: ", err))
	}
	return value
}
