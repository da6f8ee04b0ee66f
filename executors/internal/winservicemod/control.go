//go:build windows

package winservicemod

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/scm"
	"pinch/internal/value"
	"pinch/service"
)

type timedArgs struct {
	Name    string `salt:"name"`
	Timeout int    `salt:"timeout,default=90"`
}

// start starts a service, and reports whether it ran within timeout seconds. A disabled one becomes manual first.
func start(ctx context.Context, env *module.Env, a timedArgs) (value.Value, error) {
	config, err := configOf(a.Name)
	if err == nil && config.StartType == windows.SERVICE_DISABLED {
		err = failedTo("Open", a.Name, scm.Change(a.Name, scm.Settings{StartType: new(uint32(windows.SERVICE_DEMAND_START))}))
	}
	if err != nil {
		return nil, err
	}
	return a.do(ctx, env, service.Start, "Start")
}

// stop stops a service, and reports whether it had stopped within timeout seconds.
func stop(ctx context.Context, env *module.Env, a timedArgs) (value.Value, error) {
	return a.do(ctx, env, service.Stop, "Stop")
}

// restart stops a service and starts it again. That works for the minion's own service too, which a job outlives.
func restart(ctx context.Context, env *module.Env, a timedArgs) (value.Value, error) {
	if stopped, err := stop(ctx, env, a); err != nil || !value.Truth(stopped) {
		return stopped, err
	}
	return start(ctx, env, a)
}

func (a timedArgs) do(ctx context.Context, env *module.Env, action service.Action, verb string) (value.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(a.Timeout)*time.Second)
	defer cancel()
	err := service.Windows{}.Do(ctx, action, a.Name)
	if failure, ok := errors.AsType[*service.Error](err); ok {
		env.Log.Error(failure.Error())
		return value.Bool(false), nil
	}
	return value.Bool(true), failedTo(verb, a.Name, err)
}

// deleteService removes a service, and reports whether it was gone within timeout seconds. One that runs goes when it stops.
func deleteService(ctx context.Context, _ *module.Env, a timedArgs) (value.Value, error) {
	err := scm.Delete(a.Name)
	if err != nil && !errors.Is(err, windows.ERROR_SERVICE_DOES_NOT_EXIST) && !errors.Is(err, windows.ERROR_SERVICE_MARKED_FOR_DELETE) {
		return nil, module.Errorf("Failed to delete %s. %v", a.Name, err)
	}
	var found bool
	poll.Until(ctx, float64(a.Timeout), 0.2, func() bool {
		found, err = exists(a.Name)
		return !found
	})
	return value.Bool(!found), err
}

type enableArgs struct {
	Name      string         `salt:"name"`
	StartType string         `salt:"start_type,default=auto"`
	Delayed   bool           `salt:"start_delayed,default=False"`
	_         module.Ignored `salt:"**kwargs"`
}

// enable makes a service start at boot, or gives it another start_type, and reports whether that took effect.
func enable(_ context.Context, _ *module.Env, a enableArgs) (value.Value, error) {
	startType, err := startTypeOf(a.StartType)
	if err != nil {
		return nil, err
	}
	settings := scm.Settings{StartType: &startType}
	if startType == windows.SERVICE_AUTO_START {
		settings.Delayed = &a.Delayed
	}
	if err := scm.Change(a.Name, settings); err != nil {
		return nil, failedTo("Open", a.Name, err)
	}
	config, err := configOf(a.Name)
	return value.Bool(config.StartType == startType && (settings.Delayed == nil || config.Delayed == a.Delayed)), err
}

// disable keeps a service from being started, at boot or on demand.
func disable(ctx context.Context, env *module.Env, a nameKwargs) (value.Value, error) {
	return enable(ctx, env, enableArgs{Name: a.Name, StartType: "disabled"})
}

// enabled reports whether a service starts at boot.
func enabled(_ context.Context, _ *module.Env, a nameKwargs) (value.Value, error) {
	config, err := configOf(a.Name)
	return value.Bool(config.StartType == windows.SERVICE_AUTO_START), err
}

// disabled reports whether a service does not start at boot.
func disabled(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	config, err := configOf(a.Name)
	return value.Bool(config.StartType != windows.SERVICE_AUTO_START), err
}
