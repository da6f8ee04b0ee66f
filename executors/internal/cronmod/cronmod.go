// Package cronmod is Salt's cron execution module.
package cronmod

import (
	"context"
	"errors"
	"strings"

	"pinch/internal/crontab"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get_entry", getEntry),
		module.Def("list_tab", listTab),
		module.Def("ls", ls),
		module.Def("raw_cron", rawCron),
		module.Def("rm", rm),
		module.Def("rm_env", rmEnv),
		module.Def("rm_job", rmJob),
		module.Def("rm_special", rmSpecial),
		module.Def("set_env", setEnv),
		module.Def("set_job", setJob),
		module.Def("set_special", setSpecial),
		module.Def("write_cron_file", writeCronFile),
		module.Def("write_cron_file_verbose", writeCronFileVerbose),
	}
}

// Available says why the module cannot work on this host.
func Available(*module.Env) error {
	if host.Which("crontab") == "" {
		return errors.New("Cannot load cron module: crontab command not found")
	}
	return nil
}

type userParam struct {
	User string `salt:"user"`
}

// rawCron returns the text of a user's crontab, which is empty if there is none.
func rawCron(ctx context.Context, env *module.Env, a userParam) (value.Value, error) {
	text, err := read(ctx, env, a.User)
	return value.Str(printable(text)), err
}

func printable(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// listTab returns a user's crontab as the lines before Salt's mark, and the jobs and variables after it.
func listTab(ctx context.Context, env *module.Env, a userParam) (value.Value, error) {
	text, err := read(ctx, env, a.User)
	tab := crontab.Parse(printable(text))
	timed, special, variables := value.NewList(), value.NewList(), value.NewList()
	for _, job := range tab.Jobs {
		if job.Special == "" {
			timed.Append(describe(job))
		} else {
			special.Append(describe(job))
		}
	}
	for _, variable := range tab.Variables {
		variables.Append(value.DictOf("name", variable.Name, "value", variable.Value))
	}
	return value.DictOf("pre", tab.Unmanaged, "crons", timed, "special", special, "env", variables), err
}

// ls is another name for cron.list_tab.
func ls(ctx context.Context, env *module.Env, a userParam) (value.Value, error) {
	return listTab(ctx, env, a)
}

func describe(job crontab.Job) *value.Dict {
	var identifier *string
	if job.Identifier != "" {
		identifier = &job.Identifier
	}
	if job.Special != "" {
		return value.DictOf("spec", job.Special, "cmd", job.Command, "identifier", identifier, "comment", job.Comment, "commented", job.Disabled)
	}
	t := job.Times
	return value.DictOf("minute", t[0], "hour", t[1], "daymonth", t[2], "month", t[3], "dayweek", t[4],
		"identifier", identifier, "cmd", job.Command, "comment", job.Comment, "commented", job.Disabled)
}

type getEntryArgs struct {
	userParam
	Identifier string `salt:"identifier,default=None"`
	Cmd        string `salt:"cmd,default=None"`
}

// getEntry returns the job with an identifier, or else with a command, or False if there is none.
func getEntry(ctx context.Context, env *module.Env, a getEntryArgs) (value.Value, error) {
	text, err := read(ctx, env, a.User)
	for _, job := range crontab.Parse(printable(text)).Jobs {
		if a.Identifier != "" && job.Identifier == a.Identifier || a.Identifier == "" && job.Command == a.Cmd {
			return describe(job), nil
		}
	}
	return value.False, err
}
