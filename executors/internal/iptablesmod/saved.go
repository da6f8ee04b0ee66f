package iptablesmod

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// dump returns what iptables-save prints.
func (f familyArgs) dump(ctx context.Context, env *module.Env, args ...string) (string, error) {
	out, err := systool.RunWith(ctx, env, module.Kw("output_loglevel", "trace"), append([]string{f.program() + "-save"}, args...)...)
	if err == nil && out.Code != 0 {
		err = module.Errorf("%s-save failed: %s", f.program(), out.Stderr)
	}
	return out.Stdout, err
}

// file returns the given file, or else the one from which the distribution restores the rules at boot.
func (f familyArgs) file(env *module.Env, given string) (string, error) {
	var v4, v6 string
	switch family := systool.Family(env); {
	case given != "":
		return given, nil
	case family == "RedHat":
		v4, v6 = "/etc/sysconfig/iptables", "/etc/sysconfig/ip6tables"
	case family == "Debian":
		v4, v6 = "/etc/iptables/rules.v4", "/etc/iptables/rules.v6"
	case family == "Arch" || family == "Void":
		v4, v6 = "/etc/iptables/iptables.rules", "/etc/iptables/ip6tables.rules"
	case family == "Alpine":
		v4, v6 = "/etc/iptables/rules-save", "/etc/iptables/rules6-save"
	default:
		return "", module.Errorf("Saving iptables to file is not supported on %s. Give the name of a file.", env.Grains.GetStr("os"))
	}
	if f.Family == "ipv6" {
		return v6, nil
	}
	return v4, nil
}

type saveArgs struct {
	Filename string `salt:"filename,default=None"`
	familyArgs
}

// save writes the current rules to a file, without the lines that match a pattern of the iptables.save_filters option.
func save(ctx context.Context, env *module.Env, a saveArgs) (value.Value, error) {
	file, err := a.file(env, a.Filename)
	if err != nil {
		return nil, err
	}
	text, err := a.dump(ctx, env)
	if err != nil {
		return nil, err
	}
	if text, err = filtered(ctx, env, text); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return nil, err
	}
	return env.Call(ctx, "file.write", file, text)
}

func filtered(ctx context.Context, env *module.Env, text string) (string, error) {
	patterns, err := env.Call(ctx, "config.option", "iptables.save_filters", value.NewList())
	if err != nil || !value.Truth(patterns) {
		return text, err
	}
	lines := slices.Collect(strings.Lines(text))
	for _, pattern := range value.Strings(patterns) {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			env.Log.Warn("Skipping a pattern of iptables.save_filters", "pattern", pattern, "error", err)
			continue
		}
		lines = slices.DeleteFunc(lines, func(line string) bool {
			matches, _ := re.Contains(line) // a match that takes too long keeps the line
			return matches
		})
	}
	return strings.Join(lines, ""), nil
}

func (f familyArgs) currentRules(ctx context.Context, env *module.Env) (*value.Dict, error) {
	text, err := f.dump(ctx, env)
	if err != nil {
		return nil, err
	}
	return parseRules("iptables-save", text)
}

// getRules returns the policy, counters and rules of each chain, by table.
func getRules(ctx context.Context, env *module.Env, a familyArgs) (value.Value, error) {
	return a.currentRules(ctx, env)
}

type savedArgs struct {
	ConfFile string `salt:"conf_file,default=None"`
	familyArgs
}

func (a savedArgs) rules(env *module.Env) (*value.Dict, error) {
	file, err := a.file(env, a.ConfFile)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, module.Errorf("%s", module.OSErrorText(err))
	}
	return parseRules(file, string(data))
}

// getSavedRules is iptables.get_rules for the rules in a file.
func getSavedRules(_ context.Context, env *module.Env, a savedArgs) (value.Value, error) {
	return a.rules(env)
}

func (p place) policyIn(tables *value.Dict, err error) (value.Value, error) {
	if p.Chain == "" {
		return noChain, nil
	}
	return value.OrNone(tables.GetDict(p.Table).GetDict(p.Chain).Get("policy")), err
}

// getPolicy returns the policy of a chain, or None if there is no such chain.
func getPolicy(ctx context.Context, env *module.Env, a chainArgs) (value.Value, error) {
	return a.policyIn(a.currentRules(ctx, env))
}

type savedPolicyArgs struct {
	place
	savedArgs
}

// getSavedPolicy is iptables.get_policy for the rules in a file.
func getSavedPolicy(_ context.Context, env *module.Env, a savedPolicyArgs) (value.Value, error) {
	return a.policyIn(a.rules(env))
}
