package statemod

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

const disabledGrain = "state_runs_disabled"

func disabledPatterns(env *module.Env) []string {
	list, _ := value.Items(env.Grains.Get(disabledGrain))
	return value.Strings(value.Tuple(list))
}

// disabledSLS returns a message for each SLS name that is disabled, by itself or by "folder.*".
func disabledSLS(env *module.Env, names []string) []string {
	var messages []string
	for _, name := range names {
		for _, pattern := range disabledPatterns(env) {
			folder, _, _ := strings.Cut(pattern, ".")
			if strings.Contains(pattern, ".*") && strings.HasPrefix(name, folder+".") {
				messages = append(messages, fmt.Sprintf(`The state file "%s" is currently disabled by "%[2]s", to re-enable, run state.enable %[2]s.`, name, pattern))
			} else if pattern == name {
				messages = append(messages, fmt.Sprintf(`The state file "%[1]s" is currently disabled, to re-enable, run state.enable %[1]s.`, name))
			}
		}
	}
	return messages
}

type switchArgs struct {
	States value.Value `salt:"states"`
}

// disable keeps SLS files, state functions or "highstate" from running until they are enabled again.
func disable(ctx context.Context, env *module.Env, a switchArgs) (value.Value, error) {
	return setDisabled(ctx, env, value.CommaSeparated(a.States), true)
}

// enable undoes state.disable.
func enable(ctx context.Context, env *module.Env, a switchArgs) (value.Value, error) {
	return setDisabled(ctx, env, value.CommaSeparated(a.States), false)
}

func setDisabled(ctx context.Context, env *module.Env, names []string, disabled bool) (value.Value, error) {
	word := "enabled"
	if disabled {
		word = "disabled"
	}
	patterns := disabledPatterns(env)
	var messages []string
	for _, name := range names {
		i := slices.Index(patterns, name)
		switch {
		case (i >= 0) == disabled:
			messages = append(messages, fmt.Sprintf("Info: %s state already %s.", name, word))
			continue
		case disabled:
			patterns = append(patterns, name)
		default:
			patterns = slices.Delete(patterns, i, i+1)
		}
		messages = append(messages, fmt.Sprintf("Info: %s state %s.", name, word))
	}
	if !slices.Equal(patterns, disabledPatterns(env)) {
		if _, err := env.Call(ctx, "grains.setval", disabledGrain, patterns); err != nil {
			return nil, err
		}
	}
	return value.DictOf("res", true, "msg", strings.Join(messages, "\n")), nil
}

// listDisabled returns what state.disable has disabled.
func listDisabled(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "grains.get", disabledGrain)
}
