//go:build !cgo || windows

package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// goSocket speaks ZMTP on a connection of our own: the library's sockets neither time out nor answer heartbeats.
type goSocket struct {
	tcp       net.Conn
	zmtp      *zmq4.Conn
	isRequest bool

	messages chan [][]byte
	closing  chan struct{}
	ended    chan struct{} // closed once err is set
	err      error
}

func openSocket(ctx context.Context, spec socketSpec) (socket, error) {
	dialer := net.Dialer{KeepAlive: -1, KeepAliveConfig: spec.keepAlive}
	if spec.local.IsValid() {
		dialer.LocalAddr, dialer.Control = net.TCPAddrFromAddrPort(spec.local), reuseAddress
	}
	tcp, err := dialer.DialContext(ctx, "tcp", spec.remote.String())
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return nil, failed.Err
	} else if err != nil {
		return nil, err
	}

	s := &goSocket{
		tcp:       tcp,
		isRequest: len(spec.topics) == 0,
		messages:  make(chan [][]byte),
		closing:   make(chan struct{}),
		ended:     make(chan struct{}),
	}
	if err := s.until(ctx, func() error { return s.handshake(spec) }); err != nil {
		tcp.Close()
		return nil, err
	}
	go func() {
		s.err = s.read()
		close(s.ended)
	}()
	return s, nil
}

// until runs step, and breaks the connection if ctx is done first.
func (s *goSocket) until(ctx context.Context, step func() error) error {
	stop := context.AfterFunc(ctx, func() { s.tcp.Close() })
	err := step()
	if !stop() {
		return ctx.Err()
	}
	return err
}

func (s *goSocket) handshake(spec socketSpec) (err error) {
	defer recoverMalformed(&err)
	kind := zmq4.Sub
	if s.isRequest {
		kind = zmq4.Req
	}
	guard := newGuardedConn(s.tcp, spec.maxSize)
	if s.zmtp, err = zmq4.Open(guard, null.Security(), kind, nil, false, nil); err != nil {
		return err
	}
	for _, topic := range spec.topics {
		if err := s.zmtp.SendMsg(zmq4.NewMsgString("\x01" + topic)); err != nil {
			return err
		}
	}
	guard.heartbeat = spec.heartbeat
	guard.ping = func() error { return s.zmtp.SendCmd(zmq4.CmdPing, []byte{0, 0}) }
	return nil
}

// recoverMalformed is needed because the library trusts the lengths inside a peer's commands.
func recoverMalformed(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("malformed ZeroMQ command: %v", fault)
	}
}

// read runs for the life of the connection, so that pings are answered and a close is seen while it is idle.
func (s *goSocket) read() (err error) {
	defer recoverMalformed(&err)
	for {
		message, err := s.zmtp.RecvMsg()
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("the connection was closed")
		case err != nil:
			return err
		case message.Type == zmq4.CmdMsg:
			continue
		case s.isRequest:
			message.Frames = message.Frames[1:] // the empty frame that ends the envelope
		}
		select {
		case s.messages <- message.Frames:
		case <-s.closing:
			return net.ErrClosed
		}
	}
}

func (s *goSocket) send(ctx context.Context, payload []byte) error {
	return s.until(ctx, func() error { return s.zmtp.SendMsg(zmq4.NewMsgFrom(nil, payload)) })
}

func (s *goSocket) receive(ctx context.Context) ([][]byte, error) {
	select {
	case frames := <-s.messages:
		return frames, nil
	case <-s.ended:
		return nil, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *goSocket) broken() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

func (s *goSocket) close() {
	close(s.closing)
	s.tcp.Close()
	<-s.ended
}
