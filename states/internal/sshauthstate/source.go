package sshauthstate

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/sshkeys"
	"pinch/internal/value"
)

// sourceKeys returns the keys of the source as they would be written, or else a state's comment on why there are none.
func (p keyParams) sourceKeys(ctx context.Context, env *module.Env, verb string) (keys []sshkeys.Key, problem string) {
	local, err := env.Call(ctx, "cp.cache_file", p.Source, env.DefaultSaltenv())
	if err != nil {
		return nil, "Failed to " + verb + " the ssh key. " + err.Error()
	}
	content, err := os.ReadFile(value.String(local))
	if err != nil || !value.Truth(local) {
		return nil, "Failed to " + verb + " the ssh key. Source file " + p.Source + " is missing"
	}
	if keys = sshkeys.ParseKeys(string(content)); len(keys) == 0 {
		return nil, "No keys detected in " + p.Source + ". Is file properly formatted?"
	}
	for i := range keys {
		if len(p.Options) > 0 {
			keys[i].Options = p.Options
		}
	}
	return keys, ""
}

// withoutKeys does not fail a dry run over a local source, which an earlier state may be about to write.
func (p keyParams) withoutKeys(env *module.Env, problem string) module.Result {
	if env.Test && filepath.IsAbs(strings.TrimPrefix(p.Source, "file://")) {
		return module.Pending(problem, nil)
	}
	return module.Failed(problem)
}

func (p keyParams) authorizeSource(ctx context.Context, env *module.Env, name string) (module.Result, error) {
	keys, problem := p.sourceKeys(ctx, env, "add")
	if problem != "" {
		return p.withoutKeys(env, problem), nil
	}
	if env.Test {
		return p.forecast(ctx, env, keys, "present")
	}
	outcome, err := p.call(ctx, env, "ssh.set_auth_key_from_file", p.Source, module.Kw("saltenv", env.DefaultSaltenv(), "options", p.Options))
	return p.report(name, value.String(outcome)), err
}

func (p keyParams) revokeSource(ctx context.Context, env *module.Env, name string) (module.Result, error) {
	keys, problem := p.sourceKeys(ctx, env, "remove")
	if problem != "" {
		return p.withoutKeys(env, problem), nil
	}
	if env.Test {
		return p.forecast(ctx, env, keys, "absent")
	}
	outcome, err := p.call(ctx, env, "ssh.rm_auth_key_from_file", p.Source, module.Kw("saltenv", env.DefaultSaltenv()))
	return reportRemoval(name, value.String(outcome)), err
}

// forecast lists what it would take for all the keys to be "present" or "absent".
func (p keyParams) forecast(ctx context.Context, env *module.Env, keys []sshkeys.Key, goal string) (module.Result, error) {
	var comment string
	for _, key := range keys {
		switch status, err := p.status(ctx, env, key); {
		case err != nil:
			return module.Result{}, err
		case goal == "present" && status != "exists":
			comment += "Set to " + status + ": " + key.Data + "\n"
		case goal == "absent" && status != "add":
			comment += "Set to remove: " + key.Data + "\n"
		}
	}
	if comment == "" {
		return module.Unchanged("All host keys in file " + p.Source + " are already " + goal), nil
	}
	return module.Pending(comment, nil), nil
}
