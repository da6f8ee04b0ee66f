// Package iptablesmod is Salt's iptables execution module.
package iptablesmod

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

const (
	noChain = value.Str("Error: Chain needs to be specified")
	noRule  = value.Str("Error: Rule needs to be specified")
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("append", appendRule),
		module.Def("build_rule", buildRule),
		module.Def("check", check),
		module.Def("check_chain", checkChain),
		module.Def("delete", deleteRule),
		module.Def("delete_chain", deleteChain),
		module.Def("flush", flush),
		module.Def("get_policy", getPolicy),
		module.Def("get_rules", getRules),
		module.Def("get_saved_policy", getSavedPolicy),
		module.Def("get_saved_rules", getSavedRules),
		module.Def("insert", insert),
		module.Def("new_chain", newChain),
		module.Def("save", save),
		module.Def("set_policy", setPolicy),
		module.Def("version", version),
	}
}

type familyArgs struct {
	Family string `salt:"family,default=ipv4"`
}

func (f familyArgs) program() string {
	name := "iptables"
	if f.Family == "ipv6" {
		name = "ip6tables"
	}
	return cmp.Or(host.Which(name), name)
}

// change runs one command on a table. It returns "" or the complaint, and drops warnings that come with a success.
func (f familyArgs) change(ctx context.Context, env *module.Env, table, rule string, command ...string) (value.Str, error) {
	words, err := host.SplitWords(rule)
	if err != nil {
		return "", module.Invalidf("The rule %s cannot be read: %v", rule, err)
	}
	options := module.Kw()
	if command[0] == "-C" {
		options = module.Kw("output_loglevel", "quiet") // failing is its way to say no
	}
	out, err := systool.RunWith(ctx, env, options, append(append([]string{f.program(), "--wait", "-t", table}, command...), words...)...)
	if out.Code == 0 {
		return "", err
	}
	return value.Str(cmp.Or(out.Stderr, "iptables exited with status "+strconv.Itoa(out.Code))), err
}

// version returns the release of iptables.
func version(ctx context.Context, env *module.Env, a familyArgs) (value.Value, error) {
	out, err := systool.Run(ctx, env, a.program(), "--version")
	if err != nil {
		return nil, err
	}
	if words := strings.Fields(out.Stdout); len(words) > 1 {
		return value.Str(words[1]), nil
	}
	return nil, module.Errorf("iptables did not give its version: %s", out.Stderr)
}

type place struct {
	Table string `salt:"table,default=filter"`
	Chain string `salt:"chain,default=None"`
}

type chainArgs struct {
	place
	familyArgs
}

// checkChain reports whether a table has a chain.
func checkChain(ctx context.Context, env *module.Env, a chainArgs) (value.Value, error) {
	if a.Chain == "" {
		return noChain, nil
	}
	text, err := a.dump(ctx, env, "-t", a.Table)
	return value.Bool(strings.Contains(text, "\n:"+a.Chain+" ")), err
}

func (a chainArgs) onChain(ctx context.Context, env *module.Env, command string) (value.Value, error) {
	if a.Chain == "" {
		return noChain, nil
	}
	complaint, err := a.change(ctx, env, a.Table, "", command, a.Chain)
	if complaint != "" {
		return complaint, err
	}
	return value.Bool(true), err
}

// newChain adds a chain. It returns True, or the complaint of iptables.
func newChain(ctx context.Context, env *module.Env, a chainArgs) (value.Value, error) {
	return a.onChain(ctx, env, "-N")
}

// deleteChain removes an empty chain. It returns True, or the complaint of iptables.
func deleteChain(ctx context.Context, env *module.Env, a chainArgs) (value.Value, error) {
	return a.onChain(ctx, env, "-X")
}

type policyArgs struct {
	place
	Policy string `salt:"policy,default=None"`
	familyArgs
}

// setPolicy sets the policy of a built-in chain. It returns "", or the complaint of iptables.
func setPolicy(ctx context.Context, env *module.Env, a policyArgs) (value.Value, error) {
	switch {
	case a.Chain == "":
		return noChain, nil
	case a.Policy == "":
		return value.Str("Error: Policy needs to be specified"), nil
	}
	return a.change(ctx, env, a.Table, "", "-P", a.Chain, a.Policy)
}

type flushArgs struct {
	Table string `salt:"table,default=filter"`
	Chain string `salt:"chain,default=''"`
	familyArgs
}

// flush removes all rules of a chain, or of the whole table. It returns "", or the complaint of iptables.
func flush(ctx context.Context, env *module.Env, a flushArgs) (value.Value, error) {
	if a.Chain == "" {
		return a.change(ctx, env, a.Table, "", "-F")
	}
	return a.change(ctx, env, a.Table, "", "-F", a.Chain)
}

type ruleArgs struct {
	place
	Rule string `salt:"rule,default=None"`
	familyArgs
}

// check reports whether a chain has a rule.
func check(ctx context.Context, env *module.Env, a ruleArgs) (value.Value, error) {
	switch {
	case a.Chain == "":
		return noChain, nil
	case a.Rule == "":
		return noRule, nil
	}
	complaint, err := a.change(ctx, env, a.Table, a.Rule, "-C", a.Chain)
	return value.Bool(complaint == ""), err
}

// obstacle returns what an attempt to add the rule is to answer, or nil if it may go ahead.
func (a ruleArgs) obstacle(ctx context.Context, env *module.Env) (value.Value, error) {
	switch found, err := check(ctx, env, a); {
	case err != nil || found == value.Bool(true):
		return value.Bool(false), err
	case found != value.Bool(false):
		return found, nil
	}
	return nil, nil
}

// appendRule adds a rule at the end of a chain. It returns False if the rule was there already, or was refused.
func appendRule(ctx context.Context, env *module.Env, a ruleArgs) (value.Value, error) {
	if answer, err := a.obstacle(ctx, env); answer != nil {
		return answer, err
	}
	complaint, err := a.change(ctx, env, a.Table, a.Rule, "-A", a.Chain)
	return value.Bool(complaint == ""), err
}

type insertArgs struct {
	place
	Position int    `salt:"position,default=None"`
	Rule     string `salt:"rule,default=None"`
	familyArgs
}

// insert adds a rule at a position, which counts from the end if it is negative.
// It returns "", False if the rule was there already, or the complaint of iptables.
func insert(ctx context.Context, env *module.Env, a insertArgs) (value.Value, error) {
	if a.Chain != "" && a.Position == 0 {
		return value.Str("Error: Position needs to be specified or use append (-A)"), nil
	}
	if answer, err := (ruleArgs{a.place, a.Rule, a.familyArgs}).obstacle(ctx, env); answer != nil {
		return answer, err
	}
	if a.Position < 0 {
		text, err := a.dump(ctx, env, "-t", a.Table)
		if err != nil {
			return nil, err
		}
		a.Position = max(1, strings.Count(text, "\n-A "+a.Chain+" ")+a.Position+1)
	}
	return a.change(ctx, env, a.Table, a.Rule, "-I", a.Chain, strconv.Itoa(a.Position))
}

type deleteArgs struct {
	Table    string `salt:"table"`
	Chain    string `salt:"chain,default=None"`
	Position string `salt:"position,default=None"`
	Rule     string `salt:"rule,default=None"`
	familyArgs
}

// deleteRule removes a rule, given by its text or its position. It returns "", or the complaint of iptables.
func deleteRule(ctx context.Context, env *module.Env, a deleteArgs) (value.Value, error) {
	switch {
	case a.Position != "" && a.Rule != "":
		return value.Str("Error: Only specify a position or a rule, not both"), nil
	case a.Chain == "":
		return noChain, nil
	case a.Position == "" && a.Rule == "":
		return noRule, nil
	}
	return a.change(ctx, env, a.Table, a.Position+a.Rule, "-D", a.Chain)
}
