package systemdmod

import (
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/service"
)

type enableArgs struct {
	Name    string         `salt:"name"`
	NoBlock module.Ignored `salt:"no_block,default=False"`
	unmaskArgs
	Root string         `salt:"root,default=None"`
	_    module.Ignored `salt:"**kwargs"`
}

// enable makes a unit or init script start at boot.
func enable(ctx context.Context, env *module.Env, a enableArgs) (value.Value, error) {
	systemd := service.Systemd{Root: a.Root}
	if err := a.prepare(ctx, systemd, a.Name); err != nil {
		return nil, err
	}
	if a.Root == "" && isScript("", a.Name) {
		return falseIfRefused(env, service.SysV{}.SetEnabled(ctx, a.Name, true))
	}
	return value.True, systemd.SetEnabled(ctx, a.Name, true)
}

type disableArgs struct {
	Name    string         `salt:"name"`
	NoBlock module.Ignored `salt:"no_block,default=False"`
	Root    string         `salt:"root,default=None"`
	_       module.Ignored `salt:"**kwargs"`
}

// disable keeps a unit or init script from starting at boot, and returns whether it could.
func disable(ctx context.Context, env *module.Env, a disableArgs) (value.Value, error) {
	if _, err := currentUnit(ctx, a.Name); err != nil {
		return nil, err
	}
	if a.Root == "" && isScript("", a.Name) {
		return falseIfRefused(env, service.SysV{}.SetEnabled(ctx, a.Name, false))
	}
	return falseIfRefused(env, service.Systemd{Root: a.Root}.SetEnabled(ctx, a.Name, false))
}

type rootedArgs struct {
	Name string `salt:"name"`
	Root string `salt:"root,default=None"`
}

type enabledArgs struct {
	rootedArgs
	_ module.Ignored `salt:"**kwargs"`
}

// enabled reports whether a unit or init script starts at boot. A static unit counts as enabled.
func enabled(ctx context.Context, _ *module.Env, a enabledArgs) (value.Value, error) {
	on, err := a.isEnabled(ctx)
	return value.Bool(on), err
}

// disabled is the opposite of enabled.
func disabled(ctx context.Context, _ *module.Env, a rootedArgs) (value.Value, error) {
	on, err := a.isEnabled(ctx)
	return value.Bool(!on), err
}

func (a rootedArgs) isEnabled(ctx context.Context) (bool, error) {
	if isScript(a.Root, a.Name) {
		return slices.Contains(service.SysV{Root: a.Root}.EnabledScripts(ctx), a.Name), nil
	}
	return service.Systemd{Root: a.Root}.Enabled(ctx, a.Name)
}

type maskArgs struct {
	Name    string `salt:"name"`
	Runtime bool   `salt:"runtime,default=False"`
	Root    string `salt:"root,default=None"`
}

// mask makes a unit impossible to start, for good or, with runtime, until the next boot.
func mask(ctx context.Context, _ *module.Env, a maskArgs) (value.Value, error) {
	if err := (service.Systemd{Root: a.Root}).SetMasked(ctx, a.Name, true, a.Runtime); err != nil {
		return nil, module.Errorf("Failed to mask service '%s'. Additional info follows:\n\n%w", a.Name, err)
	}
	return value.True, nil
}

// unmask lifts a unit's lasting mask or, with runtime, the one that lasts until the next boot.
func unmask(ctx context.Context, _ *module.Env, a maskArgs) (value.Value, error) {
	return value.True, liftMask(ctx, service.Systemd{Root: a.Root}, a.Name, a.Runtime)
}

func liftMask(ctx context.Context, systemd service.Systemd, name string, runtime bool) error {
	if !systemd.Masked(name, runtime) {
		return nil
	}
	if err := systemd.SetMasked(ctx, name, false, runtime); err != nil {
		return module.Errorf("Failed to unmask service '%s': %w", name, err)
	}
	return nil
}

// masked reports whether a unit has a lasting mask or, with runtime, one that lasts until the next boot.
func masked(_ context.Context, _ *module.Env, a maskArgs) (value.Value, error) {
	return value.Bool(service.Systemd{Root: a.Root}.Masked(a.Name, a.Runtime)), nil
}
