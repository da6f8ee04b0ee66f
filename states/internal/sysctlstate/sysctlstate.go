// Package sysctlstate is Salt's sysctl state module.
package sysctlstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{module.DefState("present", present)}
}

type presentArgs struct {
	Name   string      `salt:"name"`
	Value  value.Value `salt:"value"`
	Config string      `salt:"config,default=None"`
}

// present makes sure that a kernel parameter has a value, both now and in a file that is read at boot.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	if a.Config == "" {
		var err error
		if a.Config, err = systool.CallText(ctx, env, "sysctl.default_config"); err != nil {
			return module.Result{}, err
		}
	}
	if env.Test {
		return a.predict(ctx, env)
	}
	wanted := value.String(a.Value)
	outcome, err := systool.CallText(ctx, env, "sysctl.persist", a.Name, a.Value, a.Config)
	switch {
	case err != nil:
		return module.Failedf("Failed to set %s to %s: %v", a.Name, wanted, err), nil
	case outcome == "Updated":
		return module.Changed(fmt.Sprintf("Updated sysctl value %s = %s", a.Name, wanted), value.DictOf(a.Name, a.Value)), nil
	}
	return a.alreadySet(), nil
}

func (a presentArgs) alreadySet() module.Result {
	return module.Unchanged(fmt.Sprintf("Sysctl value %s = %s is already set", a.Name, value.String(a.Value)))
}

func (a presentArgs) predict(ctx context.Context, env *module.Env) (module.Result, error) {
	shown, err := env.Call(ctx, "sysctl.show", a.Config)
	if err != nil {
		return module.Result{}, err
	}
	if value.IsNone(shown) {
		return module.Pending(fmt.Sprintf("Sysctl option %s might be changed, we failed to check config file at %s. "+
			"The file is either unreadable, or missing.", a.Name, a.Config), nil), nil
	}
	current, err := systool.CallText(ctx, env, "sysctl.get", a.Name)
	if err != nil {
		return module.Result{}, err
	}
	configured, _ := shown.(*value.Dict)
	wanted := value.String(a.Value)
	isWanted := func(text string) bool { return slices.Equal(strings.Fields(text), strings.Fields(wanted)) }

	comment := "Sysctl option %s would be changed to %s"
	switch inFile := configured.Has(a.Name); {
	case inFile && isWanted(current) && isWanted(configured.GetStr(a.Name)):
		return a.alreadySet(), nil
	case inFile && current == "":
		comment = "Sysctl value %[1]s is present in configuration file but is not present in the running config. " +
			"The value %[1]s is set to be changed to %[2]s"
	case inFile || current == "":
	case isWanted(current):
		comment = "Sysctl value is currently set on the running system but not in a config file. " +
			"Sysctl option %s set to be changed to %s in config file."
	default:
		comment = "Sysctl option %s set to be changed to %s"
	}
	return module.Pending(fmt.Sprintf(comment, a.Name, wanted), nil), nil
}
