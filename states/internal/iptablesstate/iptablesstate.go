// Package iptablesstate is Salt's iptables state module.
package iptablesstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("append", appendRule),
		module.DefState("chain_absent", chainAbsent),
		module.DefState("chain_present", chainPresent),
		module.DefState("delete", deleteRule),
		module.DefState("flush", flush),
		module.DefState("insert", insert),
		module.DefState("set_policy", setPolicy),
	}
}

type tableArgs struct {
	Name   string `salt:"name"`
	Table  string `salt:"table,default=filter"`
	Family string `salt:"family,default=ipv4"`
}

// changed reports a change under the key that Salt uses for all of them.
func (a tableArgs) changed(format string, args ...any) module.Result {
	return module.Changed(fmt.Sprintf(format, args...), value.DictOf("locale", a.Name))
}

// save writes the rules to the file that a state's save argument names, or for True to the usual one.
func (a tableArgs) save(ctx context.Context, env *module.Env, where value.Value) (string, error) {
	return systool.CallText(ctx, env, "iptables.save", fileOf(where), a.Family)
}

func fileOf(save value.Value) value.Value {
	if save == value.Bool(true) {
		return value.None
	}
	return save
}

func saveFailed(result module.Result, err error) module.Result {
	return module.Failedf("%s\nFailed to save the rules: %v", result.Comment, err).WithChanges(result.Changes)
}

// chainPresent makes sure that a table has a chain.
func chainPresent(ctx context.Context, env *module.Env, a tableArgs) (module.Result, error) {
	if exists, err := systool.CallTrue(ctx, env, "iptables.check_chain", a.Table, a.Name, a.Family); exists || err != nil {
		return module.Unchanged(fmt.Sprintf("iptables %s chain is already exist in %s table for %s", a.Name, a.Table, a.Family)), err
	}
	if env.Test {
		return module.Pending(fmt.Sprintf("iptables %s chain in %s table needs to be set for %s", a.Name, a.Table, a.Family), nil), nil
	}
	if failure, err := a.onChain(ctx, env, "iptables.new_chain", "create"); failure != "" || err != nil {
		return module.Failed(failure), err
	}
	return a.changed("iptables %s chain in %s table create success for %s", a.Name, a.Table, a.Family), nil
}

// onChain calls a function on the chain, and returns the comment for its failure or "".
func (a tableArgs) onChain(ctx context.Context, env *module.Env, function, verb string) (string, error) {
	complaint, err := systool.CallText(ctx, env, function, a.Table, a.Name, a.Family)
	if complaint == "" {
		return "", err
	}
	return fmt.Sprintf("Failed to %s %s chain in %s table: %s for %s", verb, a.Name, a.Table, strings.TrimSpace(complaint), a.Family), err
}

// chainAbsent makes sure that a table does not have a chain. The chain's rules are removed first.
func chainAbsent(ctx context.Context, env *module.Env, a tableArgs) (module.Result, error) {
	if exists, err := systool.CallTrue(ctx, env, "iptables.check_chain", a.Table, a.Name, a.Family); !exists || err != nil {
		return module.Unchanged(fmt.Sprintf("iptables %s chain is already absent in %s table for %s", a.Name, a.Table, a.Family)), err
	}
	if env.Test {
		return module.Pending(fmt.Sprintf("iptables %s chain in %s table needs to be removed %s", a.Name, a.Table, a.Family), nil), nil
	}
	if failure, err := a.onChain(ctx, env, "iptables.flush", "flush"); failure != "" || err != nil {
		return module.Failed(failure), err
	}
	if failure, err := a.onChain(ctx, env, "iptables.delete_chain", "delete"); failure != "" || err != nil {
		return module.Failed(failure), err
	}
	return a.changed("iptables %s chain in %s table delete success for %s", a.Name, a.Table, a.Family), nil
}

type policyArgs struct {
	tableArgs
	_      module.Ignored `salt:"**kwargs"`
	Chain  string         `salt:"chain,default=None"`
	Policy string         `salt:"policy,default=None"`
	Save   value.Value    `salt:"save,default=None"`
}

// setPolicy makes sure that a built-in chain has a policy.
func setPolicy(ctx context.Context, env *module.Env, a policyArgs) (module.Result, error) {
	if a.Chain == "" || a.Policy == "" {
		return module.Failed("iptables.set_policy needs a chain and a policy"), nil
	}
	subject := fmt.Sprintf("iptables default policy for chain %s on table %s for %s", a.Chain, a.Table, a.Family)
	if current, err := systool.CallText(ctx, env, "iptables.get_policy", a.Table, a.Chain, a.Family); current == a.Policy || err != nil {
		return module.Unchanged(subject + " already set to " + a.Policy), err
	}
	if env.Test {
		return module.Pending(subject+" needs to be set to "+a.Policy, nil), nil
	}
	if complaint, err := systool.CallText(ctx, env, "iptables.set_policy", a.Table, a.Chain, a.Policy, a.Family); complaint != "" || err != nil {
		return module.Failed("Failed to set iptables default policy"), err
	}
	result := a.changed("Set default policy for %s to %s family %s", a.Chain, a.Policy, a.Family)
	if !value.Truth(a.Save) {
		return result, nil
	}
	if _, err := a.save(ctx, env, a.Save); err != nil {
		return saveFailed(result, err), nil
	}
	return a.changed("Set and saved default policy for %s to %s family %s", a.Chain, a.Policy, a.Family), nil
}

type flushArgs struct {
	tableArgs
	_     module.Ignored `salt:"**kwargs"`
	Chain string         `salt:"chain,default=None"`
}

// flush removes all rules of a chain, or of the whole table. It does so on every run.
func flush(ctx context.Context, env *module.Env, a flushArgs) (module.Result, error) {
	if env.Test {
		return module.Pending(fmt.Sprintf("iptables rules in %s table %s chain %s family needs to be flushed", a.Name, a.Table, a.Family), nil), nil
	}
	if complaint, err := systool.CallText(ctx, env, "iptables.flush", a.Table, a.Chain, a.Family); complaint != "" || err != nil {
		return module.Failed("Failed to flush iptables rules"), err
	}
	return a.changed("Flush iptables rules in %s table %s chain %s family", a.Table, a.Chain, a.Family), nil
}
