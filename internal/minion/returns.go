package minion

import (
	"context"
	"errors"
	"path/filepath"

	"pinch/internal/job"
	"pinch/internal/msgpack"
	"pinch/internal/spool"
	"pinch/internal/value"
	"pinch/transport"
)

// SpooledEvent tells the daemon that the spool holds something new.
const SpooledEvent = "pinch/spooled"

// Spool returns the place where returns wait for the master.
func (m *Minion) Spool() spool.Spool {
	return spool.Spool{
		Dir:      filepath.Join(m.Config.StateDir(), "spool"),
		MaxBytes: int64(m.Config.Int("return_spool_max_bytes")),
		MaxAge:   m.Config.Seconds("return_spool_max_age"),
		Log:      m.Log,
	}
}

// Sendable returns a return load in a form that the master can take whole.
func (m *Minion) Sendable(load *value.Dict) *value.Dict {
	if _, err := msgpack.Marshal(load); err != nil {
		load = load.Copy()
		load.Update(value.DictOf("return", "ERROR: the return cannot be sent: "+err.Error(), "retcode", 1, "success", false, "out", "nested"))
	}
	return job.Fit(load, m.Config.Int("max_event_size"))
}

// SendReturn fails only if the return should be sent again later.
func (m *Minion) SendReturn(ctx context.Context, load *value.Dict) error {
	sent := job.ForMaster(load)
	if sent == nil {
		return nil
	}
	_, err := m.Master.Request(ctx, "_return", sent)
	if errors.Is(err, transport.ErrRefused) && !errors.Is(err, transport.ErrNotDelivered) {
		// The master would say the same again, and the returns behind this one would never get their turn.
		m.Log.Error("The master refused a return", "jid", load.GetStr("jid"), "error", err)
		return nil
	}
	return err
}

// Deliver sends a return, or else spools it. It fails only if neither works.
func (m *Minion) Deliver(ctx context.Context, load *value.Dict) error {
	unsent := m.SendReturn(ctx, load)
	if unsent == nil {
		return nil
	}
	if err := m.Spool().Put(m.MasterName, load); err != nil {
		return errors.Join(unsent, err)
	}
	m.Log.Warn("The master did not take a return, which is kept until it does", "jid", load.GetStr("jid"), "error", unsent)
	m.tellDaemon(ctx, SpooledEvent)
	return nil
}
