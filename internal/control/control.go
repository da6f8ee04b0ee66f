// Package control carries events from workers and salt-call to the daemon on the same host, as Salt's minion event
// bus does. One connection holds one event and the daemon's answer.
package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// version travels in each event, since a worker may be older than the daemon that it talks to.
const (
	version     = 1
	readTimeout = time.Minute
)

// Handler acts on an event. Most have no answer.
type Handler func(ctx context.Context, tag string, data value.Value) (answer *value.Dict, err error)

// Fire sends an event to the daemon that listens in dir, and waits until it has acted on it.
func Fire(ctx context.Context, dir, tag string, data value.Value) (*value.Dict, error) {
	event, err := msgpack.Marshal(value.DictOf("version", version, "tag", tag, "data", data))
	if err != nil {
		return nil, err
	}
	conn, err := dial(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", module.ErrNoDaemon, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if err := conn.send(event); err != nil {
		return nil, err
	}
	reply, err := receive(conn)
	if err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("the minion daemon did not answer: %w", err))
	}
	if problem := reply.GetStr("error"); problem != "" {
		return nil, errors.New(problem)
	}
	return reply.GetDict("answer"), nil
}

// Serve listens in dir, which must be private, and answers in the background until ctx ends.
func Serve(ctx context.Context, dir string, handle Handler) error {
	accept, err := listen(ctx, dir)
	if err != nil {
		return err
	}
	go func() {
		for ctx.Err() == nil {
			if conn, err := accept(); err == nil {
				go respond(ctx, conn, handle)
			} else {
				time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			}
		}
	}()
	return nil
}

func respond(ctx context.Context, conn connection, handle Handler) {
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(readTimeout))
	event, err := receive(conn)
	if err == nil && !value.Equal(event.Get("version"), value.Int(version)) {
		err = fmt.Errorf("unknown event version %s", event.GetStr("version"))
	}
	var answer *value.Dict
	if err == nil {
		answer, err = handle(ctx, event.GetStr("tag"), event.Get("data"))
	}
	reply := value.DictOf("answer", answer)
	if err != nil {
		reply.Set("error", err.Error())
	}
	if packed, err := msgpack.Marshal(reply); err == nil {
		_ = conn.send(packed) // the sender may have stopped waiting
	}
}

func receive(conn connection) (*value.Dict, error) {
	packed, err := conn.read()
	if err != nil {
		return nil, err
	}
	return msgpack.UnmarshalDict(packed)
}
