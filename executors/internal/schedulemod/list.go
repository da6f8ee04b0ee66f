package schedulemod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/schedule"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

type listArgs struct {
	ShowAll      bool   `salt:"show_all,default=False"`
	ShowDisabled bool   `salt:"show_disabled,default=True"`
	Where        string `salt:"where,default=None"`
	ReturnYAML   bool   `salt:"return_yaml,default=True"`
	Offline      bool   `salt:"offline,default=False"`
}

// list returns the scheduled jobs, or with where only those from "opts" or "pillar". The YAML form also says whether each
// is saved.
func list(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	b, err := open(ctx, env, value.DictOf("offline", a.Offline))
	if err != nil {
		return nil, err
	}
	if a.Where == "opts" {
		b.pillar = nil
	} else if a.Where == "pillar" && !a.Offline {
		b.own = nil
	}
	listed := value.NewDict()
	for name, entry := range b.all().Fields() {
		if fields, isJob := entry.(*value.Dict); !isJob || schedule.IsSetting(name) {
			listed.Set(name, entry)
		} else if job := shown(fields); (a.ShowAll || !strings.HasPrefix(name, "__")) && (a.ShowDisabled || job.GetBool("enabled")) {
			listed.Set(name, job)
		}
	}
	if !a.ReturnYAML {
		return listed, nil
	}
	return listAsYAML(env, listed)
}

func listAsYAML(env *module.Env, listed *value.Dict) (value.Value, error) {
	saved, err := schedule.ReadFile(schedule.SavedPath(env.Config))
	if err != nil {
		return nil, err
	}
	for name := range listed.Fields() {
		if job := listed.GetDict(name); job != nil {
			job.Set("saved", saved.Has(name))
		}
	}
	text, err := yaml.Dump(value.DictOf("schedule", listed), yaml.DumpOptions{Layout: yaml.LayoutOf(value.False)})
	return value.Str(text), err
}

// shown returns the fields of a job that Salt lists.
func shown(fields *value.Dict) *value.Dict {
	job := value.NewDict()
	for key, v := range fields.Fields() {
		if text, ok := v.(value.Str); ok && (text == "true" || text == "false") {
			v = value.Bool(text == "true")
		}
		if isListed(key) && !value.IsNone(v) {
			job.Set(key, v)
		}
	}
	if !fields.Has("enabled") {
		job.Set("enabled", true)
	}
	return job
}

func isListed(key string) bool {
	switch key {
	case "name", "function", "args", "kwargs", "enabled", "maxrunning", "jid_include", "metadata",
		"seconds", "minutes", "hours", "days", "when", "once", "once_fmt", "cron", "splay", "run_on_start",
		"range", "after", "until", "skip_during_range", "run_after_skip_range",
		"return_job", "returner", "return_config", "return_kwargs":
		return true
	}
	return false
}

type isEnabledArgs struct {
	Name string `salt:"name,default=None"`
}

// isEnabled says whether the schedule as a whole is enabled. Given a name, it returns that job.
func isEnabled(ctx context.Context, env *module.Env, a isEnabledArgs) (value.Value, error) {
	b, err := open(ctx, env, nil)
	switch all := b.all(); {
	case err != nil:
		return nil, err
	case a.Name == "":
		return value.Bool(!all.Has("enabled") || all.GetBool("enabled")), nil
	case all.Has(a.Name):
		return shown(all.GetDict(a.Name)), nil
	}
	return value.NewDict(), nil
}

type jobStatusArgs struct {
	Name       string `salt:"name"`
	TimeFormat string `salt:"time_fmt,default=%Y-%m-%dT%H:%M:%S"`
}

// jobStatus returns a job with the times of its last and next run, and the reason if it was skipped or is ignored.
func jobStatus(ctx context.Context, env *module.Env, a jobStatusArgs) (value.Value, error) {
	return env.Minion.AskDaemon(ctx, schedule.StatusEvent, value.DictOf("name", a.Name, "time_fmt", a.TimeFormat))
}

// showNextFireTime returns the local time at which a job is next due, before its splay.
func showNextFireTime(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	status, err := env.Minion.AskDaemon(ctx, schedule.StatusEvent, value.DictOf("name", a.Name, "time_fmt", schedule.TimeFormat))
	return value.DictOf("result", true, "next_fire_time", status.Get("_next_fire_time")), err
}
