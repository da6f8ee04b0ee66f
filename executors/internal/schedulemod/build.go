package schedulemod

import (
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/schedule"
	"pinch/internal/value"
)

const mixedTiming = `Unable to use "seconds", "minutes", "hours", or "days" with "when"`

// buildScheduleItem returns the entry that schedule.add would make of its arguments, and schedules nothing.
func buildScheduleItem(_ context.Context, _ *module.Env, a jobArgs) (value.Value, error) {
	job, refusal := build(a)
	if refusal != nil {
		return refusal, nil
	}
	return job, nil
}

// timingConflict words the first conflict as each function does.
func timingConflict(options *value.Dict, mixed string) *value.Dict {
	hasInterval := slices.ContainsFunc([]string{"seconds", "minutes", "hours", "days"}, options.Has)
	switch {
	case hasInterval && (options.Has("when") || options.Has("cron")):
		return outcome(false, "%s", mixed)
	case options.Has("when") && options.Has("cron"):
		return outcome(false, `Unable to use "when" and "cron" options together.  Ignoring.`)
	}
	return nil
}

func build(a jobArgs) (job, refusal *value.Dict) {
	if refusal = timingConflict(a.Options, mixedTiming+` or "cron" options.`); refusal == nil {
		refusal = check(a)
	}
	if refusal != nil {
		return nil, refusal
	}
	job = value.NewDict()
	take := func(keys ...string) {
		for _, key := range keys {
			if a.Options.Has(key) {
				job.Set(key, a.Options.Get(key))
			}
		}
	}
	take("function", "seconds", "minutes", "hours", "days", "return_job", "metadata")
	for _, key := range []string{"args", "kwargs"} {
		if a.Options.Has("job_" + key) {
			job.Set(key, a.Options.Get("job_"+key))
		}
	}
	job.Update(value.DictOf("maxrunning", 1, "name", a.Name, "enabled", true, "jid_include", true))
	take("maxrunning", "enabled", "jid_include", "splay", "range", "when", "once", "once_fmt", "cron", "returner", "after",
		"return_config", "return_kwargs", "until", "run_on_start", "skip_during_range")
	return job, nil
}

func check(a jobArgs) (refusal *value.Dict) {
	_, argsAreList := value.Items(a.Options.Get("job_args"))
	switch {
	case a.Name == "":
		return outcome(false, "Job name is required.")
	case schedule.IsSetting(a.Name):
		return outcome(false, "%s is a setting of the whole schedule, and cannot be the name of a job.", a.Name)
	case !a.Options.GetBool("function"):
		return outcome(false, "Job function is required.")
	case a.Options.Has("job_args") && !argsAreList:
		return outcome(false, "job_args is not a list. please correct and try again.")
	case a.Options.Has("job_kwargs") && a.Options.GetDict("job_kwargs") == nil:
		return outcome(false, "job_kwargs is not a dict. please correct and try again.")
	}
	for _, when := range value.Listify(a.Options.Get("when")) {
		if schedule.CheckTime(when) != nil {
			return outcome(false, `Schedule item %s for "when" in invalid.`, value.String(when))
		}
	}
	return nil
}
