package beacon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
)

// services reports whether services run: each time, or with onchangeonly when that changes.
type services []*service

type service struct {
	name     string
	settings *value.Dict
	delay    float64

	last    value.Value // nil before the first look
	changed time.Time   // when a change was seen that waits out the delay
}

func newServices(s settings) (watcher, error) {
	if !s.Has("services") {
		return nil, errors.New("Configuration for service beacon requires services.")
	}
	if s.GetDict("services") == nil {
		return nil, errors.New("Services configuration item for service beacon must be a dictionary.")
	}
	var all services
	for name, given := range s.GetDict("services").Fields() {
		own, ok := given.(*value.Dict)
		if !ok {
			return nil, errors.New("Configuration for service beacon must be a list of dictionaries.")
		}
		delay, ok := number(own.Get("delay"))
		if !ok && own.GetBool("delay") {
			return nil, fmt.Errorf("Configuration for service beacon: the delay of %s must be a number of seconds.", name)
		}
		all = append(all, &service{name: name, settings: own, delay: delay})
	}
	return all, nil
}

// poll goes on after a service that it cannot look at.
func (all services) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	var failures []error
	for _, s := range all {
		running, err := env.Call(ctx, "service.status", s.name)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		if !s.isNews(running, time.Now()) {
			continue
		}
		status := value.DictOf("running", running)
		if s.settings.GetBool("uncleanshutdown") && !value.Truth(running) {
			_, err := os.Stat(s.settings.GetStr("uncleanshutdown"))
			status.Set("uncleanshutdown", err == nil)
		}
		emit(value.DictOf(s.name, status, "service_name", s.name, "tag", s.name))
	}
	return errors.Join(failures...)
}

func (s *service) isNews(running value.Value, now time.Time) bool {
	wanted, isPicky := s.settings.Get("is_running_state").(value.Bool)
	isWanted := !isPicky || value.Equal(wanted, running)
	if !value.Equal(s.settings.Get("onchangeonly"), value.True) {
		return isWanted
	}
	first, last := s.last == nil, s.last
	s.last = running
	if first && !boolOr(s.settings.Get("emitatstartup"), true) {
		return false
	}
	if first || !value.Equal(last, running) {
		s.changed = now
	}
	if s.changed.IsZero() || (s.delay > 0 && math.Round(now.Sub(s.changed).Seconds()) <= s.delay) {
		return false
	}
	s.changed = time.Time{}
	return isWanted
}
