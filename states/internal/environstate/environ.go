// Package environstate is Salt's environ state.
package environstate

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func { return []module.Func{module.DefState("setenv", setenv)} }

type setenvArgs struct {
	Name         string      `salt:"name"`
	Value        value.Value `salt:"value"`
	FalseUnsets  bool        `salt:"false_unsets,default=False"`
	ClearAll     bool        `salt:"clear_all,default=False"`
	UpdateMinion bool        `salt:"update_minion,default=False"`
	Permanent    value.Value `salt:"permanent,default=False"`
}

// setenv sets an environment variable for the rest of the run, or several if the value is a dict.
// A value of False empties the variable, or with false_unsets removes it.
func setenv(ctx context.Context, env *module.Env, a setenvArgs) (module.Result, error) {
	wanted, ok := a.Value.(*value.Dict)
	if !ok {
		if _, isText := a.Value.(value.Str); !isText && a.Value != value.False {
			return module.Failed("Environ value must be string, dict or False"), nil
		}
		wanted = value.DictOf(a.Name, a.Value)
	}
	changes := differences(wanted, a)
	switch {
	case env.Test && changes.Len() > 0:
		// Salt reports a dry run of this state as True.
		return module.Changed("Environ values will be changed", changes), nil
	case env.Test:
		return module.Unchanged("Environ values are already set with the correct values"), nil
	case changes.Len() == 0:
		return module.Unchanged("Environ values were already set with the correct values"), nil
	}
	ret, err := env.Call(ctx, "environ.setenv", wanted, a.FalseUnsets, a.ClearAll, a.UpdateMinion, a.Permanent)
	if err != nil {
		return module.Result{}, err
	}
	done, _ := ret.(*value.Dict)
	if done.Len() == 0 {
		return module.Failed("Failed to set environ variables").WithChanges(changes), nil
	}
	return module.Changed("Environ values were set", done), nil
}

func differences(wanted *value.Dict, a setenvArgs) *value.Dict {
	var cleared value.Value = value.Str("")
	if a.FalseUnsets {
		cleared = value.None
	}
	changes := value.NewDict()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); a.ClearAll && !names(wanted, name) {
			changes.Set(name, cleared)
		}
	}
	for name, v := range wanted.Fields() {
		text, exists := os.LookupEnv(name)
		switch {
		case v != value.False && !value.Equal(v, value.Str(text)):
			changes.Set(name, v)
		case v == value.False && (exists == a.FalseUnsets || text != ""):
			changes.Set(name, cleared)
		}
		if v == value.False {
			v = cleared
		}
		if content, counts := stored(name, a.Permanent); counts && !value.Equal(content, v) {
			changes.Set(name, v)
		}
	}
	return changes
}

// names reports whether a dict has a variable, whose case does not count on Windows.
func names(variables *value.Dict, name string) bool {
	return slices.ContainsFunc(variables.Keys(), func(key value.Value) bool {
		return value.String(key) == name || runtime.GOOS == "windows" && strings.EqualFold(value.String(key), name)
	})
}
