package job

import (
	"errors"
	"time"

	"pinch/internal/metrics"
	"pinch/internal/module"
)

func noteCall(env *module.Env, name string, started time.Time, result Result, err error) {
	call := metrics.Job{Function: name, Outcome: metrics.Success, Duration: max(time.Since(started), time.Nanosecond)}
	if err != nil || result.Retcode != 0 {
		call.Outcome = metrics.Failure
	}
	if _, missing := errors.AsType[*MissingError](err); missing {
		call.Function = ""
	}
	metrics.NoteJob(env, call)
}

func noteRefusal(env *module.Env, name string) {
	if metrics.Enabled(env.Config) {
		metrics.NoteJob(env, metrics.Job{Function: metrics.IfBuiltIn(env, name), Outcome: metrics.Refused})
	}
}
