package job

import (
	"context"
	"errors"
	"os"

	"pinch/internal/module"
	"pinch/internal/value"
)

// ReturnAs is the field, in the publication of a job that the minion starts by itself and then in its return, that says how
// the master is to hear of it. The job keeps its own id until then, for its record and the spool.
const ReturnAs = "pinch_return_as"

// The values of ReturnAs.
const (
	NewJob   = "req"     // the master gives it an id
	Uncached = "nocache" // only an event
	Unsent   = "none"
)

// scheduledFailure is the return code of a scheduled function that raised an exception.
const scheduledFailure = 254

// ForMaster returns a return load as the master is to get it, or nil if it is to get none.
func ForMaster(load *value.Dict) *value.Dict {
	switch how := load.GetStr(ReturnAs); how {
	case "":
		return load
	case Unsent:
		return nil
	default:
		load = load.Copy()
		load.Delete(ReturnAs)
		load.Set("jid", how)
		return load
	}
}

// DropOwnFields takes from a master's publication the fields that mark a job of the minion's own, since they would
// change how it runs and where its return goes.
func DropOwnFields(publication *value.Dict) {
	for _, field := range []string{ReturnAs, "schedule", "fun_args"} {
		publication.Delete(field)
	}
}

// Keywords returns the item of a publication's "arg" that holds these keyword arguments.
func Keywords(keywords *value.Dict) *value.Dict {
	marked := keywords.Copy()
	marked.Set(keywordMarker, true)
	return marked
}

func isScheduled(publication *value.Dict) bool { return publication.Has("schedule") }

// runScheduled words the result as Salt's scheduler does, for which success means only that the function returned.
func runScheduled(ctx context.Context, env *module.Env) *value.Dict {
	name := env.Job.GetStr("fun")
	result, err := callIfPermitted(ctx, env, name, value.Listify(env.Job.Get("arg")))
	if err != nil {
		logFailure(env, name, err)
		result = Result{Return: value.Str("Unhandled exception running " + name + ": " + err.Error()), Retcode: scheduledFailure}
	}
	if missing, ok := errors.AsType[*MissingError](err); ok {
		result.Return = value.Str(missing.Error())
	}
	load := ReturnLoad(env.Job, result)
	load.Update(value.DictOf("success", err == nil, "pid", os.Getpid()))
	return load
}
