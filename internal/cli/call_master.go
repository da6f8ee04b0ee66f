package cli

import (
	"context"
	"fmt"

	"pinch/internal/value"
	"pinch/transport"
)

// signIn makes one attempt: whoever runs salt-call is waiting, and can act on the reason.
func (c *caller) signIn(ctx context.Context, grains *value.Dict) error {
	cfg := c.minion.Config
	opts := transport.OptionsFrom(cfg, cfg.Str("master"), grains, c.minion.Log)
	if c.Changed("timeout") {
		opts.SignInTimeout = cfg.Seconds("auth_timeout")
	}
	client, err := transport.NewClient(opts)
	if err != nil {
		return exitf(exitUsage, "%s: %s", c.Name(), err)
	}
	if err := client.SignIn(ctx); err != nil {
		return &exitError{signInExitCode(err), fmt.Sprintf("Unable to sign in to the master: %s", err)}
	}
	c.minion.Master = client
	return nil
}

// tellMaster records the call in the master's job cache, under an id that the master picks.
func (c *caller) tellMaster(ctx context.Context, load *value.Dict) {
	load.Set("jid", "req")
	if err := c.minion.Deliver(ctx, c.minion.Sendable(load)); err != nil {
		c.env.Log.Warn("Could not tell the master of this call", "error", err)
	}
}
