package beacon

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/value"
)

// settings is one beacon's config: a list of dictionaries, which are also merged into one.
type settings struct {
	*value.Dict
	name  string
	given value.Value
}

func settingsOf(name string, config value.Value) settings {
	s := settings{value.NewDict(), name, config}
	for _, item := range s.items() {
		s.Update(item)
	}
	return s
}

func (s settings) isList() bool {
	_, ok := value.Items(s.given)
	return ok
}

func (s settings) items() []*value.Dict {
	var items []*value.Dict
	for _, item := range value.Listify(s.given) {
		if fields, ok := item.(*value.Dict); ok {
			items = append(items, fields)
		}
	}
	return items
}

func (s settings) module() string {
	if s.GetBool("beacon_module") {
		return s.GetStr("beacon_module")
	}
	return s.name
}

func (s settings) enabled() bool { return boolOr(s.Get("enabled"), true) }

// own returns the settings that are not about how any beacon is run.
func (s settings) own() *value.Dict {
	own := s.Copy()
	for key := range s.Fields() {
		if strings.HasPrefix(key, "_") || slices.Contains([]string{"beacon_module", "disable_during_state_run", "enabled", "interval", "run_once"}, key) {
			own.Delete(key)
		}
	}
	return own
}

// check looks at what all beacons have in common.
func (s settings) check() error {
	if len(s.items()) != len(value.Listify(s.given)) {
		return fmt.Errorf("Configuration for %s beacon must be a list of dictionaries.", s.module())
	}
	if _, ok := number(s.Get("interval")); !ok && s.GetBool("interval") {
		return fmt.Errorf("Configuration for %s beacon: interval must be a number of seconds.", s.module())
	}
	return nil
}

// period is the interval, rounded up to a whole number of turns of the loop.
func (s settings) period(loop time.Duration) time.Duration {
	const longest = 100 * 365 * 24 * 60 * 60 // far from overflowing a Duration
	seconds, _ := number(s.Get("interval"))
	return loop * time.Duration(max(1, math.Ceil(min(seconds, longest)/loop.Seconds())))
}

func boolOr(given value.Value, otherwise bool) bool {
	if given == nil {
		return otherwise
	}
	return value.Truth(given)
}

// number also reads text, such as "63%".
func number(given value.Value) (float64, bool) {
	n, ok := value.AsFloat(given)
	if text, isText := given.(value.Str); isText {
		var err error
		n, err = strconv.ParseFloat(strings.TrimSpace(strings.ReplaceAll(string(text), "%", "")), 64)
		ok = err == nil
	}
	return n, ok && !math.IsNaN(n)
}

// SameConfig reports whether two configs mean the same, though only one may spell out that it is enabled.
func SameConfig(a, b value.Value) bool {
	essence := func(config value.Value) value.Value {
		items, isList := value.Items(config)
		if !isList {
			return config
		}
		return value.NewList(slices.DeleteFunc(slices.Clone(items), func(item value.Value) bool {
			return value.Equal(item, value.DictOf("enabled", true))
		})...)
	}
	return value.Equal(essence(a), essence(b))
}

// withEnabled returns a copy of a config that is switched on or off.
func withEnabled(config value.Value, on bool) value.Value {
	config = value.DeepCopy(config)
	found := false
	for _, item := range settingsOf("", config).items() {
		if item.Has("enabled") || value.Value(item) == config {
			item.Set("enabled", on)
			found = true
		}
	}
	if found {
		return config
	}
	return value.NewList(append(value.Listify(config), value.DictOf("enabled", on))...)
}
