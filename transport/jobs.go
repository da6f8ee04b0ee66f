package transport

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"pinch/crypto"
	"pinch/internal/msgpack"
	"pinch/internal/poll"
	"pinch/internal/value"
)

const (
	// signInSpacing keeps a stream of messages that no key opens from becoming a stream of sign-ins.
	signInSpacing = 2 * time.Second
	// maxHold is how long a job waits for the master's new key, or for a call of Next. Nobody expects it to run later.
	maxHold = 10 * time.Minute
	// rememberedJobs is how many jobs without a serial the replay guard knows again.
	rememberedJobs = 1000
)

// Next waits for the next job and returns its load. The job is from the master and is no replay, but it may be meant
// for other minions. A message that fails a check is logged and dropped. When the master has changed its key,
// Next signs in and opens the same message again.
//
// It fails only with ctx's error, which loses no job, or with net.ErrClosed. Only one goroutine may call it.
func (s *Subscription) Next(ctx context.Context) (*value.Dict, error) {
	for {
		if s.held == nil {
			select {
			case message := <-s.queue:
				s.held = &message
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-s.life.Done():
				return nil, net.ErrClosed
			}
		}
		load, err := s.verify(ctx, *s.held)
		switch {
		case err == nil:
			s.held = nil
			return load, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case s.life.Err() != nil:
			return nil, net.ErrClosed
		}
		s.held = nil
		s.client.opts.log.Warn("Dropped a published message", "master", s.client.opts.master, "error", err)
	}
}

func (s *Subscription) verify(ctx context.Context, message publication) (*value.Dict, error) {
	if waited := time.Since(message.received); waited > maxHold {
		return nil, fmt.Errorf("the minion could not take it for %s", waited.Round(time.Second))
	}
	envelope, err := msgpack.UnmarshalUntrustedDict(message.payload)
	if err != nil {
		return nil, err
	}
	if envelope.GetStr("enc") != "aes" {
		return nil, errors.New("it is not encrypted")
	}
	blob := binaryField(envelope, "load")
	content, err := s.open(blob)
	if errors.Is(err, crypto.ErrWrongKey) {
		content, err = s.openWithNewKey(ctx, blob, message.received)
	}
	if err != nil {
		return nil, err
	}
	if s.client.opts.verifyJobs {
		scheme := cmp.Or(crypto.Signing(envelope.GetStr("sig_algo")), crypto.PKCS1v15SHA1)
		if err := s.keys.verify(scheme, blob, binaryField(envelope, "sig")); err != nil {
			return nil, fmt.Errorf("sign_pub_messages is on, and %w", err)
		}
	}
	load, err := msgpack.UnmarshalDict(content)
	if err != nil {
		return nil, err
	}
	return load, s.guard.admit(load, blob)
}

// open tries the key of the last job, and then that of the latest sign-in. Jobs come in order,
// so the old key stays in use until the first job under the new one.
func (s *Subscription) open(blob []byte) ([]byte, error) {
	latest := s.client.session.Load()
	if latest.sameJobKey(s.keys) {
		s.keys = latest
		return latest.jobKey.Open(blob)
	}
	if content, err := s.keys.jobKey.Open(blob); !errors.Is(err, crypto.ErrWrongKey) {
		return content, err
	}
	content, err := latest.jobKey.Open(blob)
	if err == nil {
		s.keys, s.guard = latest, replayGuard{}
	}
	return content, err
}

// openWithNewKey signs in until the master has answered a sign-in that began after the message came.
func (s *Subscription) openWithNewKey(ctx context.Context, blob []byte, received time.Time) ([]byte, error) {
	ctx, cancel := context.WithDeadline(ctx, received.Add(maxHold))
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	for {
		latest := s.client.session.Load()
		content, err := s.open(blob)
		if !errors.Is(err, crypto.ErrWrongKey) || latest.began.After(received) || s.refusal.After(received) {
			return content, err
		}
		delay := max(time.Until(s.asked.Add(signInSpacing)), 0)
		if s.asked.After(received) {
			delay = retryDelay(time.Since(received))
		}
		if err := poll.Pause(ctx, delay); err != nil {
			return nil, fmt.Errorf("the master stayed away, and its key is needed: %w", err)
		}
		s.asked = time.Now()
		if _, err := s.client.renew(ctx, latest); err != nil && !masterAway(err) {
			s.refusal = s.asked
			return nil, err
		}
	}
}

// replayGuard knows the jobs that have been seen under one key.
type replayGuard struct {
	serial int64
	// recent holds the HMACs of jobs without a serial, which is how a cluster sends them.
	recent [][sha256.Size]byte
}

func (g *replayGuard) admit(load *value.Dict, blob []byte) error {
	if serial, ok := value.AsInt(load.Get("serial")); ok {
		if serial <= g.serial {
			return fmt.Errorf("it is a replay: job %.40s has serial %d, and %d was seen", load.GetStr("jid"), serial, g.serial)
		}
		g.serial = serial
		return nil
	}
	mac := [sha256.Size]byte(blob[len(blob)-sha256.Size:])
	if slices.Contains(g.recent, mac) {
		return fmt.Errorf("it is a replay of job %.40s", load.GetStr("jid"))
	}
	g.recent = append(g.recent[max(len(g.recent)+1-rememberedJobs, 0):], mac)
	return nil
}
