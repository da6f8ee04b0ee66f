// Package sshauthstate is Salt's ssh_auth state module.
package sshauthstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/sshkeys"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("manage", manage),
		module.DefState("present", present),
	}
}

type keyParams struct {
	User     string      `salt:"user"`
	Enc      string      `salt:"enc,default=ssh-rsa"`
	Comment  string      `salt:"comment,default=''"`
	Source   string      `salt:"source,default=''"`
	Options  []string    `salt:"options,default=None"`
	Config   string      `salt:"config,default=.ssh/authorized_keys"`
	HashType value.Value `salt:"fingerprint_hash_type,default=None"`
}

// key reads a state's name: a key's data, perhaps with a comment, or a whole line. What it lacks comes from the parameters.
func (p keyParams) key(name string) sshkeys.Key {
	key, ok := sshkeys.ParseKey(name)
	if !ok {
		key = sshkeys.Key{Type: p.Enc}
		key.Data, key.Comment, _ = strings.Cut(strings.TrimSpace(name), " ")
	}
	if key.Comment == "" {
		key.Comment = p.Comment
	}
	if key.Options == nil {
		key.Options = p.Options
	}
	return key
}

// call runs a function of the ssh module on the user's file.
func (p keyParams) call(ctx context.Context, env *module.Env, function string, args ...any) (value.Value, error) {
	args = append([]any{p.User, module.Kw("config", p.Config, "fingerprint_hash_type", p.HashType)}, args...)
	return env.Call(ctx, function, args...)
}

func (p keyParams) status(ctx context.Context, env *module.Env, key sshkeys.Key) (string, error) {
	status, err := p.call(ctx, env, "ssh.check_key", key.Data, key.Type, key.Comment, key.Options)
	return value.String(status), err
}

type presentArgs struct {
	Name string `salt:"name"`
	keyParams
	Kwargs module.Ignored `salt:"**kwargs"`
}

// present makes sure that a user authorizes a key, or with source all the keys in that file.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	return a.authorize(ctx, env, a.Name)
}

func (p keyParams) authorize(ctx context.Context, env *module.Env, name string) (module.Result, error) {
	if p.Source != "" {
		return p.authorizeSource(ctx, env, name)
	}
	key := p.key(name)
	if !env.Test {
		outcome, err := p.call(ctx, env, "ssh.set_auth_key", key.Data, key.Type, key.Comment, key.Options)
		return p.report(key.Data, value.String(outcome)), err
	}
	status, err := p.status(ctx, env, key)
	if status == "exists" {
		return p.report(key.Data, "no change"), err
	}
	verb := strings.TrimSuffix(status, "e") + "ed"
	return module.Pending(fmt.Sprintf("Key %s for user %s is set to be %s", key.Data, p.User, verb), nil), err
}

// report words the return of ssh.set_auth_key.
func (p keyParams) report(name, outcome string) module.Result {
	switch outcome {
	case "new":
		return module.Changed(fmt.Sprintf("The authorized host key %s for user %s was added", name, p.User), value.DictOf(name, "New"))
	case "replace":
		return module.Changed(fmt.Sprintf("The authorized host key %s for user %s was updated", name, p.User), value.DictOf(name, "Updated"))
	case "no change":
		return module.Unchanged(fmt.Sprintf("The authorized host key %s is already present for user %s", name, p.User))
	case "fail":
		return module.Failed("Failed to add the ssh key. Is the home directory available, and/or does the key file exist?")
	}
	return module.Failed("Invalid public ssh key, most likely has spaces or invalid syntax")
}

type absentArgs struct {
	Name string `salt:"name"`
	keyParams
}

// absent makes sure that a user does not authorize a key, or with source any of the keys in that file.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	if a.Source != "" {
		return a.revokeSource(ctx, env, a.Name)
	}
	key := a.key(a.Name)
	if !env.Test {
		outcome, err := a.call(ctx, env, "ssh.rm_auth_key", key.Data)
		return reportRemoval(key.Data, value.String(outcome)), err
	}
	status, err := a.status(ctx, env, key)
	if status == "add" {
		return module.Unchanged("Key is already absent"), err
	}
	return module.Pending(fmt.Sprintf("Key %s for user %s is set for removal", key.Data, a.User), nil), err
}

func reportRemoval(name, outcome string) module.Result {
	if outcome == "Key removed" {
		return module.Changed(outcome, value.DictOf(name, "Removed"))
	}
	return module.Unchanged(outcome)
}
