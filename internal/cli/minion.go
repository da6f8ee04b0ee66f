package cli

import (
	"context"
	"errors"

	"pinch/internal/value"
)

var errLocalOnly = errors.New("this build works only with salt-call --local")

func runMinion([]string) error                              { return errLocalOnly }
func runWorker() error                                      { return errLocalOnly }
func (c *caller) signIn(context.Context, *value.Dict) error { return errLocalOnly }
func (c *caller) tellMaster(context.Context, *value.Dict)   {}
