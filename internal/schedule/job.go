package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"pinch/internal/value"
)

// Job is what one entry of the schedule runs.
type Job struct {
	// Key is the entry's key in the schedule, and its Name unless it has a field of that name.
	Key      string
	Name     string
	Function string
	// Fields is the whole entry, for args, returner and the like. It is only to be read.
	Fields *value.Dict
}

// rules is an entry that makes sense.
type rules struct {
	Job
	timing
	limits
	runAt, skipAt []moment
	maxRunning    int // 0 means any number
}

// IsSetting tells the keys of a schedule that apply to all its jobs from the jobs.
func IsSetting(key string) bool {
	return key == "enabled" || key == "splay" || key == "skip_function" || key == "skip_during_range"
}

// isOn reads a switch that is on unless it is set.
func isOn(fields *value.Dict, key string) bool { return !fields.Has(key) || fields.GetBool(key) }

func readRules(key string, definition value.Value, schedule, whens *value.Dict) (r rules, err error) {
	fields, ok := definition.(*value.Dict)
	if !ok {
		return r, fmt.Errorf("it must be a dictionary, not %s", value.TypeName(definition))
	}
	fields = fields.Copy()
	for _, shared := range []string{"splay", "skip_during_range"} {
		if !isGiven(fields, shared) && schedule.Has(shared) {
			fields.Set(shared, schedule.Get(shared))
		}
	}
	if r.Job, err = readJob(key, fields); err != nil {
		return r, err
	}
	if r.timing, err = readTiming(fields, whens); err != nil {
		return r, err
	}
	if r.limits, err = readLimits(fields); err != nil {
		return r, err
	}
	if r.runAt, err = readExplicit(fields, "run_explicit"); err != nil {
		return r, err
	}
	if r.skipAt, err = readExplicit(fields, "skip_explicit"); err != nil {
		return r, err
	}
	r.maxRunning, err = readMaxRunning(fields)
	return r, err
}

func readJob(key string, fields *value.Dict) (Job, error) {
	job := Job{
		Key:      key,
		Name:     cmp.Or(fields.GetStr("name"), key),
		Function: cmp.Or(fields.GetStr("function"), fields.GetStr("func"), fields.GetStr("fun")),
		Fields:   fields,
	}
	_, argsAreList := value.Items(fields.Get("args"))
	switch {
	case job.Function == "":
		return job, errors.New("it names no function")
	case isGiven(fields, "args") && !argsAreList:
		return job, errors.New("args must be a list")
	case isGiven(fields, "kwargs") && fields.GetDict("kwargs") == nil:
		return job, errors.New("kwargs must be a dictionary")
	}
	return job, nil
}

func readMaxRunning(fields *value.Dict) (int, error) {
	if !isOn(fields, "jid_include") {
		return 0, nil
	}
	most, err := strconv.Atoi(cmp.Or(fields.GetStr("maxrunning"), "1"))
	if err != nil {
		return 0, fmt.Errorf("maxrunning: %q is not a whole number", fields.GetStr("maxrunning"))
	}
	return max(most, 1), nil
}
