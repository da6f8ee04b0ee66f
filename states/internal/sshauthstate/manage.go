package sshauthstate

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

type manageArgs struct {
	Name    module.Ignored `salt:"name"`
	SSHKeys []string       `salt:"ssh_keys"`
	keyParams
	Kwargs module.Ignored `salt:"**kwargs"`
}

// manage makes sure that a user authorizes the given keys and no others.
func manage(ctx context.Context, env *module.Env, a manageArgs) (module.Result, error) {
	wanted := map[string]bool{}
	for _, name := range a.SSHKeys {
		wanted[a.key(name).Data] = true
	}
	if a.Source != "" {
		keys, problem := a.sourceKeys(ctx, env, "add")
		if problem != "" {
			return a.withoutKeys(env, problem), nil
		}
		for _, key := range keys {
			wanted[key.Data] = true
		}
	}
	total, err := a.revokeOthers(ctx, env, wanted)
	if err != nil {
		return module.Failed(err.Error()).WithChanges(total.Changes), nil
	}
	for _, name := range a.SSHKeys {
		result, err := a.authorize(ctx, env, name)
		if err != nil {
			result = module.Failed(err.Error())
		}
		total.Changes.Update(result.Changes)
		if result.Changes.Len() == 0 {
			total.Comment = strings.TrimSpace(total.Comment + "\n" + result.Comment)
		}
		if result.Outcome != module.Success && total.Outcome != module.Failure {
			total.Outcome = result.Outcome
		}
	}
	return total.With("name", ""), nil // as in Salt
}

func (a manageArgs) revokeOthers(ctx context.Context, env *module.Env, wanted map[string]bool) (module.Result, error) {
	total := module.Changed("", value.NewDict())
	ret, err := a.call(ctx, env, "ssh.auth_keys")
	current, _ := ret.(*value.Dict)
	for data := range current.Fields() {
		switch {
		case wanted[data]:
		case env.Test:
			total.Outcome, total.Comment = module.WouldChange, strings.TrimSpace(total.Comment+"\n"+data+" Key set for removal")
		default:
			outcome, err := a.call(ctx, env, "ssh.rm_auth_key", data)
			if err != nil {
				return total, err
			}
			total.Changes.Set(data, outcome)
		}
	}
	return total, err
}
