package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/transport"
)

// signIn makes one attempt with each master until one lets us in: whoever runs salt-call is waiting, and can act on
// the reasons.
func (c *caller) signIn(ctx context.Context, grains *value.Dict) error {
	var failures []error
	for _, name := range minion.MastersByPreference(c.minion.Config) {
		m := c.minion.For(name)
		cfg := m.Config
		if c.Changed("timeout") {
			cfg = cfg.With(value.DictOf("auth_tries", 1))
		}
		client, err := transport.NewClient(cfg, transport.Options{Master: name, Grains: grains, Log: c.minion.Log})
		if err != nil {
			return exitf(exitUsage, "%s: %s", c.Name(), err)
		}
		if err = client.SignIn(ctx); err == nil {
			m.Master, c.minion = client, m
			return nil
		}
		client.Close()
		failures = append(failures, err)
	}
	err := cmp.Or(errors.Join(failures...), errors.New("the setting 'master' names none"))
	return &exitError{signInExitCode(err), fmt.Sprintf("Unable to sign in to the master: %s", err)}
}

// tellMaster records the call in the master's job cache, under an id that the master picks.
func (c *caller) tellMaster(ctx context.Context, load *value.Dict) {
	load.Set("jid", "req")
	if err := c.minion.Deliver(ctx, c.minion.Sendable(load)); err != nil {
		c.env.Log.Warn("Could not tell the master of this call", "error", err)
	}
}
