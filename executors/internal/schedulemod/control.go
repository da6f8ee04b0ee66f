package schedulemod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/schedule"
	"pinch/internal/value"
)

// enable lets the schedule run again.
func enable(ctx context.Context, env *module.Env, a optionArgs) (value.Value, error) {
	return switchAll(ctx, env, a, "Enable"), nil
}

// disable keeps every scheduled job from running, the pillar's too.
func disable(ctx context.Context, env *module.Env, a optionArgs) (value.Value, error) {
	return switchAll(ctx, env, a, "Disable"), nil
}

// daemonOnly drops offline, which Salt ignores in the functions that switch and save.
func daemonOnly(options *value.Dict) *value.Dict {
	options = options.Copy()
	options.Delete("offline")
	return options
}

func switchAll(ctx context.Context, env *module.Env, a optionArgs, verb string) *value.Dict {
	b, lower := book{env: env, options: daemonOnly(a.Options)}, strings.ToLower(verb)
	switch {
	case a.Options.GetBool("test"):
		return changed(outcome(true, "Schedule would be %sd.", lower))
	case !b.edit(ctx, value.DictOf("put", value.DictOf("enabled", verb == "Enable"))):
		return changed(outcome(false, "Failed to %s schedule on minion.", lower))
	}
	return changed(outcome(true, "%sd schedule on minion.", verb), "schedule", lower+"d")
}

// enableJob lets a disabled job run again.
func enableJob(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	return switchJob(ctx, env, a, "Enable")
}

// disableJob keeps a job on the schedule, and from running.
func disableJob(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	return switchJob(ctx, env, a, "Disable")
}

func isDryRun(env *module.Env, options *value.Dict) bool {
	return options.GetBool("test") || env.Test || env.Config.Bool("test")
}

func switchJob(ctx context.Context, env *module.Env, a jobArgs, verb string) (value.Value, error) {
	lower := strings.ToLower(verb)
	if isDryRun(env, a.Options) {
		return changed(outcome(true, "Job: %s would be %sd in schedule.", a.Name, lower)), nil
	}
	update := value.DictOf(a.Name, value.DictOf("enabled", verb == "Enable"))
	switch b, err := open(ctx, env, daemonOnly(a.Options)); {
	case err != nil:
		return nil, err
	case !b.all().Has(a.Name):
		return changed(noSuchJob(a.Name)), nil
	case shown(b.all().GetDict(a.Name)).GetBool("enabled") == (verb == "Enable") && !b.own.Has(a.Name):
	case !b.editJob(ctx, a.Name, value.DictOf("update", update)):
		return changed(outcome(false, "Failed to %s job %s in schedule.", lower, a.Name)), nil
	}
	return changed(outcome(true, "%sd Job %s in schedule.", verb, a.Name), a.Name, lower+"d"), nil
}

// save writes the jobs that are not the pillar's to minion.d/_schedule.conf.
func save(ctx context.Context, env *module.Env, a optionArgs) (value.Value, error) {
	switch {
	case a.Options.GetBool("test"):
		return outcome(true, "Schedule would be saved."), nil
	case !(book{env: env}).edit(ctx, value.NewDict()):
		return outcome(false, "Failed to save schedule."), nil
	}
	return outcome(true, "Schedule (non-pillar items) saved."), nil
}

// reload takes in the jobs of a fresh pillar, and those in minion.d/schedule.conf.
func reload(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	comments, succeeded := value.NewList(), true
	report := func(ok bool, what string) {
		if succeeded = succeeded && ok; ok {
			comments.Append(value.Str("Reloaded schedule " + what))
		} else {
			comments.Append(value.Str("Failed to reload schedule " + what))
		}
	}
	if env.Pillar.Has("schedule") {
		report(env.Minion.FireLocal(ctx, module.RefreshPillarEvent, value.NewDict()) == nil, "from pillar on minion.")
	}
	path := filepath.Join(env.Config.IncludeDir(), "schedule.conf")
	jobs, err := schedule.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if jobs.Len() > 0 {
		b := book{env: env, options: value.DictOf("persist", false)}
		report(b.edit(ctx, value.DictOf("put", jobs)), "on minion from schedule.conf.")
	} else if _, err := os.Stat(path); err == nil {
		report(false, "on minion.  Saved file is empty or invalid.")
	}
	return value.DictOf("comment", comments, "result", succeeded), nil
}

type runJobArgs struct {
	Name  string `salt:"name"`
	Force bool   `salt:"force,default=False"`
}

// runJob starts a job now, in the background. A disabled one needs force.
func runJob(ctx context.Context, env *module.Env, a runJobArgs) (value.Value, error) {
	switch b, err := open(ctx, env, nil); {
	case err != nil:
		return nil, err
	case !b.all().Has(a.Name):
		return noSuchJob(a.Name), nil
	case !a.Force && !shown(b.all().GetDict(a.Name)).GetBool("enabled"):
		return outcome(true, "Job %s is disabled.", a.Name), nil
	}
	if _, err := env.Minion.AskDaemon(ctx, schedule.RunEvent, value.DictOf("name", a.Name)); err != nil {
		return outcome(false, "Failed to run job %s on minion: %s", a.Name, err), nil
	}
	return outcome(true, "Scheduling Job %s on minion.", a.Name), nil
}

type skipJobArgs struct {
	Name        string      `salt:"name"`
	CurrentTime value.Value `salt:"current_time"`
	Options     *value.Dict `salt:"**kwargs"`
}

// skipJob leaves out the one run of a job that is due at current_time.
func skipJob(ctx context.Context, env *module.Env, a skipJobArgs) (value.Value, error) {
	times := value.DictOf("skip_explicit", a.CurrentTime)
	return addExceptions(ctx, env, jobArgs{a.Name, a.Options}, times, wording{"skip", "skipped", "Added Skip"})
}

type postponeJobArgs struct {
	Name        string      `salt:"name"`
	CurrentTime value.Value `salt:"current_time"`
	NewTime     value.Value `salt:"new_time"`
	Options     *value.Dict `salt:"**kwargs"`
}

// postponeJob moves the one run of a job that is due at current_time to new_time.
func postponeJob(ctx context.Context, env *module.Env, a postponeJobArgs) (value.Value, error) {
	times := value.DictOf("skip_explicit", a.CurrentTime, "run_explicit", a.NewTime)
	return addExceptions(ctx, env, jobArgs{a.Name, a.Options}, times, wording{"postpone", "postponed", "Postponed"})
}

type wording struct{ verb, participle, done string }

func addExceptions(ctx context.Context, env *module.Env, a jobArgs, times *value.Dict, words wording) (value.Value, error) {
	format, items := cmp.Or(a.Options.GetStr("time_fmt"), schedule.TimeFormat), value.NewDict()
	for key, time := range times.Fields() {
		if err := schedule.CheckFormatted(time, format); err != nil {
			env.Log.Error("Could not read a time", "error", err)
			return outcome(false, "Date string could not be parsed."), nil
		}
		items.Set(key, value.DictOf("time", time, "time_fmt", format))
	}
	if isDryRun(env, a.Options) {
		return outcome(true, "Job: %s would be %s in schedule.", a.Name, words.participle), nil
	}
	switch b, err := open(ctx, env, value.DictOf("persist", false)); {
	case err != nil:
		return nil, err
	case !b.all().Has(a.Name):
		return noSuchJob(a.Name), nil
	case !b.editJob(ctx, a.Name, value.DictOf("append", value.DictOf(a.Name, items))):
		return outcome(false, "Failed to %s job %s in schedule.", words.verb, a.Name), nil
	}
	return outcome(true, "%s Job %s in schedule.", words.done, a.Name), nil
}
