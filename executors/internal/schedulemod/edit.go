package schedulemod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// add schedules a new job, whose function gets job_args and job_kwargs. It is saved unless persist is False, and with
// offline=True it is only saved, which needs no daemon.
func add(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	b, err := open(ctx, env, a.Options)
	if err != nil {
		return nil, err
	}
	if b.all().Has(a.Name) {
		return changed(outcome(false, "Job %s already exists in schedule.", a.Name)), nil
	}
	if conflict := timingConflict(a.Options, "Error: "+mixedTiming+` or "cron" options.`); conflict != nil {
		return changed(conflict), nil
	}
	switch job, refusal := build(a); {
	case refusal != nil:
		return refusal, nil
	case a.Options.GetBool("test"):
		return changed(outcome(true, "Job: %s would be added to schedule.", a.Name)), nil
	case !b.edit(ctx, value.DictOf("put", value.DictOf(a.Name, job))):
		return changed(outcome(false, "Failed to add job %s to schedule.", a.Name)), nil
	}
	return changed(outcome(true, "Added job: %s to schedule.", a.Name), a.Name, "added"), nil
}

// modify replaces a job with one made of these arguments. Only its function carries over.
func modify(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	if conflict := timingConflict(a.Options, "Error: "+mixedTiming+" option."); conflict != nil {
		return changed(conflict), nil
	}
	b, err := open(ctx, env, a.Options)
	if err != nil {
		return nil, err
	}
	if !b.all().Has(a.Name) {
		return changed(outcome(false, "Job %s does not exist in schedule.", a.Name)), nil
	}
	old := shown(b.all().GetDict(a.Name))
	options := value.DictOf("function", old.Get("function"))
	options.Update(a.Options)
	job, refusal := build(jobArgs{a.Name, options})
	change := value.DictOf("old", old, "new", job)
	switch {
	case refusal != nil:
		return refusal, nil
	case value.Equal(shown(job), old):
		return changed(outcome(true, "Job %s in correct state", a.Name)), nil
	case a.Options.GetBool("test"):
		return changed(outcome(true, "Job: %s would be modified in schedule.", a.Name), a.Name, change), nil
	case !b.editJob(ctx, a.Name, value.DictOf("put", value.DictOf(a.Name, job))):
		return changed(outcome(false, "Failed to modify job %s in schedule.", a.Name)), nil
	}
	return changed(outcome(true, "Modified job: %s in schedule.", a.Name), a.Name, change), nil
}

// deleteJob takes a job off the schedule, unless it comes from the pillar.
func deleteJob(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	if a.Options.GetBool("test") {
		return changed(outcome(true, "Job: %s would be deleted from schedule.", a.Name)), nil
	}
	switch b, err := open(ctx, env, a.Options); {
	case err != nil:
		return nil, err
	case !b.all().Has(a.Name):
		return changed(noSuchJob(a.Name)), nil
	case !b.editJob(ctx, a.Name, value.DictOf("delete", a.Name)) || b.pillar.Has(a.Name):
		return changed(outcome(false, "Failed to delete job %s from schedule.", a.Name)), nil
	}
	return changed(outcome(true, "Deleted Job %s from schedule.", a.Name), a.Name, "removed"), nil
}

// purge deletes every job but the pillar's and those whose names start with two underscores.
func purge(ctx context.Context, env *module.Env, a optionArgs) (value.Value, error) {
	b, err := open(ctx, env, a.Options)
	if err != nil {
		return nil, err
	}
	var doomed []string
	comments, changes := value.NewList(), value.NewDict()
	for name := range b.all().Fields() {
		switch {
		case name == "enabled" || strings.HasPrefix(name, "__"):
		case a.Options.GetBool("test"):
			comments.Append(value.Str("Job: " + name + " would be deleted from schedule."))
		case b.pillar.Has(name):
			doomed = append(doomed, name)
			comments.Append(value.Str("Failed to delete job " + name + " from schedule."))
		default:
			doomed = append(doomed, name)
			comments.Append(value.Str("Deleted job: " + name + " from schedule."))
			changes.Set(name, "removed")
		}
	}
	if len(doomed) > 0 && !b.edit(ctx, value.DictOf("delete", doomed)) {
		return changed(outcome(false, "Failed to purge the schedule.")), nil
	}
	return value.DictOf("comment", comments, "changes", changes, "result", true), nil
}
