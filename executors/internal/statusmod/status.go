// Package statusmod is Salt's status module.
package statusmod

import (
	"context"
	"time"

	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("time", localTime),
	}
}

type timeArgs struct {
	Format string `salt:"format,default='%A, %d. %B %Y %I:%M%p'"`
}

// localTime returns the host's time in a strftime format.
func localTime(_ context.Context, _ *module.Env, a timeArgs) (value.Value, error) {
	return value.Str(py.Strftime(time.Now(), a.Format)), nil
}
