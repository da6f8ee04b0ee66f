package cronmod

import (
	"context"
	"sync"

	"pinch/internal/crontab"
	"pinch/internal/module"
	"pinch/internal/value"
)

// editing keeps parallel states from undoing each other's edits.
var editing sync.Mutex

// edit changes a crontab in one step. It returns the outcome, or as Salt does the text of a refusal.
func edit(ctx context.Context, env *module.Env, user string, change func(*crontab.Tab) (crontab.Outcome, error)) (value.Value, error) {
	editing.Lock()
	defer editing.Unlock()
	before, err := read(ctx, env, user)
	if err != nil {
		return nil, err
	}
	tab := crontab.Parse(before)
	outcome, err := change(tab)
	if err != nil {
		env.SetRetcode(1)
		return value.Str(err.Error()), nil
	}
	if outcome.Changed() {
		if out, err := install(ctx, env, user, before, tab.String()); err != nil || out.Code != 0 {
			return value.Str(out.Stderr), err
		}
	}
	return value.Str(outcome), nil
}

type jobParams struct {
	Cmd        string      `salt:"cmd"`
	Commented  value.Value `salt:"commented,default=False"`
	Comment    *string     `salt:"comment,default=None"`
	Identifier string      `salt:"identifier,default=None"`
}

func (p jobParams) set(ctx context.Context, env *module.Env, user, special string, times crontab.Times) (value.Value, error) {
	job := crontab.Job{Special: special, Times: times, Command: p.Cmd, Identifier: p.Identifier, Comment: p.Comment, Disabled: p.Commented == value.True}
	return edit(ctx, env, user, func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.SetJob(job) })
}

type setJobArgs struct {
	userParam
	Minute   string `salt:"minute"`
	Hour     string `salt:"hour"`
	Daymonth string `salt:"daymonth"`
	Month    string `salt:"month"`
	Dayweek  string `salt:"dayweek"`
	jobParams
}

// setJob adds or updates a job, which is known by its identifier or else by its command.
// It returns new, updated or present, or cron's complaint, in which case the crontab is as it was.
func setJob(ctx context.Context, env *module.Env, a setJobArgs) (value.Value, error) {
	return a.set(ctx, env, a.User, "", crontab.Times{a.Minute, a.Hour, a.Daymonth, a.Month, a.Dayweek})
}

type setSpecialArgs struct {
	userParam
	Special string `salt:"special"`
	jobParams
}

// setSpecial is cron.set_job for a schedule such as @reboot or @daily.
func setSpecial(ctx context.Context, env *module.Env, a setSpecialArgs) (value.Value, error) {
	return a.set(ctx, env, a.User, a.Special, crontab.Times{})
}

type rmJobArgs struct {
	userParam
	Cmd        string `salt:"cmd"`
	Minute     string `salt:"minute,default=None"`
	Hour       string `salt:"hour,default=None"`
	Daymonth   string `salt:"daymonth,default=None"`
	Month      string `salt:"month,default=None"`
	Dayweek    string `salt:"dayweek,default=None"`
	Identifier string `salt:"identifier,default=None"`
}

// rmJob removes a job if it has those times that are given, and returns removed or absent.
func rmJob(ctx context.Context, env *module.Env, a rmJobArgs) (value.Value, error) {
	job := crontab.Job{Command: a.Cmd, Identifier: a.Identifier, Times: crontab.Times{a.Minute, a.Hour, a.Daymonth, a.Month, a.Dayweek}}
	return edit(ctx, env, a.User, func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.RemoveJob(job), nil })
}

// rm is another name for cron.rm_job.
func rm(ctx context.Context, env *module.Env, a rmJobArgs) (value.Value, error) {
	return rmJob(ctx, env, a)
}

type rmSpecialArgs struct {
	userParam
	Cmd        string `salt:"cmd"`
	Special    string `salt:"special,default=None"`
	Identifier string `salt:"identifier,default=None"`
}

// rmSpecial is cron.rm_job for a job with a schedule such as @daily.
func rmSpecial(ctx context.Context, env *module.Env, a rmSpecialArgs) (value.Value, error) {
	job := crontab.Job{Command: a.Cmd, Identifier: a.Identifier, Special: a.Special}
	return edit(ctx, env, a.User, func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.RemoveSpecial(job), nil })
}

type variableArgs struct {
	userParam
	Name string `salt:"name"`
}

type setEnvArgs struct {
	variableArgs
	Value string `salt:"value,default=None"`
}

// setEnv sets a variable in a crontab, and returns new, updated or present.
func setEnv(ctx context.Context, env *module.Env, a setEnvArgs) (value.Value, error) {
	return edit(ctx, env, a.User, func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.SetVariable(a.Name, a.Value) })
}

// rmEnv removes a variable from a crontab, and returns removed or absent.
func rmEnv(ctx context.Context, env *module.Env, a variableArgs) (value.Value, error) {
	return edit(ctx, env, a.User, func(tab *crontab.Tab) (crontab.Outcome, error) { return tab.RemoveVariable(a.Name), nil })
}
