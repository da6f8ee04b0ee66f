package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinch/internal/value"
)

func failed(result *value.Dict) bool  { return result.Get("result") == value.False }
func changed(result *value.Dict) bool { return result.GetBool("changes") }

// commentOf returns the comment of a result as text. A list of comments becomes lines.
func commentOf(result *value.Dict) string {
	return strings.Join(value.Strings(result.Get("comment")), "\n")
}

func newResult(low *value.Dict, outcome any, comment string) *value.Dict {
	return value.DictOf("name", low.Get("name"), "changes", value.NewDict(), "result", outcome, "comment", comment)
}

func exceptionResult(low *value.Dict, err error) *value.Dict {
	return newResult(low, false, "An exception occurred in this state: "+err.Error()+"\n")
}

// identify tells a result which state it belongs to.
func identify(result, low *value.Dict) {
	for _, key := range []string{"__sls__", "__id__", "name"} {
		result.Set(key, low.Get(key))
	}
}

func addWarnings(result *value.Dict, warnings ...value.Value) {
	if len(warnings) > 0 {
		result.Set("warnings", value.NewList(slices.Concat(value.Listify(result.Get("warnings")), warnings)...))
	}
}

// timed gives the times of this instant to a result that took none.
func timed(result *value.Dict) *value.Dict {
	setTimes(result, time.Now())
	return result
}

func setTimes(result *value.Dict, start time.Time) {
	result.Set("start_time", start.Format("15:04:05.000000"))
	result.Set("duration", milliseconds(time.Since(start)))
}

// extendBack makes the times of a result cover an earlier call, and the pause between the two.
func extendBack(result, earlier *value.Dict, pause time.Duration) {
	own, _ := value.AsFloat(result.Get("duration"))
	before, _ := value.AsFloat(earlier.Get("duration"))
	result.Set("start_time", earlier.Get("start_time"))
	result.Set("duration", before+milliseconds(pause)+own)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// checkedResult returns what a state function returned in the form that the rest of a run relies on.
func checkedResult(returned value.Value) (*value.Dict, error) {
	result, ok := returned.(*value.Dict)
	if !ok {
		return nil, errors.New("Malformed state return. Data must be a dictionary type.")
	}
	if result.GetDict("changes") == nil {
		return nil, errors.New("'Changes' should be a dictionary.")
	}
	if missing := slices.DeleteFunc([]string{"name", "result", "comment"}, result.Has); len(missing) > 0 {
		return nil, fmt.Errorf("The following keys were not present in the state return: %s.", strings.Join(missing, ", "))
	}
	if outcome := result.Get("result"); !value.IsNone(outcome) {
		result.Set("result", value.Truth(outcome))
	}
	result.Set("comment", commentOf(result))
	return result, nil
}

// masked returns v with all text hidden, for no_log. Keys and other scalars stay.
func masked(v value.Value) value.Value {
	if text, ok := value.AsText(v); ok && text != "" {
		return value.Str("**********")
	}
	if d, ok := v.(*value.Dict); ok {
		hidden := value.NewDict()
		for key, item := range d.All() {
			hidden.Store(key, masked(item))
		}
		return hidden
	}
	if list, ok := value.Items(v); ok {
		hidden := value.NewList()
		for _, item := range list {
			hidden.Append(masked(item))
		}
		return hidden
	}
	return v
}
