package croupier

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
)

// What the referee said when this process joined it. It is nil in a unit test.
var welcome *Welcome

type stream struct {
	call    grpc.ClientStream
	sending sync.Mutex
}

func dial(address string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, append(options,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)),
	)...)
}

func withToken(token string) context.Context {
	return metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+token)
}

func join(hello *Hello) (*stream, error) {
	address, token := os.Getenv("CROUPIER_ADDRESS"), os.Getenv("CROUPIER_TOKEN")
	if address == "" || token == "" {
		return nil, errors.New("CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`")
	}
	var options []grpc.DialOption
	// Pings notice a connection that has died in silence, as when a laptop sleeps.
	if os.Getenv("CROUPIER_KEEPALIVE") != "0" {
		pings := keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 20 * time.Second}
		options = append(options, grpc.WithKeepaliveParams(pings))
	}
	connection, err := dial(address, options...)
	if err != nil {
		return nil, err
	}
	twoWay := &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}
	call, err := connection.NewStream(withToken(token), twoWay, "/croupier.v1.Referee/Play")
	if err != nil {
		return nil, err
	}
	// If this fails, it is RecvMsg that says why.
	_ = call.SendMsg(&PlayRequest{Body: &PlayRequest_Hello{hello}})
	var response PlayResponse
	err = call.RecvMsg(&response)
	welcome = response.GetWelcome()
	return &stream{call: call}, err
}

// batches yields each batch, until the referee goes away.
func (s *stream) batches(yield func(*Batch) bool) {
	for {
		var response PlayResponse
		if s.call.RecvMsg(&response) != nil {
			return
		}
		if batch := response.GetBatch(); batch != nil && !yield(batch) {
			return
		}
	}
}

// send ignores an error, because batches then ends.
func (s *stream) send(answers ...*Answer) {
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = s.call.SendMsg(&PlayRequest{Body: &PlayRequest_Answers{&Answers{Answers: answers}}})
}
