//go:build cgo && !windows

package transport

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"

	zmq "github.com/pebbe/zmq4"
)

const linkDown = zmq.EVENT_DISCONNECTED | zmq.EVENT_CLOSED | zmq.EVENT_CONNECT_RETRIED

var (
	errLinkDown = errors.New("the connection was closed, or went silent")
	socketCount atomic.Uint64
)

// libzmqSocket follows libzmq's monitor events, since a libzmq socket itself hides the state of its connection.
type libzmqSocket struct {
	data, monitor *zmq.Socket
	// A message from waker to woken ends a poll when a context is done.
	waker, woken *zmq.Socket
	up, down     bool
}

func openSocket(ctx context.Context, spec socketSpec) (socket, error) {
	s := &libzmqSocket{}
	err := s.connect(spec)
	for err == nil && !s.up && !s.down {
		err = s.wait(ctx, s.monitor)
	}
	if err == nil && !s.up {
		err = errors.New("connection refused, no route, or not a ZeroMQ port")
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *libzmqSocket) connect(spec socketSpec) error {
	var err error
	create := func(kind zmq.Type) (sock *zmq.Socket) {
		if err == nil {
			if sock, err = zmq.NewSocket(kind); err == nil {
				err = sock.SetLinger(0)
			}
		}
		return sock
	}
	kind := zmq.REQ
	if len(spec.topics) > 0 {
		kind = zmq.SUB
	}
	s.data, s.monitor, s.waker, s.woken = create(kind), create(zmq.PAIR), create(zmq.PAIR), create(zmq.PAIR)
	if err != nil {
		return err
	}

	name := fmt.Sprintf("inproc://pinch-%d", socketCount.Add(1))
	err = errors.Join(
		configure(s.data, spec),
		s.data.Monitor(name+"-monitor", zmq.EVENT_HANDSHAKE_SUCCEEDED|linkDown),
		s.monitor.Connect(name+"-monitor"),
		s.woken.Bind(name+"-wake"),
		s.waker.Connect(name+"-wake"),
	)
	if err != nil {
		return err
	}
	if spec.local.IsValid() {
		return s.data.Connect(fmt.Sprintf("tcp://%s;%s", spec.local, spec.remote))
	}
	return s.data.Connect("tcp://" + spec.remote.String())
}

func configure(sock *zmq.Socket, spec socketSpec) error {
	errs := []error{
		sock.SetIpv6(spec.remote.Addr().Is6()),
		sock.SetMaxmsgsize(int64(spec.maxSize)),
		// Turning reconnection off would also discard the messages that wait in a broken connection's queue.
		sock.SetReconnectIvl(24 * time.Hour),
		sock.SetHeartbeatIvl(spec.heartbeat),
		sock.SetHeartbeatTimeout(spec.heartbeat * heartbeatMisses),
	}
	if alive := spec.keepAlive; alive.Enable {
		errs = append(errs,
			sock.SetTcpKeepalive(1),
			sock.SetTcpKeepaliveIdle(max(int(alive.Idle.Seconds()), 1)),
			sock.SetTcpKeepaliveIntvl(max(int(alive.Interval.Seconds()), 1)),
			sock.SetTcpKeepaliveCnt(alive.Count))
	}
	for _, topic := range spec.topics {
		errs = append(errs, sock.SetSubscribe(topic))
	}
	return errors.Join(errs...)
}

// wait blocks until one of the sockets has input or ctx is done, and then takes in the monitor's events.
func (s *libzmqSocket) wait(ctx context.Context, sockets ...*zmq.Socket) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	poller := zmq.NewPoller()
	for _, sock := range append(sockets, s.woken) {
		poller.Add(sock, zmq.POLLIN)
	}
	sent := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(sent)
		_, _ = s.waker.Send("", zmq.DONTWAIT) // the pair is connected and its queue is empty
	})
	_, err := poller.Poll(-1)
	if !stop() {
		<-sent
		_, _ = s.woken.Recv(0) // so that it does not end the next wait
	}
	s.readEvents()
	if err != nil && zmq.AsErrno(err) != zmq.Errno(syscall.EINTR) {
		return err
	}
	return nil
}

func (s *libzmqSocket) readEvents() {
	for {
		event, _, _, err := s.monitor.RecvEvent(zmq.DONTWAIT)
		if err != nil {
			return
		}
		s.up = s.up || event == zmq.EVENT_HANDSHAKE_SUCCEEDED
		s.down = s.down || event&linkDown != 0
	}
}

func (s *libzmqSocket) send(_ context.Context, payload []byte) error {
	_, err := s.data.SendBytes(payload, zmq.DONTWAIT)
	return err
}

func (s *libzmqSocket) receive(ctx context.Context) ([][]byte, error) {
	for {
		frames, err := s.data.RecvMessageBytes(zmq.DONTWAIT)
		if err == nil || zmq.AsErrno(err) != zmq.Errno(syscall.EAGAIN) {
			return frames, err
		}
		if s.down {
			return nil, errLinkDown
		}
		if err := s.wait(ctx, s.data, s.monitor); err != nil {
			return nil, err
		}
	}
}

func (s *libzmqSocket) broken() bool {
	s.readEvents()
	return s.down
}

func (s *libzmqSocket) close() {
	if s.data != nil {
		// An event for a monitor that has gone would block libzmq's only I/O thread.
		_ = s.data.Monitor("", 0)
	}
	for _, sock := range []*zmq.Socket{s.data, s.monitor, s.waker, s.woken} {
		if sock != nil {
			sock.Close()
		}
	}
}
