package pybridge

import (
	"errors"

	"pinch/internal/module"
	"pinch/internal/value"
)

// raised is an exception in Python.
type raised struct {
	error          // as a job's return words it
	summary string // one line, with the place
	trace   string
}

func (r *raised) Unwrap() error { return r.error }

func exceptionFrom(reply *value.Dict) error {
	r := &raised{summary: reply.GetStr("summary"), trace: reply.GetStr("traceback")}
	switch text := reply.GetStr("error"); reply.GetStr("type") {
	case "CommandExecutionError":
		r.error = module.ErrorWithInfo(text, infoDict(reply.Get("info")))
	case "SaltInvocationError":
		r.error = module.Invalidf("%s", text)
	case "CommandNotFoundError":
		r.error = module.CommandNotFoundf("%s", text)
	case "TypeError":
		r.error = module.ArgumentErrorf("%s", text)
	default:
		r.error = module.Uncaughtf("%s", r.trace)
	}
	return r
}

func infoDict(info value.Value) *value.Dict {
	if d, ok := info.(*value.Dict); ok || !value.Truth(info) {
		return d
	}
	return value.DictOf("info", info)
}

// Brief cuts a Python exception down to one line, and leaves other errors as they are.
func Brief(err error) error {
	if exception, ok := errors.AsType[*raised](err); ok {
		return errors.New(exception.summary)
	}
	return err
}

// Raised reports whether err is an exception, which the interpreter has survived.
func Raised(err error) bool {
	_, ok := errors.AsType[*raised](err)
	return ok
}

// asBugInState gives a state's TypeError its place, since the engine has checked the arguments.
func asBugInState(kind module.Kind, err error) error {
	if exception, ok := errors.AsType[*raised](err); ok && kind == module.States && module.KindOf(err) == module.BadArguments {
		return module.Uncaughtf("%s", exception.trace)
	}
	return err
}
