package iptablesstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

type ruleArgs struct {
	tableArgs
	Options *value.Dict `salt:"**kwargs"`
}

// rule is what the options of a state come to.
type rule struct {
	tableArgs
	chain, text, command string
	position, saveTo     value.Value // nil if not given
	exists               bool
}

// appendRule makes sure that a chain has a rule, and adds a missing one at the end. The rule is given as for
// iptables.build_rule, or several as a list under rules.
func appendRule(ctx context.Context, env *module.Env, a ruleArgs) (module.Result, error) {
	return a.apply(ctx, env, "A")
}

// insert is iptables.append for which a missing rule goes to a position.
func insert(ctx context.Context, env *module.Env, a ruleArgs) (module.Result, error) {
	return a.apply(ctx, env, "I")
}

// deleteRule makes sure that a chain does not have a rule. With position, it removes whatever is there on every run.
func deleteRule(ctx context.Context, env *module.Env, a ruleArgs) (module.Result, error) {
	return a.apply(ctx, env, "D")
}

func (a ruleArgs) apply(ctx context.Context, env *module.Env, command string) (module.Result, error) {
	if a.Options.Has("rules") {
		return a.applyAll(ctx, env, command), nil
	}
	r, err := a.build(ctx, env, command)
	switch {
	case err != nil:
		return module.Failed(err.Error()), nil
	case command == "A":
		return r.append(ctx, env)
	case command == "I":
		return r.insert(ctx, env)
	}
	return r.delete(ctx, env)
}

func (a ruleArgs) build(ctx context.Context, env *module.Env, command string) (r rule, err error) {
	r = rule{tableArgs: a.tableArgs, chain: a.Options.GetStr("chain"), position: a.Options.Get("position"), saveTo: a.Options.Get("save")}
	if r.chain == "" {
		return r, module.Invalidf("The iptables rule for %s needs a chain", a.Name)
	}
	options, where := module.Kwargs{Dict: a.Options}, module.Kw("table", a.Table, "family", a.Family)
	if r.text, err = systool.CallText(ctx, env, "iptables.build_rule", options, where); err != nil {
		return r, err
	}
	if r.command, err = systool.CallText(ctx, env, "iptables.build_rule", options, where, module.Kw("full", true, "command", command)); err != nil {
		return r, err
	}
	r.command = strings.TrimSpace(r.command)
	r.exists, err = systool.CallTrue(ctx, env, "iptables.check", a.Table, r.chain, r.text, a.Family)
	return r, err
}

// applyAll goes through a list of rules, and saves once at the end.
func (a ruleArgs) applyAll(ctx context.Context, env *module.Env, command string) module.Result {
	all := module.Changed("", value.NewDict())
	var comments []string
	var changed []value.Value
	var saveTo value.Value
	for _, item := range value.Listify(a.Options.Get("rules")) {
		options, _ := item.(*value.Dict)
		options = options.Copy()
		if where := options.Delete("save"); value.Truth(where) {
			saveTo = where
		}
		result := applyListed(ctx, env, command, options)
		comments = append(comments, result.Comment)
		changed = append(changed, value.Listify(result.Changes.Get("locale"))...)
		if all.Outcome != module.Failure && result.Outcome != module.Success {
			all.Outcome = result.Outcome
		}
	}
	all.Comment = strings.Join(comments, "\n")
	if len(changed) > 0 {
		all.Changes.Set("locale", value.NewList(changed...))
	}
	if saveTo != nil && !env.Test {
		if _, err := a.save(ctx, env, saveTo); err != nil {
			return saveFailed(all, err)
		}
	}
	return all
}

func applyListed(ctx context.Context, env *module.Env, command string, options *value.Dict) (result module.Result) {
	options.Delete("rules")
	one, err := module.Bind[ruleArgs](ctx, env, "rules", module.Args{Keywords: options})
	if err == nil {
		result, err = one.apply(ctx, env, command)
	}
	if err != nil {
		return module.Failed(err.Error())
	}
	return result
}

func (r rule) append(ctx context.Context, env *module.Env) (module.Result, error) {
	switch {
	case r.exists:
		return r.alreadySet(ctx, env, fmt.Sprintf("iptables rule for %s already set (%s) for %s", r.Name, r.command, r.Family))
	case env.Test:
		return module.Pending(fmt.Sprintf("iptables rule for %s needs to be set (%s) for %s", r.Name, r.command, r.Family), nil), nil
	}
	if done, err := systool.CallTrue(ctx, env, "iptables.append", r.Table, r.chain, r.text, r.Family); !done || err != nil {
		return module.Failedf("Failed to set iptables rule for %s.\nAttempted rule was %s for %s", r.Name, r.command, r.Family), err
	}
	return r.saved(ctx, env, "Set", r.changed("Set iptables rule for %s to: %s for %s", r.Name, r.command, r.Family)), nil
}

func (r rule) insert(ctx context.Context, env *module.Env) (module.Result, error) {
	switch {
	case r.exists:
		return r.alreadySet(ctx, env, fmt.Sprintf("iptables rule for %s already set for %s (%s)", r.Name, r.Family, r.command))
	case r.position == nil:
		return module.Failedf("The iptables rule for %s needs a position", r.Name), nil
	case env.Test:
		return module.Pending(fmt.Sprintf("iptables rule for %s needs to be set for %s (%s)", r.Name, r.Family, r.command), nil), nil
	}
	if complaint, err := systool.CallText(ctx, env, "iptables.insert", r.Table, r.chain, r.position, r.text, r.Family); complaint != "" || err != nil {
		return module.Failedf("Failed to set iptables rule for %s.\nAttempted rule was %s", r.Name, r.command), err
	}
	return r.saved(ctx, env, "Set", r.changed("Set iptables rule for %s to: %s for %s", r.Name, r.command, r.Family)), nil
}

func (r rule) delete(ctx context.Context, env *module.Env) (module.Result, error) {
	switch {
	case !r.exists && r.position == nil:
		return module.Unchanged(fmt.Sprintf("iptables rule for %s already absent for %s (%s)", r.Name, r.Family, r.command)), nil
	case env.Test:
		return module.Pending(fmt.Sprintf("iptables rule for %s needs to be deleted for %s (%s)", r.Name, r.Family, r.command), nil), nil
	}
	which := module.Kw("rule", r.text, "family", r.Family)
	if r.position != nil {
		which = module.Kw("position", r.position, "family", r.Family)
	}
	if complaint, err := systool.CallText(ctx, env, "iptables.delete", r.Table, r.chain, which); complaint != "" || err != nil {
		return module.Failedf("Failed to delete iptables rule for %s.\nAttempted rule was %s", r.Name, r.command), err
	}
	return r.saved(ctx, env, "Deleted", r.changed("Delete iptables rule for %s %s", r.Name, r.command)), nil
}

// saved saves the rules after a change, if the state asks for that.
func (r rule) saved(ctx context.Context, env *module.Env, verb string, result module.Result) module.Result {
	if !value.Truth(r.saveTo) {
		return result
	}
	said, err := r.save(ctx, env, r.saveTo)
	if err != nil {
		return saveFailed(result, err)
	}
	return r.changed("%s and saved iptables rule %s for %s\n%s\n%s", verb, r.Name, r.Family, r.command, said)
}

// alreadySet saves the rules, if the state asks for that and the file is behind.
func (r rule) alreadySet(ctx context.Context, env *module.Env, comment string) (module.Result, error) {
	result := module.Unchanged(comment)
	if !value.Truth(r.saveTo) || env.Test {
		return result, nil
	}
	current, err := systool.CallDict(ctx, env, "iptables.get_rules", r.Family)
	if err != nil {
		return result, err
	}
	// A file that is missing or damaged is behind.
	inFile, _ := systool.CallDict(ctx, env, "iptables.get_saved_rules", fileOf(r.saveTo), r.Family)
	if slices.EqualFunc(rulesByChain(current), rulesByChain(inFile), value.Equal) {
		return result, nil
	}
	said, err := r.save(ctx, env, r.saveTo)
	if err != nil {
		return saveFailed(result, err), nil
	}
	result.Comment += fmt.Sprintf("\nSaved iptables rule %s for %s\n%s\n%s", r.Name, r.Family, r.command, said)
	return result, nil
}

// rulesByChain leaves out the counters, which never stand still.
func rulesByChain(tables *value.Dict) (lists []value.Value) {
	for table := range tables.Fields() {
		for chain := range tables.GetDict(table).Fields() {
			lists = append(lists, tables.GetDict(table).GetDict(chain).Get("rules"))
		}
	}
	return lists
}
