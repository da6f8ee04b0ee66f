package schedule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pinch/internal/value"
)

// timing says when a job is due. With no interval, cron or moments it never is.
type timing struct {
	interval time.Duration
	cron     *cron
	moments  []moment // from when or once

	minSplay, maxSplay time.Duration
}

// longest keeps sums of durations far from overflowing.
const longest = 20 * 365 * day

// readTiming lets an interval win over the other forms, as Salt does.
func readTiming(fields, whens *value.Dict) (t timing, err error) {
	if t.minSplay, t.maxSplay, err = readSplay(fields.Get("splay")); err != nil {
		return t, fmt.Errorf("splay: %w", err)
	}
	if t.interval, err = readInterval(fields); err != nil {
		return t, err
	}
	var form string
	for _, key := range []string{"once", "when", "cron"} {
		if isGiven(fields, key) && form != "" {
			return t, fmt.Errorf("%s and %s cannot be used together", form, key)
		} else if isGiven(fields, key) {
			form = key
		}
	}
	switch {
	case t.interval > 0:
	case form == "cron":
		t.cron, err = parseCron(fields.GetStr("cron"))
	case form == "when":
		t.moments, err = readWhen(fields.Get("when"), whens)
	case form == "once":
		t.moments = make([]moment, 1)
		t.moments[0], err = parseFormatted(fields.Get("once"), fields.GetStr("once_fmt"))
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", form, err)
	}
	return t, nil
}

func isGiven(fields *value.Dict, key string) bool { return !value.IsNone(fields.Get(key)) }

func readInterval(fields *value.Dict) (interval time.Duration, err error) {
	given := false
	units := []time.Duration{time.Second, time.Minute, time.Hour, day}
	for i, key := range []string{"seconds", "minutes", "hours", "days"} {
		if !isGiven(fields, key) {
			continue
		}
		part, err := readDuration(fields.Get(key), units[i])
		if err != nil {
			return 0, fmt.Errorf("%s: %w", key, err)
		}
		interval, given = interval+part, true
	}
	if given {
		interval = max(interval, time.Second)
	}
	return interval, nil
}

func readDuration(v value.Value, unit time.Duration) (time.Duration, error) {
	text := value.String(value.OrNone(v))
	if n, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && n >= 0 {
		return time.Duration(min(n*float64(unit), float64(longest))), nil
	}
	return 0, fmt.Errorf("%q is not a number of 0 or more", text)
}

func readSplay(splay value.Value) (least, most time.Duration, err error) {
	if !value.Truth(splay) {
		return 0, 0, nil
	}
	bounds, ok := splay.(*value.Dict)
	if !ok {
		most, err = readDuration(splay, time.Second)
		return min(time.Second, most), most, err
	}
	least, startErr := readDuration(bounds.Get("start"), time.Second)
	most, endErr := readDuration(bounds.Get("end"), time.Second)
	if startErr != nil || endErr != nil || most < least {
		return 0, 0, errors.New("it needs a start and an end in seconds, in that order")
	}
	return least, most, nil
}

func readWhen(when value.Value, whens *value.Dict) ([]moment, error) {
	var moments []moment
	for _, item := range value.Listify(when) {
		if name, ok := item.(value.Str); ok && whens.Has(string(name)) {
			item = whens.Get(string(name))
		}
		m, err := parseMoment(item)
		if err != nil {
			return nil, err
		}
		moments = append(moments, m)
	}
	return moments, nil
}

// next returns the first due time after now, without the splay, or the zero time.
func (t timing) next(now time.Time) (next time.Time) {
	switch {
	case t.interval > 0:
		return now.Add(t.interval)
	case t.cron != nil:
		return t.cron.next(now)
	}
	for _, m := range t.moments {
		next = earlier(next, m.next(now))
	}
	return next
}
