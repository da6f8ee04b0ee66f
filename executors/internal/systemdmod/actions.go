package systemdmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/service"
)

type unmaskArgs struct {
	Unmask        bool `salt:"unmask,default=False"`
	UnmaskRuntime bool `salt:"unmask_runtime,default=False"`
}

// prepare brings systemd up to date with the unit's files, and lifts the masks that the caller wants lifted.
func (a unmaskArgs) prepare(ctx context.Context, systemd service.Systemd, name string) error {
	_, err := currentUnit(ctx, name)
	if err == nil && a.Unmask {
		err = liftMask(ctx, systemd, name, false)
	}
	if err == nil && a.UnmaskRuntime {
		err = liftMask(ctx, systemd, name, true)
	}
	return err
}

func act(ctx context.Context, action service.Action, name string, noBlock bool, masks unmaskArgs) error {
	systemd := service.Systemd{}
	if err := masks.prepare(ctx, systemd, name); err != nil {
		return err
	}
	if noBlock {
		return systemd.Queue(ctx, action, name)
	}
	return systemd.Do(ctx, action, name)
}

// noBlockFor decides for a caller who did not: nobody waits for the minion's own unit to stop.
func noBlockFor(name string, noBlock *bool) bool {
	if noBlock != nil {
		return *noBlock
	}
	return service.UnitName(name) == "salt-minion.service"
}

type startArgs struct {
	Name    string `salt:"name"`
	NoBlock bool   `salt:"no_block,default=False"`
	unmaskArgs
}

// start starts a unit. If that fails, the error quotes the journal.
func start(ctx context.Context, _ *module.Env, a startArgs) (value.Value, error) {
	return value.True, act(ctx, service.Start, a.Name, a.NoBlock, a.unmaskArgs)
}

// reload has a running unit read its configuration again.
func reload(ctx context.Context, _ *module.Env, a startArgs) (value.Value, error) {
	return value.True, act(ctx, service.Reload, a.Name, a.NoBlock, a.unmaskArgs)
}

type stopArgs struct {
	Name    string `salt:"name"`
	NoBlock *bool  `salt:"no_block,default=None"`
}

// stop stops a unit, and returns whether it could.
func stop(ctx context.Context, env *module.Env, a stopArgs) (value.Value, error) {
	err := act(ctx, service.Stop, a.Name, noBlockFor(a.Name, a.NoBlock), unmaskArgs{})
	if err != nil {
		env.SetRetcode(1)
	}
	return falseIfRefused(env, err)
}

type restartArgs struct {
	stopArgs
	unmaskArgs
}

// restart stops a unit if it runs, and starts it. For salt-minion it does not wait unless no_block is False.
func restart(ctx context.Context, _ *module.Env, a restartArgs) (value.Value, error) {
	return value.True, act(ctx, service.Restart, a.Name, noBlockFor(a.Name, a.NoBlock), a.unmaskArgs)
}

type forceReloadArgs struct {
	Name    string `salt:"name"`
	NoBlock bool   `salt:"no_block,default=True"`
	unmaskArgs
}

// forceReload reloads a running unit, or restarts it if it cannot reload.
func forceReload(ctx context.Context, _ *module.Env, a forceReloadArgs) (value.Value, error) {
	return value.True, act(ctx, service.ForceReload, a.Name, a.NoBlock, a.unmaskArgs)
}
