package schedule

import (
	"errors"
	"fmt"
	"time"

	"pinch/internal/value"
)

// The reasons not to run a job that is due, as schedule.job_status names them.
const (
	notInRange     = "not_in_range"
	inSkipRange    = "in_skip_range"
	skippedByName  = "skip_explicit"
	afterNotPassed = "after_not_passed"
	untilPassed    = "until_passed"
	disabled       = "disabled"
	tooManyRunning = "maxrunning"
	missed         = "missed"
)

// limits narrow down when a due job may run. Each is nil if it is not set.
type limits struct {
	within, outside *window // range and skip_during_range
	after, until    *moment
}

type window struct {
	start, end moment
	inverted   bool
}

func readLimits(fields *value.Dict) (l limits, err error) {
	for _, key := range []string{"range", "skip_during_range", "after", "until"} {
		switch v := fields.Get(key); {
		case !value.Truth(v):
		case key == "range":
			l.within, err = readWindow(v)
		case key == "skip_during_range":
			l.outside, err = readWindow(v)
		case key == "after":
			l.after = &moment{}
			*l.after, err = parseMoment(v)
		default:
			l.until = &moment{}
			*l.until, err = parseMoment(v)
		}
		if err != nil {
			return l, fmt.Errorf("%s: %w", key, err)
		}
	}
	return l, nil
}

func readWindow(v value.Value) (w *window, err error) {
	fields, _ := v.(*value.Dict)
	if !fields.Has("start") || !fields.Has("end") {
		return nil, errors.New("it must be a dictionary with a start and an end")
	}
	w = &window{inverted: fields.GetBool("invert")}
	if w.start, err = parseMoment(fields.Get("start")); err != nil {
		return nil, err
	}
	if w.end, err = parseMoment(fields.Get("end")); err != nil {
		return nil, err
	}
	if someDay := time.Unix(0, 0).UTC(); w.start.sameDate(w.end) && !w.end.on(someDay).After(w.start.on(someDay)) {
		return nil, errBackwards
	}
	return w, nil
}

var errBackwards = errors.New("the end of the range must be later than its start")

func (m moment) sameDate(other moment) bool {
	m.clock = other.clock
	return m == other
}

func (w *window) holds(now time.Time) (bool, error) {
	if !w.end.reading(now).After(w.start.reading(now)) {
		return false, errBackwards
	}
	return !now.Before(w.start.on(now)) && !now.After(w.end.on(now)), nil
}

// nextChange returns the first time after now at which holds may answer otherwise.
func (w *window) nextChange(now time.Time) time.Time {
	change := moment{}.next(now) // midnight
	for _, edge := range []time.Time{w.start.on(now), w.end.on(now).Add(time.Second)} {
		if edge.After(now) {
			change = earlier(change, edge)
		}
	}
	return change
}

// objection returns the reason not to run at a time, or "".
func (l limits) objection(now time.Time) (string, error) {
	switch {
	case l.after != nil && now.Before(l.after.on(now)):
		return afterNotPassed, nil
	case l.until != nil && !now.Before(l.until.on(now)):
		return untilPassed, nil
	}
	if l.within != nil {
		if inside, err := l.within.holds(now); err != nil || inside == l.within.inverted {
			return notInRange, err
		}
	}
	if l.outside != nil {
		if inside, err := l.outside.holds(now); err != nil || inside {
			return inSkipRange, err
		}
	}
	return "", nil
}

// readExplicit reads the list that schedule.skip_job or schedule.postpone_job adds to.
func readExplicit(fields *value.Dict, key string) ([]moment, error) {
	var moments []moment
	items, _ := value.Items(fields.Get(key))
	for _, item := range items {
		written, _ := item.(*value.Dict)
		m, err := parseFormatted(written.Get("time"), written.GetStr("time_fmt"))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		moments = append(moments, m)
	}
	return moments, nil
}
