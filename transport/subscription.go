package transport

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"pinch/internal/poll"
)

const (
	broadcastTopic = "broadcast"
	// backlog is how many messages may wait for Next, say during a sign-in. The master queues as many again.
	backlog = 1000
)

// Subscription receives the master's jobs, and reconnects by itself for as long as it is open.
type Subscription struct {
	client    *Client
	topic     string
	heartbeat time.Duration

	queue      chan publication
	connected  atomic.Bool
	reconnects chan struct{}

	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	// The rest belongs to Next.
	held    *publication // taken from the queue, and not yet dealt with
	keys    *session     // the sign-in whose job key opened the last job
	guard   replayGuard
	refusal time.Time // when the last sign-in began that the master, or we, turned down
	asked   time.Time // when a message last made us sign in
}

// publication is a message as it came, not yet verified.
type publication struct {
	payload  []byte
	received time.Time
}

// Subscribe connects to the master's publisher, in one attempt, and signs in first if there is no session.
// When it returns, the master has been sent the subscription. ctx bounds only this call: Close ends the subscription.
func (c *Client) Subscribe(ctx context.Context) (*Subscription, error) {
	return c.subscribe(ctx, heartbeatInterval)
}

func (c *Client) subscribe(ctx context.Context, heartbeat time.Duration) (*Subscription, error) {
	if c.refusal.Load() != nil { // a session from before that is worthless
		if err := c.SignIn(ctx); err != nil {
			return nil, err
		}
	}
	keys, err := c.current(ctx)
	if err != nil {
		return nil, err
	}
	hash := sha1.Sum([]byte(c.opts.id))
	s := &Subscription{
		client:     c,
		topic:      hex.EncodeToString(hash[:]),
		heartbeat:  heartbeat,
		queue:      make(chan publication, backlog),
		reconnects: make(chan struct{}, 1),
		keys:       keys,
	}
	sock, err := s.dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotDelivered, err)
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.connected.Store(true)
	s.workers.Go(func() { s.listen(sock) })
	s.workers.Go(s.awaitReadmission)
	return s, nil
}

// Connected reports whether jobs can arrive: the link to the publisher is up, and the last sign-in was not turned down,
// as it is once the master has deleted the minion's key.
func (s *Subscription) Connected() bool { return s.connected.Load() && s.client.refusal.Load() == nil }

// Reconnects yields after the link has come back and signing in has been tried again, and when a master
// that turned the minion away lets it in. Reconnects that nobody has read are merged into one.
func (s *Subscription) Reconnects() <-chan struct{} { return s.reconnects }

// Close ends the subscription, and any call of Next.
func (s *Subscription) Close() {
	s.end()
	s.workers.Wait()
}

func (s *Subscription) dial(ctx context.Context) (socket, error) {
	// A master that does not filter sends no topic, so the message starts with the first byte of a small map.
	// Asking for those too makes zmq_filtering a matter for the master alone.
	spec := socketSpec{topics: []string{broadcastTopic, s.topic}}
	for first := byte(0x82); first <= 0x8f; first++ {
		spec.topics = append(spec.topics, string([]byte{first}))
	}
	keys, opts := s.client.session.Load(), &s.client.opts
	if keys.hasOwnKey() { // older masters may run on a libzmq that does not answer pings
		spec.heartbeat = s.heartbeat
	}
	return opts.dial(ctx, cmp.Or(opts.publishPort, keys.publishPort()), opts.sourcePublishPort, spec)
}

// listen fills the queue until the subscription is closed.
func (s *Subscription) listen(sock socket) {
	opts := &s.client.opts
	for {
		err := s.drain(sock)
		sock.close()
		s.connected.Store(false)
		if s.life.Err() != nil {
			return
		}
		opts.log.Warn("Lost the connection to the master; reconnecting", "master", opts.master, "error", err)
		s.client.requests.dropIdle()
		if sock = s.redial(); sock == nil {
			return
		}
		opts.log.Info("Reconnected to the master", "master", opts.master)
		s.connected.Store(true)
		stale := s.client.session.Load()
		s.workers.Go(func() { s.greet(stale) })
	}
}

func (s *Subscription) drain(sock socket) error {
	for {
		frames, err := sock.receive(s.life)
		if err != nil {
			return err
		}
		if len(frames) == 2 && (string(frames[0]) == broadcastTopic || string(frames[0]) == s.topic) {
			frames = frames[1:]
		}
		if len(frames) != 1 {
			continue
		}
		select {
		case s.queue <- publication{payload: frames[0], received: time.Now()}:
		case <-s.life.Done():
			return s.life.Err()
		}
	}
}

// redial returns nil once the subscription is closed.
func (s *Subscription) redial() socket {
	opts := &s.client.opts
	for lost := time.Now(); poll.Pause(s.life, retryDelay(time.Since(lost))) == nil; {
		sock, err := s.dial(s.life)
		if err == nil {
			return sock
		}
		opts.log.Debug("The master is still away", "master", opts.master, "error", err)
	}
	return nil
}

// greet signs in after a reconnect. A restarted master has a new job key, and fetching it now spares the master
// a sign-in from the whole fleet at its first job.
func (s *Subscription) greet(stale *session) {
	opts := &s.client.opts
	_, err := s.client.renew(s.life, stale)
	// A master that is starting opens its publisher before its request port.
	for began := time.Now(); errors.Is(err, ErrNotDelivered) && s.connected.Load() && time.Since(began) < opts.signInTimeout; {
		if poll.Pause(s.life, retryDelay(time.Since(began))) != nil {
			return
		}
		_, err = s.client.renew(s.life, stale)
	}
	if err != nil && s.life.Err() == nil {
		opts.log.Warn("Cannot sign in after reconnecting", "master", opts.master, "error", err)
	}
	nudge(s.reconnects)
}

// awaitReadmission keeps signing in to a master that has turned the minion away, since no job may come to prompt that.
func (s *Subscription) awaitReadmission() {
	c := s.client
	for {
		select {
		case <-c.refused:
		case <-s.life.Done():
			return
		}
		for c.refusal.Load() != nil {
			if poll.Pause(s.life, c.opts.acceptanceWait) != nil {
				return
			}
			refusal := c.refusal.Load()
			if refusal != nil && (c.opts.retryRejected || !errors.Is(*refusal, ErrKeyRejected)) {
				if err := c.SignIn(s.life); err != nil && s.life.Err() == nil {
					c.opts.log.Error("Not signed in: "+err.Error(), "master", c.opts.master)
				}
			}
			if c.refusal.Load() == nil {
				nudge(s.reconnects)
			}
		}
	}
}
