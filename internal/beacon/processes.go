package beacon

import (
	"context"
	"errors"

	"pinch/internal/module"
	"pinch/internal/value"
)

// processes reports each named process that is as the config says: running or stopped.
type processes struct{ wanted *value.Dict }

func newProcesses(s settings) (watcher, error) {
	if !s.Has("processes") {
		return nil, errors.New("Configuration for ps beacon requires processes.")
	}
	if s.GetDict("processes") == nil {
		return nil, errors.New("Processes for ps beacon must be a dictionary.")
	}
	return processes{s.GetDict("processes")}, nil
}

func (w processes) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	for name, condition := range w.wanted.Fields() {
		running, err := isRunning(ctx, env, name)
		if err != nil {
			return err
		}
		switch condition := value.String(condition); {
		case running && condition == "running":
			emit(value.DictOf(name, "Running"))
		case !running && condition == "stopped":
			emit(value.DictOf(name, "Stopped"))
		case !running && condition != "running":
			emit(value.DictOf(name, false))
		}
	}
	return nil
}
