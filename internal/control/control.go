// Package control carries events from workers and salt-call to the daemon on the same host, as Salt's minion event
// bus does. One connection holds one event and the daemon's answer.
package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// version travels in each event, since a worker may be older than the daemon that it talks to.
const (
	version     = 1
	socketName  = "control.sock"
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
	var conn *net.UnixConn
	if err := withAddress(dir, func(address *net.UnixAddr) (err error) {
		conn, err = net.DialUnix("unix", nil, address)
		return err
	}); err != nil {
		return nil, fmt.Errorf("%w: %w", module.ErrNoDaemon, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if _, err := conn.Write(event); err != nil {
		return nil, err
	}
	if err := conn.CloseWrite(); err != nil {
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
	_ = os.Remove(filepath.Join(dir, socketName)) // left by the last daemon; if it stays, listening says so
	var listener *net.UnixListener
	if err := withAddress(dir, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	}); err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for ctx.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				go respond(ctx, conn, handle)
			} else {
				time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			}
		}
	}()
	return nil
}

func respond(ctx context.Context, conn net.Conn, handle Handler) {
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
		_, _ = conn.Write(packed) // the sender may have stopped waiting
	}
}

func receive(conn net.Conn) (*value.Dict, error) {
	packed, err := io.ReadAll(conn)
	if err != nil {
		return nil, err
	}
	return msgpack.UnmarshalDict(packed)
}

// withAddress reaches a socket under a long root_dir through the folder's descriptor, since an address has
// room for only 107 bytes.
func withAddress(dir string, use func(*net.UnixAddr) error) error {
	path := filepath.Join(dir, socketName)
	if len(path) > 107 {
		folder, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		path = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName)
	}
	return use(&net.UnixAddr{Net: "unix", Name: path})
}
