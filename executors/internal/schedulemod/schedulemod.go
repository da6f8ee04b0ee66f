// Package schedulemod is the schedule execution module. The daemon owns the schedule, and these functions ask it.
package schedulemod

import (
	"context"
	"errors"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/schedule"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("build_schedule_item", buildScheduleItem),
		module.Def("copy", copyJob),
		module.Def("delete", deleteJob),
		module.Def("disable", disable),
		module.Def("disable_job", disableJob),
		module.Def("enable", enable),
		module.Def("enable_job", enableJob),
		module.Def("is_enabled", isEnabled),
		module.Def("job_status", jobStatus),
		module.Def("list", list),
		module.Def("modify", modify),
		module.Def("move", move),
		module.Def("postpone_job", postponeJob),
		module.Def("purge", purge),
		module.Def("reload", reload),
		module.Def("run_job", runJob),
		module.Def("save", save),
		module.Def("show_next_fire_time", showNextFireTime),
		module.Def("skip_job", skipJob),
	}
}

type optionArgs struct {
	Options *value.Dict `salt:"**kwargs"`
}

type jobArgs struct {
	Name    string      `salt:"name"`
	Options *value.Dict `salt:"**kwargs"`
}

// A book is the schedule as a function found it: the daemon's, or with offline=True the saved one.
type book struct {
	env         *module.Env
	options     *value.Dict
	own, pillar *value.Dict
}

// open finds an empty schedule if no daemon runs, as Salt does.
func open(ctx context.Context, env *module.Env, options *value.Dict) (b book, err error) {
	b = book{env: env, options: options}
	if options.GetBool("offline") {
		b.own, err = schedule.ReadFile(schedule.SavedPath(env.Config))
		return b, err
	}
	parts, err := env.Minion.AskDaemon(ctx, schedule.ListEvent, nil)
	if errors.Is(err, module.ErrNoDaemon) {
		return b, nil
	}
	b.own, b.pillar = parts.GetDict("opts"), parts.GetDict("pillar")
	return b, err
}

func (b book) all() *value.Dict {
	all := value.NewDict()
	all.Update(b.pillar)
	all.Update(b.own)
	return all
}

// edit makes a change as schedule.Edit describes it, and logs why if it cannot.
func (b book) edit(ctx context.Context, request *value.Dict) bool {
	var err error
	if b.options.GetBool("offline") {
		err = schedule.Save(b.env.Config, schedule.Edit(b.own, request))
	} else {
		request.Set("persist", !b.options.Has("persist") || b.options.GetBool("persist"))
		_, err = b.env.Minion.AskDaemon(ctx, schedule.EditEvent, request)
	}
	if errors.Is(err, module.ErrNoDaemon) {
		err = fmt.Errorf("%w: add, modify, delete and purge work without it if they are given offline=True", err)
	}
	if err != nil {
		b.env.Log.Error("Could not change the schedule", "error", err)
	}
	return err == nil
}

// editJob is edit for a change to a job that exists, which must not be the pillar's.
func (b book) editJob(ctx context.Context, name string, request *value.Dict) bool {
	if !b.own.Has(name) {
		b.env.Log.Error("A scheduled job from the pillar can be changed only there", "name", name)
		return false
	}
	return b.edit(ctx, request)
}

func outcome(succeeded bool, format string, args ...any) *value.Dict {
	return value.DictOf("comment", fmt.Sprintf(format, args...), "result", succeeded)
}

// changed adds the changes, given as alternating names and values, to an outcome.
func changed(outcome *value.Dict, changes ...any) *value.Dict {
	outcome.Set("changes", value.DictOf(changes...))
	return outcome
}

func noSuchJob(name string) *value.Dict { return outcome(false, "Job %s does not exist.", name) }
