package transport

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"

	"pinch/crypto"
	"pinch/internal/config"
	"pinch/internal/value"
)

const defaultPublishPort = 4505

// Diagnosis says how each step towards a master went. A step after one that failed is not tried, and has no error.
type Diagnosis struct {
	Addresses []netip.Addr
	LookUpErr error

	RequestPort int
	ConnectErr  error

	// SignInErr is one of SignIn's errors, or else says why the minion's key pair cannot be read.
	SignInErr error
	// Protocol, which is 0 without a sign-in, and MasterFinger describe the master.
	Protocol     int
	MasterFinger string

	// RequestErr is that of a request that only reads. Stale says that the master took it for too old, or could not
	// open it.
	RequestErr error
	Stale      bool

	// PublishPort is 0 if there was no telling which it is.
	PublishPort  int
	SubscribeErr error
}

// Diagnose tries each step towards a master once, and gives each the time of a sign-in: auth_timeout for each of
// auth_tries. It writes nothing: it makes no key and pins none. The master sees a sign-in, whatever opts.Session holds,
// which leaves the keys of other sessions as they are.
func Diagnose(ctx context.Context, cfg *config.Config, opts Options) (Diagnosis, error) {
	dry := readSettings(cfg, opts)
	dry.dryRun, dry.requestTimeout = true, dry.signInTimeout
	c, err := newClient(dry)
	if err != nil {
		return Diagnosis{}, err
	}
	defer c.Close()

	d := Diagnosis{RequestPort: c.opts.masterPort, PublishPort: c.opts.publishPort}
	lookUp, cancel := context.WithTimeout(ctx, c.opts.signInTimeout)
	defer cancel()
	if d.Addresses, d.LookUpErr = c.opts.lookUp(lookUp, c.opts.master); d.LookUpErr != nil {
		return d, nil
	}
	if d.ConnectErr = c.knock(ctx, d.RequestPort, c.opts.sourceRequestPort, socketSpec{}); d.ConnectErr == nil {
		c.diagnoseSession(ctx, &d)
	}
	if d.PublishPort == 0 && d.RequestPort == defaultMasterPort {
		d.PublishPort = defaultPublishPort
	}
	if d.PublishPort != 0 {
		d.SubscribeErr = c.knock(ctx, d.PublishPort, c.opts.sourcePublishPort, socketSpec{topics: []string{broadcastTopic}})
	}
	return d, nil
}

// knock connects, sees ZeroMQ's handshake through, and leaves.
func (c *Client) knock(ctx context.Context, port, sourcePort int, spec socketSpec) error {
	ctx, cancel := context.WithTimeout(ctx, c.opts.signInTimeout)
	defer cancel()
	sock, err := c.opts.dial(ctx, port, sourcePort, spec)
	if err == nil {
		sock.close()
	}
	return err
}

func (c *Client) diagnoseSession(ctx context.Context, d *Diagnosis) {
	for _, name := range []string{"minion.pem", "minion.pub"} { // signing in would make either
		if _, d.SignInErr = os.Stat(filepath.Join(c.opts.pkiDir, name)); d.SignInErr != nil {
			return
		}
	}
	s, err := c.current(ctx)
	if d.SignInErr = err; err != nil {
		return
	}
	d.Protocol, d.PublishPort = s.version(), cmp.Or(d.PublishPort, s.publishPort())
	if key, err := crypto.ParsePublicKey(s.fields.GetStr("master_key")); err == nil {
		d.MasterFinger, _ = key.Fingerprint(c.opts.hashType)
	}
	for range maxBadLoads {
		_, d.RequestErr = c.attempt(ctx, s, "_file_envs", value.NewDict())
		if d.Stale = errors.Is(d.RequestErr, errBadLoad); !d.Stale {
			return
		}
	}
}

func (s *session) version() int {
	switch {
	case s.hasOwnKey():
		return 3
	case s.isUnsigned():
		return 1
	}
	return 2
}
