// Package cronstate is Salt's cron state module.
package cronstate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/crontab"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("env_absent", envAbsent),
		module.DefState("env_present", envPresent),
		module.DefState("file", file),
		module.DefState("present", present),
	}
}

// Available says why the module cannot work on this host.
func Available(env *module.Env) error {
	if !env.Functions.HasOwn(env, "cron.list_tab") {
		return errors.New("cron module could not be loaded")
	}
	return nil
}

// edit is one change to a user's crontab.
type edit struct {
	kind, name, user string
	removes          bool
	// rehearse makes the change to a copy, and function with args makes it for real.
	rehearse func(*crontab.Tab) (crontab.Outcome, error)
	function string
	args     []any
}

func (e edit) run(ctx context.Context, env *module.Env) (module.Result, error) {
	outcome, err := e.outcome(ctx, env)
	if err != nil {
		return module.Result{}, err
	}
	return e.report(outcome, env.Test).With("name", e.name), nil
}

// outcome returns one of crontab's outcomes, or the text of a refusal.
func (e edit) outcome(ctx context.Context, env *module.Env) (crontab.Outcome, error) {
	if !env.Test {
		ret, err := env.Call(ctx, e.function, append([]any{e.user}, e.args...)...)
		return crontab.Outcome(value.String(ret)), err
	}
	text, err := env.Call(ctx, "cron.raw_cron", e.user)
	if err != nil {
		return "", err
	}
	outcome, refusal := e.rehearse(crontab.Parse(value.String(text)))
	if refusal != nil {
		outcome = crontab.Outcome(refusal.Error())
	}
	return outcome, nil
}

func (e edit) report(outcome crontab.Outcome, dryRun bool) module.Result {
	subject := e.kind + " " + e.name
	changed := func(verb, where string) module.Result {
		if dryRun {
			return module.Pending(subject+" is set to be "+verb, nil)
		}
		return module.Changed(subject+" "+verb+where, value.DictOf(e.user, e.name))
	}
	switch {
	case outcome == crontab.New:
		return changed("added", fmt.Sprintf(" to %s's crontab", e.user))
	case outcome == crontab.Updated:
		return changed("updated", "")
	case outcome == crontab.Removed:
		return changed("removed", fmt.Sprintf(" from %s's crontab", e.user))
	case outcome == crontab.Absent && dryRun:
		return module.Unchanged(subject + " is absent")
	case !outcome.Changed():
		return module.Unchanged(subject + " already " + string(outcome))
	case !e.removes:
		outcome = "\n" + outcome
	}
	return module.Failedf("%s for user %s failed to commit with error %s", subject, e.user, outcome)
}

type identityParams struct {
	Identifier value.Value `salt:"identifier,default=False"`
	Special    string      `salt:"special,default=None"`
}

// job gives a job its command as the identifier, unless it has another or None.
func (p identityParams) job(name string) crontab.Job {
	job := crontab.Job{Command: strings.TrimSpace(name), Special: p.Special}
	if p.Identifier == value.False {
		job.Identifier = job.Command
	} else if value.Truth(p.Identifier) {
		job.Identifier = value.String(p.Identifier)
	}
	return job
}

type presentArgs struct {
	Name      string      `salt:"name"`
	User      string      `salt:"user,default=root"`
	Minute    string      `salt:"minute,default=*"`
	Hour      string      `salt:"hour,default=*"`
	Daymonth  string      `salt:"daymonth,default=*"`
	Month     string      `salt:"month,default=*"`
	Dayweek   string      `salt:"dayweek,default=*"`
	Comment   *string     `salt:"comment,default=None"`
	Commented value.Value `salt:"commented,default=False"`
	identityParams
}

// present makes sure that a user's crontab has a job. A time of "random" is drawn once and then kept.
// With an identifier, the command can change without a second job being added.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	job := a.job(a.Name)
	job.Comment, job.Disabled = a.Comment, a.Commented == value.True
	e := edit{kind: "Cron", name: job.Command, user: a.User, function: "cron.set_special", args: []any{a.Special}}
	if a.Special == "" {
		job.Times = crontab.Times{a.Minute, a.Hour, a.Daymonth, a.Month, a.Dayweek}
		e.function, e.args = "cron.set_job", []any{a.Minute, a.Hour, a.Daymonth, a.Month, a.Dayweek}
	}
	e.args = append(e.args, job.Command, module.Kw("commented", a.Commented, "comment", a.Comment, "identifier", job.Identifier))
	e.rehearse = func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.SetJob(job) }
	return e.run(ctx, env)
}

type absentArgs struct {
	Name string `salt:"name"`
	User string `salt:"user,default=root"`
	identityParams
	Kwargs module.Ignored `salt:"**kwargs"`
}

// absent makes sure that a user's crontab lacks a job. One with a schedule such as @daily needs special.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	job := a.job(a.Name)
	e := edit{kind: "Cron", name: job.Command, user: a.User, removes: true, function: "cron.rm_job"}
	e.args = []any{job.Command, module.Kw("identifier", job.Identifier)}
	remove := (*crontab.Tab).RemoveJob
	if a.Special != "" {
		e.function, e.args, remove = "cron.rm_special", append(e.args, module.Kw("special", a.Special)), (*crontab.Tab).RemoveSpecial
	}
	e.rehearse = func(tab *crontab.Tab) (crontab.Outcome, error) { return remove(tab, job), nil }
	return e.run(ctx, env)
}

type envPresentArgs struct {
	Name  string `salt:"name"`
	Value string `salt:"value,default=None"`
	User  string `salt:"user,default=root"`
}

// envPresent makes sure that a user's crontab sets a variable.
func envPresent(ctx context.Context, env *module.Env, a envPresentArgs) (module.Result, error) {
	return edit{
		kind: "Cron env", name: a.Name, user: a.User, function: "cron.set_env", args: []any{a.Name, a.Value},
		rehearse: func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.SetVariable(a.Name, a.Value) },
	}.run(ctx, env)
}

type envAbsentArgs struct {
	Name string `salt:"name"`
	User string `salt:"user,default=root"`
}

// envAbsent makes sure that a user's crontab does not set a variable.
func envAbsent(ctx context.Context, env *module.Env, a envAbsentArgs) (module.Result, error) {
	name := strings.TrimSpace(a.Name)
	return edit{
		kind: "Cron env", name: name, user: a.User, removes: true, function: "cron.rm_env", args: []any{name},
		rehearse: func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.RemoveVariable(name), nil },
	}.run(ctx, env)
}
