package transport

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"pinch/internal/msgpack"
	"pinch/internal/value"
)

const (
	// maxConnections keeps a burst of returns from using up file descriptors, here and on the master, and memory:
	// with libzmq each request in flight holds a thread. A master has five workers by default, so more would only wait.
	maxConnections = 8
	maxIdle        = 2
)

// pool gives each request in flight a connection of its own, since a REQ socket carries one at a time.
type pool struct {
	opts  *settings
	slots chan struct{}

	mu      sync.Mutex
	idle    []socket
	maxIdle int
}

func newPool(opts *settings) *pool {
	if opts.sourceRequestPort != 0 {
		// A fixed port allows one connection on the whole host, so no process may sit on it.
		return &pool{opts: opts, slots: make(chan struct{}, 1)}
	}
	return &pool{opts: opts, slots: make(chan struct{}, maxConnections), maxIdle: maxIdle}
}

// exchange sends one message and unpacks the reply. It fails with ErrNotDelivered or ErrNoAnswer.
func (p *pool) exchange(ctx context.Context, payload []byte, timeout time.Duration) (value.Value, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", ErrNotDelivered, ctx.Err())
	}
	sock, err := p.take(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotDelivered, err)
	}
	frames, err := roundTrip(ctx, sock, payload, timeout)
	if err != nil {
		sock.close()
		p.dropIdle() // whatever broke this connection has likely broken those too
		return nil, fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	p.put(sock)

	if len(frames) != 1 {
		return nil, fmt.Errorf("%w: the reply has %d frames", ErrNoAnswer, len(frames))
	}
	reply, err := msgpack.UnmarshalUntrusted(frames[0])
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	return reply, nil
}

func roundTrip(ctx context.Context, sock socket, payload []byte, timeout time.Duration) (frames [][]byte, err error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err = sock.send(limited, payload); err == nil {
		frames, err = sock.receive(limited)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, fmt.Errorf("timed out after %s", timeout)
	}
	return frames, err
}

func (p *pool) take(ctx context.Context) (socket, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if sock := p.takeIdle(); sock != nil {
		return sock, nil
	}
	return p.opts.dial(ctx, p.opts.masterPort, p.opts.sourceRequestPort, socketSpec{})
}

func (p *pool) takeIdle() socket {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		last := len(p.idle) - 1
		sock := p.idle[last]
		p.idle = p.idle[:last]
		if !sock.broken() {
			return sock
		}
		sock.close()
	}
	return nil
}

func (p *pool) put(sock socket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) < p.maxIdle {
		p.idle = append(p.idle, sock)
	} else {
		sock.close()
	}
}

func (p *pool) dropIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, sock := range p.idle {
		sock.close()
	}
	p.idle = nil
}

// close also has the connections that are in use closed when their requests end.
func (p *pool) close() {
	p.mu.Lock()
	p.maxIdle = 0
	p.mu.Unlock()
	p.dropIdle()
}
