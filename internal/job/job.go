// Package job runs what a master or salt-call asked for, and words the result as Salt does.
package job

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"pinch/internal/beacon"
	"pinch/internal/module"
	"pinch/internal/value"
)

// NewID returns a job id for the present moment.
func NewID() string {
	return strings.Replace(time.Now().UTC().Format("20060102150405.000000"), ".", "", 1)
}

// Result is how one function ended.
type Result struct {
	Return    value.Value
	Retcode   int
	Outputter string
}

// Call runs one function with the arguments of a publication. A panic comes back as an error.
func Call(ctx context.Context, env *module.Env, name string, rawArgs []value.Value) (result Result, err error) {
	started := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			err = &crashError{cause, debug.Stack()}
		}
		noteCall(env, name, started, result, err)
	}()
	fn, err := env.Functions.Lookup(env, name)
	if err != nil {
		return result, missingFunction(ctx, env, name, err)
	}
	args, err := bindPublished(fn.Signature(), rawArgs, env.Job)
	if err != nil {
		return result, err
	}
	defer beacon.NoteJobEnd(env.Config, name)
	env = env.WithOwnRetcode()
	ret, err := fn.Call(module.WithCalled(ctx, name), env, args)
	if err != nil {
		return result, err
	}
	result = Result{ret, env.Retcode(), fn.Outputter}
	if result.Retcode == 0 && reportsFailure(ret) && !isScheduled(env.Job) {
		result.Retcode = 1
	}
	return result, nil
}

func reportsFailure(ret value.Value) bool {
	d, _ := ret.(*value.Dict)
	return (d.Has("result") && !d.GetBool("result")) || (d.Has("success") && !d.GetBool("success"))
}

// crashError is a panic in a function.
type crashError struct {
	cause any
	stack []byte
}

func (e *crashError) Error() string {
	return fmt.Sprintf("The minion function caused an exception: %v\n%s", e.cause, e.stack)
}

// MissingError says that the job's own function does not exist, as opposed to one that it called.
type MissingError struct {
	error
	// Docs describes the functions whose names start with the missing one, and is nil if there are none.
	Docs *value.Dict
}

func missingFunction(ctx context.Context, env *module.Env, name string, err error) error {
	missing := &MissingError{error: err}
	if docs, _ := env.Call(ctx, "sys.doc", name+"*"); value.Truth(docs) {
		missing.Docs = docs.(*value.Dict)
		missing.Docs.Set(name, err.Error())
	}
	return missing
}

// Usage returns the documentation of a function, or "".
func Usage(ctx context.Context, env *module.Env, name string) string {
	docs, _ := env.Call(ctx, "sys.doc", name)
	byName, _ := docs.(*value.Dict)
	return byName.GetStr(name)
}

// Run runs the publication in env.Job, and returns the load that tells the master how it ended.
func Run(ctx context.Context, env *module.Env) *value.Dict {
	load := env.Job
	if isScheduled(load) {
		return runScheduled(ctx, env)
	}
	if load.GetBool("start_event") {
		announceStart(ctx, env)
	}
	names, several := value.Items(load.Get("fun"))
	args := value.Listify(load.Get("arg"))
	if !several {
		return ReturnLoad(load, callForMaster(ctx, env, load.GetStr("fun"), args))
	}

	results := make([]Result, len(names))
	for i, name := range names {
		var own []value.Value
		if i < len(args) {
			own = value.Listify(args[i])
		}
		results[i] = callForMaster(ctx, env, value.String(name), own)
	}
	return severalReturnLoad(load, names, results, env.Config.Bool("multifunc_ordered"))
}

func callForMaster(ctx context.Context, env *module.Env, name string, args []value.Value) Result {
	result, err := callIfPermitted(ctx, env, name, args)
	if err == nil {
		return result
	}
	logFailure(env, name, err)
	if missing, ok := errors.AsType[*MissingError](err); ok {
		if missing.Docs != nil {
			return Result{missing.Docs, 1, "nested"}
		}
		return Failure(err.Error())
	}
	if _, crashed := errors.AsType[*crashError](err); crashed {
		return Failure(err.Error())
	}
	switch module.KindOf(err) {
	case module.InvalidCall:
		return Failure(fmt.Sprintf("ERROR executing '%s': %s", name, err))
	case module.BadArguments:
		return Failure(fmt.Sprintf("Passed invalid arguments to %s: %s\n%s", name, err, Usage(ctx, env, name)))
	case module.Uncaught:
		return Failure("The minion function caused an exception: " + err.Error())
	case module.CommandNotFound:
		return Failure(fmt.Sprintf("Command required for '%s' not found: %s", name, err))
	default:
		return Failure("ERROR: " + err.Error())
	}
}

func logFailure(env *module.Env, name string, err error) {
	if errors.Is(err, ErrInvalidKeywords) {
		err = ErrInvalidKeywords // the full text quotes their values, which may be secret
	}
	env.Log.Error("A function failed", "function", name, "error", err)
}

// Failure is the result of a job that has only an error to show.
func Failure(text string) Result { return Result{value.Str(text), 1, "nested"} }

// announceStart does not hold the job up for long, nor fail it: the event is only a courtesy.
func announceStart(ctx context.Context, env *module.Env) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	id := env.Config.Str("id")
	data := value.DictOf("id", id)
	copyFields(data, env.Job, "jid", "fun", "tgt", "tgt_type", "user", "master_id", "metadata")
	tag := "salt/job/" + env.Job.GetStr("jid") + "/start/" + id
	if err := env.Minion.FireMaster(ctx, tag, data); err != nil {
		env.Log.Warn("Could not send the job's start event", "error", err)
	}
}
