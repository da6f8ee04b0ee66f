// Package transport speaks Salt's ZeroMQ protocol as a minion: it signs in to a master, sends requests
// and receives jobs. With cgo it runs on libzmq, and without it on go-zeromq.
package transport

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"pinch/crypto"
	"pinch/internal/config"
	"pinch/internal/value"
)

// protocolVersion is what every message claims. An older master answers in its own version.
const protocolVersion = 3

// Options say what a minion's configuration does not. Only Master is required.
type Options struct {
	// Master is a name or address, with or without a port.
	Master string
	// Grains supply the values for autosign_grains.
	Grains *value.Dict
	// Session is what another client's Session returned. It spares this one from signing in.
	Session *value.Dict
	Log     *slog.Logger
}

// Client is a minion's link to one master. It is safe for concurrent use.
type Client struct {
	opts     settings
	requests *pool
	session  atomic.Pointer[session]
	signIns  atomic.Int64
	// refusal is the verdict of the last sign-in that had one, or nil if that let us in. Each is announced on refused.
	refusal atomic.Pointer[error]
	refused chan struct{}
	// signingIn is held during a sign-in. It is a channel so that waiting for it can be cancelled.
	signingIn chan struct{}
	// signing is guarded by signingIn.
	signing signingRecord

	keyMu sync.Mutex
	key   *crypto.PrivateKey
}

// NewClient returns a client with the settings of a minion's configuration. It touches neither the network nor the
// key files.
func NewClient(cfg *config.Config, opts Options) (*Client, error) {
	c, err := newClient(readSettings(cfg, opts))
	if err != nil {
		return nil, err
	}
	// One that cannot be read, say from another release of Pinch, only costs a sign-in.
	if handed, err := sessionFrom(opts.Session); err == nil {
		c.session.Store(handed)
	}
	return c, nil
}

func newClient(opts settings) (*Client, error) {
	if err := opts.complete(); err != nil {
		return nil, err
	}
	c := &Client{opts: opts, signingIn: make(chan struct{}, 1), refused: make(chan struct{}, 1)}
	c.requests = newPool(&c.opts)
	c.signing.opts = &c.opts
	return c, nil
}

// SignIns counts the sign-ins that have succeeded.
func (c *Client) SignIns() int64 { return c.signIns.Load() }

// Session returns the secrets of the current sign-in, for Options.Session, or nil if there has been none.
func (c *Client) Session() *value.Dict {
	if current := c.session.Load(); current != nil {
		return current.fields.Copy()
	}
	return nil
}

// Close ends the client's request connections. Subscriptions have their own Close.
func (c *Client) Close() { c.requests.close() }

// privateKey loads the minion's key when it is first needed, and makes it if there is none.
func (c *Client) privateKey(ctx context.Context) (*crypto.PrivateKey, error) {
	c.keyMu.Lock()
	defer c.keyMu.Unlock()
	if c.key == nil {
		key, err := crypto.MinionKey(ctx, c.opts.pkiDir, c.opts.keySize)
		if err != nil {
			return nil, fmt.Errorf("cannot load the minion's key: %w", err)
		}
		c.key = key
	}
	return c.key, nil
}

func newNonce() string {
	var random [16]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

// binaryField returns a field that holds bytes, which a master packs as a string.
func binaryField(d *value.Dict, key string) []byte {
	text, _ := value.AsText(d.Get(key))
	return []byte(text)
}

// nudge signals on a channel that holds one signal, unless one is waiting there.
func nudge(signals chan<- struct{}) {
	select {
	case signals <- struct{}{}:
	default:
	}
}
