package transport

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"

	"pinch/crypto"
	"pinch/internal/value"
)

const defaultPublishPort = 4505

// Diagnosis says how each step towards a master went. A step after one that failed is not tried, and has no error.
type Diagnosis struct {
	Addresses []netip.Addr
	LookUp    error

	RequestPort int
	Connect     error

	// SignIn is one of SignIn's errors, or else says why the minion's key pair cannot be read.
	SignIn error
	// Protocol, which is 0 without a sign-in, and MasterFinger describe the master.
	Protocol     int
	MasterFinger string

	// Request is about one that only reads. Stale says that the master took it for too old, or could not open it.
	Request error
	Stale   bool

	// PublishPort is 0 if there was no telling which it is.
	PublishPort int
	Subscribe   error
}

// Diagnose tries each step towards a master once, and gives each opts.SignInTimeout. It writes nothing: it makes no
// key and pins none. The master sees a sign-in, which leaves the keys of other sessions as they are.
func Diagnose(ctx context.Context, opts Options) (Diagnosis, error) {
	opts.dryRun, opts.Session, opts.RequestTimeout = true, nil, opts.SignInTimeout
	c, err := NewClient(opts)
	if err != nil {
		return Diagnosis{}, err
	}
	defer c.Close()

	d := Diagnosis{RequestPort: c.opts.MasterPort, PublishPort: c.opts.PublishPort}
	lookUp, cancel := context.WithTimeout(ctx, c.opts.SignInTimeout)
	defer cancel()
	if d.Addresses, d.LookUp = c.opts.lookUp(lookUp, c.opts.Master); d.LookUp != nil {
		return d, nil
	}
	if d.Connect = c.knock(ctx, d.RequestPort, c.opts.SourceRequestPort, socketSpec{}); d.Connect == nil {
		c.diagnoseSession(ctx, &d)
	}
	if d.PublishPort == 0 && d.RequestPort == defaultMasterPort {
		d.PublishPort = defaultPublishPort
	}
	if d.PublishPort != 0 {
		d.Subscribe = c.knock(ctx, d.PublishPort, c.opts.SourcePublishPort, socketSpec{topics: []string{broadcastTopic}})
	}
	return d, nil
}

// knock connects, sees ZeroMQ's handshake through, and leaves.
func (c *Client) knock(ctx context.Context, port, sourcePort int, spec socketSpec) error {
	ctx, cancel := context.WithTimeout(ctx, c.opts.SignInTimeout)
	defer cancel()
	sock, err := c.opts.dial(ctx, port, sourcePort, spec)
	if err == nil {
		sock.close()
	}
	return err
}

func (c *Client) diagnoseSession(ctx context.Context, d *Diagnosis) {
	for _, name := range []string{"minion.pem", "minion.pub"} { // signing in would make either
		if _, d.SignIn = os.Stat(filepath.Join(c.opts.PKIDir, name)); d.SignIn != nil {
			return
		}
	}
	s, err := c.current(ctx)
	if d.SignIn = err; err != nil {
		return
	}
	d.Protocol, d.PublishPort = s.version(), cmp.Or(d.PublishPort, s.publishPort())
	if key, err := crypto.ParsePublicKey(s.fields.GetStr("master_key")); err == nil {
		d.MasterFinger, _ = key.Fingerprint(c.opts.HashType)
	}
	for range maxBadLoads {
		_, d.Request = c.attempt(ctx, s, "_file_envs", value.NewDict())
		if d.Stale = errors.Is(d.Request, errBadLoad); !d.Stale {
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
